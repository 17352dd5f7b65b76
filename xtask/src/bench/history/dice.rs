//! The distributions that a history is drawn from.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use fastrand::Rng;

pub(crate) struct Dice(pub(crate) Rng);

impl Dice {
    pub(super) fn chance(&mut self, probability: f64) -> bool {
        self.0.f64() < probability
    }

    pub(super) fn between(&mut self, range: RangeInclusive<usize>) -> usize {
        self.0.usize(range)
    }

    pub(super) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.0.usize(..items.len())]
    }

    /// A log-normal count between 1 and `most`.
    pub(super) fn size(&mut self, median: f64, sigma: f64, most: usize) -> usize {
        let normal = (-2.0 * (1.0 - self.0.f64()).ln()).sqrt() * (TAU * self.0.f64()).cos();
        ((median * (sigma * normal).exp()).round() as usize).clamp(1, most)
    }
}

/// Items that are drawn in inverse proportion to their rank.
pub(super) struct Zipf<T> {
    pub(super) items: Vec<T>,
    /// Each item's index, as many times as it is likely.
    slots: Vec<u16>,
}

impl<T> Zipf<T> {
    pub(super) fn new(items: Vec<T>, slots: usize) -> Self {
        let count = u16::try_from(items.len()).expect("no table has that many items");
        let weight = |rank: u16| 1.0 / (f64::from(rank) + 2.0);
        let scale = slots as f64 / (0..count).map(weight).sum::<f64>();
        let repeated = |rank| std::iter::repeat_n(rank, 1 + (scale * weight(rank)) as usize);
        Self { items, slots: (0..count).flat_map(repeated).collect() }
    }

    pub(super) fn draw(&self, dice: &mut Dice) -> &T {
        &self.items[usize::from(*dice.pick(&self.slots))]
    }
}

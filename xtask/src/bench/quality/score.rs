//! hit@1, hit@5 and mean reciprocal rank.

/// The place of the first gold session among the hits, from 1.
pub(super) type Rank = Option<usize>;

pub(super) fn rank(hits: &[String], gold: &[String]) -> Rank {
    hits.iter().position(|hit| gold.contains(hit)).map(|index| index + 1)
}

#[derive(Debug, PartialEq)]
pub(super) struct Score {
    /// In percent.
    pub(super) hit_at_1: f64,
    pub(super) hit_at_5: f64,
    pub(super) mrr: f64,
}

impl Score {
    pub(super) fn of(ranks: &[Rank]) -> Self {
        let count = ranks.len() as f64;
        let found = || ranks.iter().flatten();
        let within = |top| found().filter(|rank| **rank <= top).count() as f64 * 100.0 / count;
        let mrr = found().fold(0.0, |sum, rank| sum + 1.0 / *rank as f64) / count;
        Self { hit_at_1: within(1), hit_at_5: within(5), mrr }
    }

    pub(super) fn cells(&self) -> [String; 3] {
        [format!("{:.1}", self.hit_at_1), format!("{:.1}", self.hit_at_5), format!("{:.3}", self.mrr)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_gold_session_counts_and_a_miss_scores_nothing() {
        let [a, b, c, d] = ["a", "b", "c", "d"].map(String::from);
        let hits = [a, b.clone(), c.clone()];
        let ranks = [rank(&hits, &[c, b]), rank(&hits, &[d]), Some(1), Some(8)];
        assert_eq!(Score::of(&ranks), Score { hit_at_1: 25.0, hit_at_5: 50.0, mrr: 1.625 / 4.0 });
    }
}

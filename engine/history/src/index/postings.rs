//! Rising numbers, stored as their differences in seven-bit groups.

/// A term's positions.
#[derive(Debug, Clone, Default)]
pub(crate) struct Postings {
    pub(super) bytes: Vec<u8>,
    last: u64,
}

impl Postings {
    /// Adds a position that is not below the last. The same one again is passed over.
    pub(crate) fn push(&mut self, position: u64) {
        if position > self.last || self.bytes.is_empty() {
            put_number(&mut self.bytes, position - self.last);
            self.last = position;
        }
    }

    pub(crate) fn into_list(self) -> List {
        List(vec![self.bytes])
    }
}

impl FromIterator<u64> for Postings {
    fn from_iter<T: IntoIterator<Item = u64>>(positions: T) -> Self {
        let mut postings = Self::default();
        positions.into_iter().for_each(|position| postings.push(position));
        postings
    }
}

/// A term's positions as they were read: a run from each segment, the oldest first.
#[derive(Debug, Clone, Default)]
pub(crate) struct List(pub(super) Vec<Vec<u8>>);

impl List {
    /// Roughly twice the number of positions.
    pub(crate) fn size(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub(crate) fn positions(&self) -> Positions<'_> {
        Positions { run: &[], later: &self.0, last: 0 }
    }
}

pub(crate) struct Positions<'a> {
    run: &'a [u8],
    later: &'a [Vec<u8>],
    last: u64,
}

impl<'a> Positions<'a> {
    pub(super) fn of_run(run: &'a [u8]) -> Self {
        Self { run, later: &[], last: 0 }
    }
}

impl Iterator for Positions<'_> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        while self.run.is_empty() {
            let (run, later) = self.later.split_first()?;
            (self.run, self.later, self.last) = (run, later, 0);
        }
        self.last = self.last.saturating_add(take_number(&mut self.run)?);
        Some(self.last)
    }
}

pub(super) fn put_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
pub(super) fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}

pub(super) fn put_bytes(bytes: &mut Vec<u8>, more: &[u8]) {
    put_number(bytes, more.len() as u64);
    bytes.extend_from_slice(more);
}

pub(super) fn take_bytes<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(take_number(bytes)?).ok()?;
    bytes.split_off(..length)
}

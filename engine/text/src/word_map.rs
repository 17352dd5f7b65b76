use foldhash::HashMap;

const SHORT_BYTES: usize = 16;

/// A map from words. Nearly every word is short, and lies in the table itself: comparing it through a
/// pointer would miss the processor's cache, which was a quarter of the time of indexing.
#[derive(Debug, Clone)]
pub struct WordMap<V> {
    short: HashMap<[u64; 2], V>,
    long: HashMap<Box<[u8]>, V>,
}

impl<V> Default for WordMap<V> {
    fn default() -> Self {
        Self { short: HashMap::default(), long: HashMap::default() }
    }
}

/// The word's bytes, and its length in the last.
fn packed(word: &[u8]) -> Option<[u64; 2]> {
    let pack = |bytes: &[u8]| bytes.iter().rev().fold(0, |packed, byte| packed << 8 | u64::from(*byte));
    let (first, second) = word.split_at(word.len().min(8));
    (word.len() < SHORT_BYTES).then(|| [pack(first), pack(second) | (word.len() as u64) << 56])
}

impl<V> WordMap<V> {
    /// A word's value.
    #[inline]
    pub fn get_mut(&mut self, word: &[u8]) -> Option<&mut V> {
        match packed(word) {
            Some(key) => self.short.get_mut(&key),
            None => self.long.get_mut(word),
        }
    }

    /// Sets a word's value.
    pub fn insert(&mut self, word: &[u8], value: V) {
        match packed(word) {
            Some(key) => self.short.insert(key, value),
            None => self.long.insert(word.into(), value),
        };
    }

    /// Takes out every word with its value, in the order of their bytes.
    pub fn take_sorted(&mut self) -> Vec<(Box<[u8]>, V)> {
        let unpacked = |(key, value): ([u64; 2], V)| {
            let bytes = key.map(u64::to_le_bytes);
            (bytes.as_flattened()[..usize::from(bytes[1][7])].into(), value)
        };
        let mut entries: Vec<(Box<[u8]>, V)> =
            self.short.drain().map(unpacked).chain(self.long.drain()).collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_every_length_come_back_as_they_went_in() {
        let words: Vec<Vec<u8>> =
            (0..20).map(|length| b"\0\xffcdefghijklmnopqrs"[..length].to_vec()).collect();
        let mut map = WordMap::default();
        words.iter().for_each(|word| map.insert(word, word.len()));
        assert!(words.iter().all(|word| map.get_mut(word).copied() == Some(word.len())));
        assert_eq!(map.take_sorted().into_iter().map(|(word, _)| word.to_vec()).collect::<Vec<_>>(), words);
    }
}

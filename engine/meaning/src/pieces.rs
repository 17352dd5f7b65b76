//! BERT's uncased WordPiece.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization as _;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory as _};

use crate::{ModelError, unusable};

pub(crate) const FILE: &str = "vocab.txt";

/// A longer word is unknown, as it was when the model was trained.
const WORD_CHARACTERS: usize = 100;

pub(crate) struct Vocabulary {
    numbers: HashMap<String, usize>,
    start: usize,
    end: usize,
    unknown: usize,
}

impl Vocabulary {
    pub(crate) fn new(lines: &str) -> Result<Self, ModelError> {
        let numbers: HashMap<String, usize> = lines.lines().map(String::from).zip(0..).collect();
        let special =
            |name: &str| numbers.get(name).copied().ok_or_else(|| unusable(FILE, format!("has no {name}")));
        Ok(Self { start: special("[CLS]")?, end: special("[SEP]")?, unknown: special("[UNK]")?, numbers })
    }

    /// The numbers of a text's first pieces, between those that mark start and end: `limit` in all.
    pub(crate) fn pieces(&self, text: &str, limit: usize) -> Vec<usize> {
        let mut spaced = String::new();
        for letter in text.nfd().flat_map(char::to_lowercase) {
            match letter.general_category_group() {
                _ if letter.is_whitespace() => spaced.push(' '),
                _ if letter.general_category() == GeneralCategory::NonspacingMark => {}
                GeneralCategoryGroup::Other => {}
                group if group == GeneralCategoryGroup::Punctuation || stands_alone(letter) => {
                    spaced.extend([' ', letter, ' ']);
                }
                _ => spaced.push(letter),
            }
        }
        let words = spaced.split_whitespace().flat_map(|word| self.split(word).unwrap_or(vec![self.unknown]));
        [self.start].into_iter().chain(words.take(limit.saturating_sub(2))).chain([self.end]).collect()
    }

    /// Takes the longest known piece again and again.
    fn split(&self, mut rest: &str) -> Option<Vec<usize>> {
        let mut pieces = Vec::new();
        (rest.chars().count() <= WORD_CHARACTERS).then_some(())?;
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let known = |end: usize| Some((end, *self.numbers.get(&format!("{mark}{}", rest.get(..end)?))?));
            let (end, number) = (1..=rest.len()).rev().find_map(known)?;
            pieces.push(number);
            rest = &rest[end..];
        }
        Some(pieces)
    }
}

fn stands_alone(letter: char) -> bool {
    letter.is_ascii_punctuation()
        || matches!(letter, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_folded_split_and_cut_at_the_limit() {
        let vocabulary = Vocabulary::new("[UNK]\r\n[CLS]\r\n[SEP]\r\ncafe\r\n##s\r\n/\r\n存").unwrap();
        assert_eq!(vocabulary.pieces("CAFÉs/cafex 缓存", 20), [1, 3, 4, 5, 0, 0, 6, 2]);
        assert_eq!(vocabulary.pieces("cafe cafe cafe", 4), [1, 3, 3, 2]);
    }
}

//! The terms that a mistyped word may have been meant as.

use std::collections::BTreeSet;

use crate::{Analyzer, Term};

/// Among shorter words, one slip makes another word too often.
const LENGTHS: std::ops::RangeInclusive<usize> = 5..=30;

impl Term {
    /// The terms of every spelling that is one slip away: a letter left out, added, changed or swapped.
    /// There are none for a short word, nor for one with a digit, which is more likely an id.
    pub fn near_spellings(&self) -> BTreeSet<String> {
        let word = self.spelling.to_ascii_lowercase();
        if !self.is_typed()
            || !LENGTHS.contains(&word.len())
            || !word.bytes().all(|byte| byte.is_ascii_lowercase())
        {
            return BTreeSet::new();
        }
        let (analyzer, mut spellings) = (Analyzer::default(), Vec::new());
        for (before, after) in (0..=word.len()).map(|at| word.split_at(at)) {
            let rest = after.get(1..).unwrap_or_default();
            spellings.push(format!("{before}{rest}"));
            spellings.extend(after.get(2..).map(|tail| [before, &after[1..2], &after[..1], tail].concat()));
            spellings.extend(
                ('a'..='z').flat_map(|letter| {
                    [format!("{before}{letter}{after}"), format!("{before}{letter}{rest}")]
                }),
            );
        }
        spellings.iter().map(|spelling| analyzer.term(spelling)).collect()
    }
}

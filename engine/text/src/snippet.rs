use std::collections::HashSet;
use std::ops::Range;

use crate::analyzer::{unspaced_pair, words};
use crate::line::{ELLIPSIS, single_spaced};
use crate::{Analyzer, Query};

/// A short part of a text, on one line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Snippet {
    /// The part, with `…` where the text goes on.
    pub text: String,
    /// The bytes of `text` that match the query, in order and apart.
    pub highlights: Vec<Range<usize>>,
}

impl Query {
    /// The stretch of about `length` bytes that holds the most different terms, or else the start.
    pub fn snippet(&self, text: &str, length: usize) -> Snippet {
        let text = single_spaced(text);
        let matches = self.matches(&text);
        let variety = |first: usize| {
            let end = matches[first].0.start + length * 3 / 4;
            matches[first..]
                .iter()
                .take_while(|(word, _)| word.end <= end)
                .map(|(_, term)| term)
                .collect::<HashSet<_>>()
                .len()
        };
        let best = (0..matches.len())
            .rev()
            .max_by_key(|&first| variety(first))
            .map_or(0, |first| matches[first].0.start);

        let from = best.saturating_sub(length / 4).min(text.len().saturating_sub(length));
        let [mut start, mut end] = [from, from + length].map(|offset| text.floor_char_boundary(offset));
        if start > 0 {
            start = text[start..best].find(' ').map_or(start, |space| start + space + 1);
        }
        if end < text.len() {
            end = text[..end].rfind(' ').filter(|&space| space > best.max(start + length / 2)).unwrap_or(end);
        }

        let mut snippet = Snippet::default();
        snippet.text.extend((start > 0).then_some(ELLIPSIS));
        let shift = |offset: usize| offset - start + snippet.text.len();
        for (word, _) in matches.iter().filter(|(word, _)| word.start >= start && word.end <= end) {
            match snippet.highlights.last_mut() {
                Some(last) if last.end >= shift(word.start) => last.end = last.end.max(shift(word.end)),
                _ => snippet.highlights.push(shift(word.start)..shift(word.end)),
            }
        }
        snippet.text.push_str(&text[start..end]);
        snippet.text.extend((end < text.len()).then_some(ELLIPSIS));
        snippet
    }

    /// Each word that matches, with the index of its term.
    fn matches(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let (mut analyzer, mut terms) = (Analyzer::default(), String::new());
        let matching = |word: Range<usize>| {
            // Stemming keeps a word's first letter, and costs far more than this.
            let bytes = text[word.clone()].as_bytes();
            let may_start = |term: &crate::Term| {
                term.text.trim_start_matches('-').as_bytes().first() == Some(&bytes[0].to_ascii_lowercase())
            };
            if bytes.is_ascii()
                && !bytes[1..].iter().any(u8::is_ascii_uppercase)
                && !self.terms().iter().any(may_start)
            {
                return None;
            }
            terms.clear();
            analyzer.push_terms(text, &word, &mut terms);
            let index =
                self.terms().iter().position(|wanted| terms.split(' ').any(|term| term == wanted.text))?;
            let pair = unspaced_pair(text, &word).filter(|pair| *pair == self.terms()[index].text);
            Some((word.start..pair.map_or(word.end, |pair| word.start + pair.len()), index))
        };
        words(text).filter_map(matching).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(query: &str, text: &str, length: usize) -> String {
        let Snippet { mut text, highlights } = Query::parse_verbatim(query).unwrap().snippet(text, length);
        for range in highlights.into_iter().rev() {
            text.insert(range.end, ']');
            text.insert(range.start, '[');
        }
        text
    }

    #[test]
    fn the_stretch_with_most_terms_is_chosen() {
        let text = "A retry here. Then a long stretch about nothing much at all.\nWe retried with a limit of three, and went on for ages.";
        assert_eq!(marked("retry limit", text, 40), "…all. We [retried] with a [limit] of…");
        assert_eq!(marked("absent", text, 20), "A retry here. Then…");
        assert_eq!(marked("缓存失效", "修复了缓存失效的问题", 100), "修复了[缓存失效]的问题");
    }

    #[test]
    fn a_match_at_the_very_end_is_shown() {
        for length in 1..20 {
            assert!(marked("x", "🚀🚀🚀🚀🚀🚀 x", length).ends_with("[x]"), "{length}");
        }
    }

    #[test]
    fn no_length_cuts_a_character() {
        for length in 0..60 {
            assert!(marked("日本", "🚀🚀 café 日本語 🚀 naïve 日本", length).chars().count() <= length + 6);
        }
    }
}

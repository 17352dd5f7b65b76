use std::ops::Range;

use terret_core::Host;

use crate::analyzer::{camel_case_parts, is_unspaced, signs, unspaced_pair, words};
use crate::{Analyzer, Dates, syntax};

const CHARACTER_LIMIT: usize = 4_000;

/// The weight of a part of a camelCase name, beside 1 for a word that was typed.
const PART_WEIGHT: f64 = 0.35;

/// The weight of a word such as "yesterday", which may yet be what the user is looking for.
const DATE_WORD_WEIGHT: f64 = 0.15;

/// The weight of a word with its signs, which comes on top of the bare word's.
const SIGNED_WEIGHT: f64 = 0.9;

const STOP_WORDS: &str = "a about after all also am an and any are as at be been before being both but by can could did \
    do does doing during for from had has have having he her hers him his how i if in into is it its me my of on or our s \
    she should so some t than that the their them then there these they this those to us was we were what when where \
    which while who whom whose why will with would you your";

/// Words of asking, which tell a search engine nothing about the subject of a question.
const FILLER_WORDS: &str = "again already anything ask asked decide decided earlier ever get go going help just know let lets \
    like made make need needed needs now ok okay please previously recall remember remind said say something still tell thanks \
    thing things think try use used uses using want wanted way yes";

/// A query or question is longer than any real one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the query is longer than {CHARACTER_LIMIT} characters")]
pub struct QueryTooLong;

/// One thing to look up.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Term {
    /// As the index has it.
    pub text: String,
    /// As it was typed.
    pub spelling: String,
    /// How much it counts.
    pub weight: f64,
}

impl Term {
    /// Whether it is a word of the query's subject, rather than something derived from one.
    pub fn is_typed(&self) -> bool {
        self.weight == 1.0
    }
}

/// Words that stand in a row.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Phrase {
    /// As it was typed.
    pub spelling: String,
    /// A term for each word.
    pub terms: Vec<String>,
}

/// What a person or an agent typed, as terms. Any text is a query.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    terms: Vec<Term>,
    phrases: Vec<Phrase>,
    excluded: Vec<Phrase>,
    dates: Dates,
    is_vague: bool,
}

impl Query {
    /// A search, in which a quoted phrase is required and `-word` is not wanted. Stop words are left
    /// out unless there is nothing else.
    pub fn parse(text: &str, host: &Host) -> Result<Self, QueryTooLong> {
        check_length(text)?;
        let (parts, analyzer) = (syntax::split(text), Analyzer::default());
        let phrases = |texts: &[&str]| {
            let phrase = |text: &&str| Phrase {
                spelling: (*text).to_owned(),
                terms: words(text).map(|word| analyzer.term(&text[word])).collect(),
            };
            texts.iter().map(phrase).filter(|phrase| !phrase.terms.is_empty()).collect()
        };
        let plain = Self::without(&[STOP_WORDS], &parts.wanted, Dates::find(&parts.wanted, host));
        Ok(Self { phrases: phrases(&parts.phrases), excluded: phrases(&parts.excluded), ..plain })
    }

    /// A question in a sentence. Nothing in it is syntax, and words of asking count as stop words.
    pub fn parse_question(text: &str, host: &Host) -> Result<Self, QueryTooLong> {
        check_length(text).map(|()| Self::without(&[STOP_WORDS, FILLER_WORDS], text, Dates::find(text, host)))
    }

    /// Text that was pasted, such as an error. Nothing in it is syntax or a date.
    pub fn parse_verbatim(text: &str) -> Result<Self, QueryTooLong> {
        check_length(text).map(|()| Self::without(&[STOP_WORDS], text, Dates::default()))
    }

    fn without(stop_lists: &[&str], text: &str, dates: Dates) -> Self {
        let analyzer = Analyzer::default();
        let (mut terms, mut stop_words, mut derived) = (Vec::<Term>::new(), Vec::new(), Vec::new());
        let term =
            |text: String, spelling: &str, weight| Term { text, spelling: spelling.to_owned(), weight };
        let is_stop_word = |word: &str| {
            stop_lists.iter().flat_map(|list| list.split(' ')).any(|stop| stop.eq_ignore_ascii_case(word))
        };
        for word in words(text) {
            let spelling = unspaced_pair(text, &word).unwrap_or(&text[word.clone()]);
            if ends_pair(text, &word) {
                continue;
            }
            let own = analyzer.term(spelling);
            if let Some((before, after)) = signs(text, &word) {
                derived.push(term([before, &own, after].concat(), spelling, SIGNED_WEIGHT));
            }
            let parts =
                camel_case_parts(spelling).into_iter().filter(|part| part.len() > 1 && !is_stop_word(part));
            derived.extend(parts.map(|part| term(analyzer.term(part), part, PART_WEIGHT)));
            if is_stop_word(spelling) {
                stop_words.push(term(own, spelling, 1.0));
            } else if dates.relative_words.iter().any(|place| place.contains(&word.start)) {
                derived.push(term(own, spelling, DATE_WORD_WEIGHT));
            } else {
                terms.push(term(own, spelling, 1.0));
            }
        }
        let is_vague = terms.is_empty();
        let mut query = Self { is_vague, ..Self::default() };
        let typed = if is_vague && dates.relative_words.is_empty() { stop_words } else { terms };
        for term in typed.into_iter().chain(derived) {
            if !term.text.is_empty() && query.terms.iter().all(|other| other.text != term.text) {
                query.terms.push(term);
            }
        }
        Self { dates, ..query }
    }

    /// The terms: first those that were typed, in their order.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The phrases that a match must hold.
    pub fn phrases(&self) -> &[Phrase] {
        &self.phrases
    }

    /// The words and phrases that a match must not hold.
    pub fn excluded(&self) -> &[Phrase] {
        &self.excluded
    }

    /// The days that it names.
    pub fn dates(&self) -> &Dates {
        &self.dates
    }

    /// Whether no word of it says what it is about.
    pub fn is_vague(&self) -> bool {
        self.is_vague
    }

    /// Looks for another term in place of this one.
    pub fn correct(&mut self, index: usize, text: String) {
        self.terms[index].text = text;
    }

    /// Takes the phrases as plain words.
    pub fn drop_phrases(&mut self) {
        self.phrases.clear();
    }
}

fn check_length(text: &str) -> Result<(), QueryTooLong> {
    text.chars().nth(CHARACTER_LIMIT).map_or(Ok(()), |_| Err(QueryTooLong))
}

/// The last character of a run in an unspaced script is in the pair before it.
fn ends_pair(text: &str, word: &Range<usize>) -> bool {
    text[word.start..].starts_with(is_unspaced)
        && unspaced_pair(text, word).is_none()
        && text[..word.start].ends_with(|c: char| is_unspaced(c) && c.is_alphanumeric())
}

/// How much a term tells, when `matching` of `total` rows hold it.
pub fn idf(matching: usize, total: usize) -> f64 {
    (1.0 + (total.saturating_sub(matching) as f64 + 0.5) / (matching as f64 + 0.5)).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_the_subjects_words_and_what_derives_from_them() {
        let host = Host::new("/u");
        let terms = |text| {
            Query::parse(text, &host).unwrap().terms.into_iter().map(|term| term.text).collect::<Vec<_>>()
        };
        assert_eq!(terms("Why did we drop \"Redis* NEAR(redis"), ["drop", "redi", "near"]);
        assert_eq!(terms("to be"), ["to", "be"]);
        assert_eq!(terms("缓存失效 猫"), ["缓存", "存失", "失效", "猫"]);
        assert_eq!(
            terms("yesterday getUser --force -staging"),
            ["getus", "forc", "yesterday", "get", "user", "-forc"]
        );
        assert!(terms("\"*^:-").is_empty());
        assert_eq!(Query::parse(&"x".repeat(4_001), &host), Err(QueryTooLong));
    }
}

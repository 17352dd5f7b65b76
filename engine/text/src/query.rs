use crate::Analyzer;
use crate::analyzer::{is_unspaced, unspaced_pair, words};

const CHARACTER_LIMIT: usize = 4_000;

/// The weight of two neighbouring words of the query standing near each other.
const PAIR_WEIGHT: f64 = 0.3;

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

/// What a person or an agent typed, as terms. Any text is a query: nothing in it is syntax.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Query {
    terms: Vec<String>,
    has_only_stop_words: bool,
}

impl Query {
    /// Takes the terms, without repeats, and without stop words unless there is nothing else.
    pub fn parse(text: &str) -> Result<Self, QueryTooLong> {
        Self::without(&[STOP_WORDS], text)
    }

    /// The same for a question in a sentence, whose words of asking count as stop words too.
    pub fn parse_question(text: &str) -> Result<Self, QueryTooLong> {
        Self::without(&[STOP_WORDS, FILLER_WORDS], text)
    }

    fn without(stop_lists: &[&str], text: &str) -> Result<Self, QueryTooLong> {
        if text.chars().nth(CHARACTER_LIMIT).is_some() {
            return Err(QueryTooLong);
        }
        let analyzer = Analyzer::default();
        let (mut terms, mut stop_words) = (Vec::new(), Vec::new());
        for word in words(text) {
            let spelling = &text[word.clone()];
            let ends_pair = spelling.starts_with(is_unspaced)
                && text[..word.start].ends_with(|c: char| is_unspaced(c) && c.is_alphanumeric());
            let term = match unspaced_pair(text, &word) {
                Some(pair) => pair.to_owned(),
                None if ends_pair => continue,
                None => analyzer.term(spelling),
            };
            let is_stop_word = stop_lists
                .iter()
                .flat_map(|list| list.split(' '))
                .any(|stop| stop.eq_ignore_ascii_case(spelling));
            let list = if is_stop_word { &mut stop_words } else { &mut terms };
            if !term.is_empty() && !list.contains(&term) {
                list.push(term);
            }
        }
        let has_only_stop_words = terms.is_empty();
        Ok(Self { terms: if has_only_stop_words { stop_words } else { terms }, has_only_stop_words })
    }

    /// The terms, in the order typed.
    pub fn terms(&self) -> &[String] {
        &self.terms
    }

    /// Whether no word of it says what it is about.
    pub fn is_vague(&self) -> bool {
        self.has_only_stop_words
    }

    /// An FTS5 expression and a weight for each term, and for each pair of neighbours. Terms hold
    /// only letters and digits, so quoting them is enough.
    pub fn weighted_expressions(&self) -> impl Iterator<Item = (String, f64)> {
        let singles = self.terms.iter().map(|term| (format!("\"{term}\""), 1.0));
        singles.chain(
            self.terms
                .windows(2)
                .map(|pair| (format!("NEAR(\"{}\" \"{}\", 3)", pair[0], pair[1]), PAIR_WEIGHT)),
        )
    }

    /// An FTS5 expression for rows with any of the terms, if there are terms.
    pub fn any_term_expression(&self) -> Option<String> {
        (!self.terms.is_empty()).then(|| format!("\"{}\"", self.terms.join("\" OR \"")))
    }
}

/// How much a term tells, when `matching` of `total` rows hold it.
pub fn idf(matching: usize, total: usize) -> f64 {
    (1.0 + (total.saturating_sub(matching) as f64 + 0.5) / (matching as f64 + 0.5)).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn syntax_is_only_punctuation() {
        let terms = |text| Query::parse(text).unwrap().terms;
        assert_eq!(terms("Why did we drop \"Redis* NEAR(redis"), ["drop", "redi", "near"]);
        assert_eq!(terms("to be"), ["to", "be"]);
        assert_eq!(terms("缓存失效 猫"), ["缓存", "存失", "失效", "猫"]);
        assert!(terms("\"*^:-").is_empty());
        assert_eq!(Query::parse(&"x".repeat(4_001)), Err(QueryTooLong));
    }
}

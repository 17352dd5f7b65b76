//! The words of a question, and the terms that can stand for each.

use terret_text::{Analyzer, Query, Term};

const SYNONYMS: &str = include_str!("synonyms.txt");

/// Words that can be said of any subject. Few records hold them, and yet they tell little.
const LIGHT_WORDS: &str = "able actually allowed always anyone anymore approach around away back because best better \
    cause come current currently deal each else end enough even every exactly far find first give good got handle happen \
    here inside instead issue keep kind last long look many may mean might more most much must never next no not off often \
    once one only other out over own per place plan point problem project put rather really reason right rule same see set \
    someone sort such supposed sure take through time today too turn under until up very went whether within without work \
    wrong yet";
const LIGHT_WEIGHT: f64 = 0.3;

/// How far a term stands for a word, beside 1 for the word itself.
const SAME_ROOT: f64 = 0.7;
const SYNONYM: f64 = 0.6;

/// Two terms have one root if they share this many first letters, or one fewer and that is all of one of them.
const ROOT_LETTERS: usize = 6;

/// One thing that is asked about.
pub(super) struct Word {
    pub(super) term: Term,
    /// It comes from the extra terms, and not from the question.
    pub(super) is_extra: bool,
    /// How much it tells.
    pub(super) information: f64,
    is_loose: bool,
    synonyms: Vec<String>,
}

impl Word {
    /// The words of a question and its extra terms. With `is_loose`, related terms stand for them too.
    pub(super) fn all(question: &Query, extra: Option<&Query>, is_loose: bool) -> Vec<Self> {
        let mut analyzer = Analyzer::default();
        let asked = if question.is_vague() && extra.is_some() { &[] } else { question.terms() };
        let extra = extra.into_iter().flat_map(Query::terms).map(|term| (term, true));
        let word = |(term, is_extra): (&Term, bool)| {
            let is_loose = is_loose && term.is_typed();
            Self {
                term: term.clone(),
                is_extra,
                information: telling(term),
                is_loose,
                synonyms: if is_loose { synonyms(&term.text, &mut analyzer) } else { Vec::new() },
            }
        };
        asked.iter().map(|term| (term, false)).chain(extra).map(word).collect()
    }

    /// The whole terms that may stand for it, and the start of those with its root.
    pub(super) fn relatives(&self) -> (Vec<&str>, Option<&str>) {
        let synonyms = self.synonyms.iter().map(String::as_str);
        (
            synonyms.chain(self.root(ROOT_LETTERS - 1)).collect(),
            self.root(ROOT_LETTERS).or(self.root(ROOT_LETTERS - 1)),
        )
    }

    fn root(&self, letters: usize) -> Option<&str> {
        let is_plain = self.is_loose && self.term.text.bytes().all(|byte| byte.is_ascii_alphabetic());
        self.term.text.get(..letters).filter(|_| is_plain)
    }

    /// How far the best of these terms stands for it, from 0 to 1.
    pub(super) fn likeness(&self, terms: &[&str]) -> f64 {
        let own = self.term.text.as_str();
        let has_root = |term: &&str| {
            let shared = own.bytes().zip(term.bytes()).take_while(|(a, b)| a == b).count();
            shared >= ROOT_LETTERS || (shared == ROOT_LETTERS - 1 && shared == own.len().min(term.len()))
        };
        if terms.contains(&own) {
            1.0
        } else if self.root(ROOT_LETTERS - 1).is_some() && terms.iter().any(has_root) {
            SAME_ROOT
        } else if self.synonyms.iter().any(|synonym| terms.contains(&synonym.as_str())) {
            SYNONYM
        } else {
            0.0
        }
    }
}

/// How much a term counts before its rarity is known.
pub fn telling(term: &Term) -> f64 {
    let mut analyzer = Analyzer::default();
    term.weight * if holds(LIGHT_WORDS, &term.text, &mut analyzer) { LIGHT_WEIGHT } else { 1.0 }
}

fn holds(list: &str, term: &str, analyzer: &mut Analyzer) -> bool {
    // Stemming keeps a word's first letter, and stemming every word would take longer than the search.
    let mut alike = list.split(' ').filter(|word| word.bytes().next() == term.bytes().next());
    alike.any(|word| analyzer.terms(word).trim_end() == term)
}

fn synonyms(term: &str, analyzer: &mut Analyzer) -> Vec<String> {
    let mut found = Vec::new();
    for group in SYNONYMS.lines().filter(|line| !line.starts_with('#')) {
        if holds(group, term, analyzer) {
            found.extend(
                analyzer.terms(group).split_whitespace().filter(|other| *other != term).map(String::from),
            );
        }
    }
    found
}

//! Looks up all that a query needs, and gives each thing one bit of a mask.

use terret_base::Result;
use terret_text::{Phrase, Query, Term};

use super::gather::Matches;
use super::{Scope, Word};
use crate::index::postings::{List, Postings};
use crate::index::segments::Dictionary;
use crate::index::{GOES_ON, POSITION_BITS, Tag};

/// Of a longer query, the rarest terms count. With their pairs and the phrases they fit in 64 bits.
const TERM_LIMIT: usize = 24;
const PHRASE_LIMIT: usize = 12;

/// Each correction tries some hundred spellings.
const CORRECTION_LIMIT: usize = 3;
const CORRECTED_WEIGHT: f64 = 0.7;

/// How much of a half-typed word may be an ending that its term lacks, and how much must be left.
const LONGEST_ENDING: usize = 3;
const SHORTEST_STEM: usize = 4;

/// The weight of two neighbouring words of the query standing near each other.
const PAIR_WEIGHT: f64 = 0.3;

/// Something whose positions set a bit.
pub(super) struct Source {
    pub(super) list: List,
    pub(super) bit: u64,
    /// The bit for standing near the source before this one.
    pub(super) pair_bit: u64,
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) sources: Vec<Source>,
    /// What each bit adds to a score.
    pub(super) weights: Vec<f64>,
    /// The bits that add anything.
    pub(super) scoring: u64,
    /// A turn's text must have all of these.
    pub(super) phrases: u64,
    pub(super) excluded: u64,
    pub(super) file: u64,
    pub(super) own_branch: u64,
    pub(super) sessions_branch: u64,
    /// Each typed word, with the index of its bit if it has one.
    words: Vec<(Word, Option<usize>)>,
}

impl Plan {
    pub(super) fn new(dictionary: &Dictionary, query: &mut Query, scope: &Scope) -> Result<Self> {
        let mut plan = Self::default();
        plan.add_terms(dictionary, query, scope)?;
        for phrase in query.phrases().iter().take(PHRASE_LIMIT) {
            let list = Postings::from_iter(phrase_ends(dictionary, phrase)?).into_list();
            plan.phrases |= plan.add(list, if phrase.terms.len() > 1 { 1.0 } else { f64::EPSILON });
        }
        let mut unwanted = query
            .excluded()
            .iter()
            .map(|phrase| phrase_ends(dictionary, phrase))
            .collect::<Result<Vec<_>>>()?
            .concat();
        unwanted.sort_unstable();
        plan.excluded = plan.add(Postings::from_iter(unwanted).into_list(), 0.0);
        if let Some(file) = scope.file {
            plan.file = plan.add(dictionary.list(&Tag::Touched(file).term())?, 0.0);
        }
        if let Some(branch) = scope.branch {
            plan.own_branch = plan.add(dictionary.list(&Tag::Branch(branch).term())?, 0.0);
            plan.sessions_branch = plan.add(dictionary.list(&Tag::SessionsBranch.term())?, 0.0);
        }
        Ok(plan)
    }

    fn add_terms(&mut self, dictionary: &Dictionary, query: &mut Query, scope: &Scope) -> Result<()> {
        let mut lists =
            query.terms().iter().map(|term| dictionary.list(&term.text)).collect::<Result<Vec<_>>>()?;
        let mut corrected = Vec::new();
        let last = query.terms().iter().rposition(Term::is_typed).filter(|_| scope.completes_last_word);
        if let Some(index) = last.filter(|&index| lists[index].size() == 0)
            && let Some(term) = completed(dictionary, &query.terms()[index].text)?
            && query.terms().iter().all(|other| other.text != term)
        {
            lists[index] = dictionary.list(&term)?;
            query.correct(index, term);
            corrected.push(index);
        }
        let is_quoted = |text: &String| query.phrases().iter().any(|phrase| phrase.terms.contains(text));
        let unknown = (0..lists.len()).filter(|&index| scope.corrects_typos && lists[index].size() == 0);
        let unknown: Vec<usize> =
            unknown.filter(|&index| !is_quoted(&query.terms()[index].text)).take(CORRECTION_LIMIT).collect();
        for index in unknown {
            for spelling in query.terms()[index].near_spellings() {
                let list = dictionary.list(&spelling)?;
                if list.size() > lists[index].size() && query.terms().iter().all(|term| term.text != spelling)
                {
                    lists[index] = list;
                    query.correct(index, spelling);
                    corrected.push(index);
                }
            }
        }

        let mut by_rarity: Vec<usize> = (0..lists.len()).filter(|&index| lists[index].size() > 0).collect();
        by_rarity.sort_by_key(|&index| (!query.terms()[index].is_typed(), lists[index].size()));
        by_rarity.truncate(TERM_LIMIT);
        let mut follows_typed = false;
        for (index, (term, list)) in query.terms().iter().zip(lists).enumerate() {
            let (is_used, is_corrected) = (by_rarity.contains(&index), corrected.contains(&index));
            if term.is_typed() && (is_used || list.size() == 0) && self.words.len() < 2 * TERM_LIMIT {
                let word = Word {
                    word: term.spelling.clone(),
                    sessions: 0,
                    corrected_to: is_corrected.then(|| term.text.clone()),
                };
                self.words.push((word, is_used.then_some(self.weights.len())));
            }
            if is_used {
                let bit = self.next_bit(if is_corrected { CORRECTED_WEIGHT } else { term.weight });
                let pair_bit = if follows_typed && term.is_typed() { self.next_bit(PAIR_WEIGHT) } else { 0 };
                self.sources.push(Source { list, bit, pair_bit });
            }
            follows_typed = is_used && term.is_typed();
        }
        Ok(())
    }

    fn add(&mut self, list: List, weight: f64) -> u64 {
        let bit = self.next_bit(weight);
        self.sources.push(Source { list, bit, pair_bit: 0 });
        bit
    }

    fn next_bit(&mut self, weight: f64) -> u64 {
        let bit = 1 << self.weights.len();
        self.weights.push(weight);
        self.scoring |= if weight > 0.0 { bit } else { 0 };
        bit
    }

    /// The bits of the typed words, if there are several and each is in the index.
    pub(super) fn all_words(&self) -> Option<u64> {
        self.words
            .iter()
            .try_fold(0, |all, (_, bit)| Some(all | 1 << (*bit)?))
            .filter(|_| self.words.len() > 1)
    }

    pub(super) fn words(&self, matches: &Matches) -> Vec<Word> {
        let counted = |(word, bit): &(Word, Option<usize>)| {
            let sessions = bit.map_or(0, |bit| matches.sessions_with[bit]);
            // The index may still list a word whose turns are gone.
            Word {
                sessions,
                corrected_to: word.corrected_to.clone().filter(|_| sessions > 0),
                ..word.clone()
            }
        };
        self.words.iter().map(counted).collect()
    }
}

/// The term that a half-typed word is on its way to. Terms are stems, so it may be past its term already.
fn completed(dictionary: &Dictionary, start: &str) -> Result<Option<String>> {
    if let Some(term) = dictionary.completion(start)? {
        return Ok(Some(term));
    }
    for (end, _) in start.char_indices().rev().take(LONGEST_ENDING).filter(|(end, _)| *end >= SHORTEST_STEM) {
        if dictionary.list(&start[..end])?.size() > 0 {
            return Ok(Some(start[..end].to_owned()));
        }
    }
    Ok(None)
}

/// The positions at which a phrase ends.
fn phrase_ends(dictionary: &Dictionary, phrase: &Phrase) -> Result<Vec<u64>> {
    let Some((first, rest)) = phrase.terms.split_first() else { return Ok(Vec::new()) };
    let mut ends: Vec<u64> = dictionary.list(first)?.positions().collect();
    let passage_ends = if rest.is_empty() { List::default() } else { dictionary.list(GOES_ON)? };
    for term in rest {
        if ends.is_empty() {
            break;
        }
        let list = dictionary.list(term)?;
        let (mut is_last, mut is_term) = (member_of(&passage_ends), member_of(&list));
        let following = ends
            .into_iter()
            .map(|end| if is_last(end) { ((end >> POSITION_BITS) + 1) << POSITION_BITS } else { end + 1 });
        ends = following.filter(|&position| is_term(position)).collect();
    }
    Ok(ends)
}

/// Says of rising positions whether each is in the list.
fn member_of(list: &List) -> impl FnMut(u64) -> bool {
    let mut positions = list.positions().peekable();
    move |wanted| {
        while positions.next_if(|&position| position < wanted).is_some() {}
        positions.peek() == Some(&wanted)
    }
}

//! Finds the records that bear on a question.

mod words;

use std::collections::HashMap;

use terret_base::Result;
use terret_hub::Lookup;
use terret_model::{Record, Status};
use terret_text::{Analyzer, Query, idf};

use self::words::Word;
pub use self::words::telling;
use crate::Memory;

/// How many holders of a word are looked at, the last stored first; and of the terms that stand for it.
const HOLDERS: usize = 2_000;
const RELATED_HOLDERS: usize = 500;

/// Words with more holders than that are also looked up together, up to this many of them.
const COMMON_WORDS: usize = 4;

/// The most records that are ranked, and the most that are read to find as many that are wanted.
const CANDIDATES: usize = 300;
const READS: usize = 3_000;
const ALIASES: usize = 100;

/// Rarity is counted as if there were this many more records, since in a handful every word seems common.
const UNSEEN: usize = 100;

/// A long question counts as this many rare words, because no statement holds all of one.
const RARE_WORDS: f64 = 3.0;

/// A word in the title or among the entities ranks so much higher.
const HEADING_BOOST: f64 = 1.25;

/// Enough to lift a reviewed record above an unreviewed one that matches as well.
const APPROVED_BOOST: f64 = 1.1;

/// What to look for.
#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    /// The question.
    pub question: &'a Query,
    /// Further terms. A record that covers them is a match, whatever it covers of the question.
    pub extra: Option<&'a Query>,
    /// Only in this project.
    pub project: Option<&'a str>,
    /// Synonyms and words of the same root count too, for less.
    pub is_loose: bool,
}

/// A record that holds some of a question's words.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Match {
    /// The record.
    pub record: Record,
    /// The share of the question's information that it covers, from 0 to 1.
    pub score: f64,
    /// What it ranks by. Comparable within one search only.
    pub weight: f64,
    /// The words that it holds, as they were typed. A `~` marks one that a related term stands for.
    pub words: Vec<String>,
}

impl Match {
    /// A record that was found in another way.
    pub fn without_words(record: Record) -> Self {
        Self { record, score: 0.0, weight: 0.0, words: Vec::new() }
    }
}

/// How much a word tells, when `holders` of `total` texts hold it.
pub fn information(holders: usize, total: usize) -> f64 {
    idf(holders.clamp(1, total.max(1)), total + UNSEEN)
}

/// The share of a question that a text covers, given the information in each, among `total` texts.
pub fn share(covered: f64, asked: f64, total: usize) -> f64 {
    if asked > 0.0 { (covered / asked.min(RARE_WORDS * information(1, total))).min(1.0) } else { 0.0 }
}

/// What a word tells when it is there itself, and when a related term is.
struct Worth {
    own: f64,
    related: f64,
}

impl Memory {
    /// The records that may be recalled and that hold the query's own words, each with its weight, best first.
    ///
    /// Among equals the later leads, so that a change of mind stands above what it changed.
    pub fn find(&self, query: &Query, project: Option<&str>) -> Result<Vec<(Record, f64)>> {
        let search = Search { question: query, extra: None, project, is_loose: false };
        let found = self.search(search, |record| record.status.is_recalled())?;
        Ok(found.into_iter().map(|found| (found.record, found.weight)).collect())
    }

    /// The wanted records that match, best first.
    pub fn search(&self, search: Search, mut is_wanted: impl FnMut(&Record) -> bool) -> Result<Vec<Match>> {
        let (words, total) =
            (Word::all(search.question, search.extra, search.is_loose), self.count_in(search.project)?);
        let (numbers, worths) = self.candidates(&words, search.project, total)?;
        let (mut analyzer, mut found) = (Analyzer::default(), Vec::new());
        for numbers in numbers[..numbers.len().min(READS)].chunks(CANDIDATES) {
            let (records, room) =
                (self.hub().numbered(numbers)?.into_iter().filter(&mut is_wanted), CANDIDATES - found.len());
            let judged = records.filter_map(|record| {
                judge(self.names.restore(record), &words, &worths, total, &mut analyzer)
            });
            found.extend(judged.take(room));
            if found.len() == CANDIDATES {
                break;
            }
        }
        found.sort_by(|a, b| {
            b.weight.total_cmp(&a.weight).then(b.record.occurred_at.cmp(&a.record.occurred_at))
        });
        Ok(found)
    }

    /// How many records one project has, or all have.
    pub fn count_in(&self, project: Option<&str>) -> Result<usize> {
        self.hub().count_in(project)
    }

    /// The records that say that they replace this one, whether or not it has given way.
    pub fn challengers(&self, id: &str) -> Result<Vec<Record>> {
        self.hub().challengers(id).map(|records| self.restored(records))
    }

    /// The numbers of the likely records, the likeliest first, and each word's worth.
    fn candidates(
        &self,
        words: &[Word],
        project: Option<&str>,
        total: usize,
    ) -> Result<(Vec<i64>, Vec<Worth>)> {
        let (store, aliases) = (self.hub(), self.aliases_by_term());
        let (mut scores, mut worths, mut common) = (HashMap::<i64, f64>::new(), Vec::new(), Vec::new());
        for word in words {
            let term = word.term.text.as_str();
            let named = aliases.get(term).into_iter().flatten().take(ALIASES).map(String::as_str);
            let terms: Vec<&str> = std::iter::once(term).chain(named).collect();
            let own = store.holders(Lookup::Any { terms: &terms, start: None }, project, HOLDERS)?;
            let (terms, start) = word.relatives();
            let related = store.holders(Lookup::Any { terms: &terms, start }, project, RELATED_HOLDERS)?;
            let worth = Worth {
                own: word.information * information(own.count, total),
                related: word.information * information(own.count.max(related.count), total),
            };
            let only_related = related
                .numbers
                .iter()
                .filter(|number| own.numbers.binary_search_by(|other| (*number).cmp(other)).is_err());
            only_related.for_each(|number| *scores.entry(*number).or_default() += worth.related / 2.0);
            own.numbers.iter().for_each(|number| *scores.entry(*number).or_default() += worth.own);
            common.extend(own.numbers.get(HOLDERS - 1).map(|oldest| (term, worth.own, *oldest)));
            worths.push(worth);
        }
        // An old record can be past the limit of every word that it holds, and still be the one that holds them all.
        common.sort_by(|a, b| b.1.total_cmp(&a.1));
        common.truncate(COMMON_WORDS);
        let mut credited = HashMap::new();
        for together in (2..=common.len()).map(|length| &common[..length]) {
            let terms: Vec<&str> = together.iter().map(|(term, ..)| *term).collect();
            for number in store.holders(Lookup::All(&terms), project, RELATED_HOLDERS)?.numbers {
                let unseen = together.iter().filter(|(.., oldest)| number < *oldest);
                credited.insert(number, unseen.map(|(_, worth, _)| worth).sum::<f64>());
            }
        }
        credited.into_iter().for_each(|(number, worth)| *scores.entry(number).or_default() += worth);

        let mut ranked: Vec<(i64, f64)> = scores.into_iter().collect();
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        Ok((ranked.into_iter().map(|(number, _)| number).collect(), worths))
    }

    /// The hub knows only aliases, so a name is looked up by the random part of its own.
    fn aliases_by_term(&self) -> HashMap<String, Vec<String>> {
        let (mut analyzer, mut aliases) = (Analyzer::default(), HashMap::<String, Vec<String>>::new());
        for (alias, name) in self.names.iter() {
            let random = analyzer.terms(alias.rsplit('-').next().unwrap_or(alias));
            for term in analyzer.terms(name).split_whitespace() {
                aliases
                    .entry(term.to_owned())
                    .or_default()
                    .extend(random.split_whitespace().map(String::from));
            }
        }
        aliases
    }
}

fn judge(
    record: Record,
    words: &[Word],
    worths: &[Worth],
    total: usize,
    analyzer: &mut Analyzer,
) -> Option<Match> {
    let heading: Vec<&str> = record.title.iter().chain(&record.entities).map(String::as_str).collect();
    let (all, heading) = (analyzer.terms(&record.searchable_text()), analyzer.terms(&heading.join("\n")));
    let [all, heading] = [&all, &heading].map(|terms| terms.split_whitespace().collect::<Vec<_>>());
    // For the question, and for the extra terms.
    let (mut asked, mut covered) = ([0.0; 2], [0.0; 2]);
    let (mut weight, mut held) = (0.0, Vec::new());
    for (word, worth) in words.iter().zip(worths) {
        let (likeness, part) = (word.likeness(&all), usize::from(word.is_extra));
        asked[part] += worth.own;
        if likeness > 0.0 {
            let (gain, mark) =
                if likeness == 1.0 { (worth.own, "") } else { (likeness * worth.related, "~") };
            covered[part] += gain;
            weight += gain * if word.likeness(&heading) >= likeness { HEADING_BOOST } else { 1.0 };
            let spelling = format!("{mark}{}", word.term.spelling);
            held.extend((!held.contains(&spelling)).then_some(spelling));
        }
    }
    let score = share(covered[0], asked[0], total).max(share(covered[1], asked[1], total));
    weight *= if record.status == Status::Approved { APPROVED_BOOST } else { 1.0 };
    (weight > 0.0).then_some(Match { record, score, weight, words: held })
}

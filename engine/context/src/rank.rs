//! Which records an answer is drawn from, and in which order.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashSet;

use terret_base::Result;
use terret_memory::{Match, Search, group_copies};
use terret_model::{Confidence, Record, Status};
use terret_text::Query;

use crate::cards::rounded;
use crate::files::{self, file_names, files_of, may_be_same, symbols};
use crate::meaning::{COMPARED_MATCHES, Nearness, with_meaning};
use crate::question::Checked;
use crate::{Cut, Recall, Searched};

/// Unless the best match covers this share of the question, all of them are weak.
pub(crate) const STRONG: f64 = 0.4;

/// What weighs less than this share of the best is noise beside it.
const RELATIVE_FLOOR: f64 = 0.25;

/// What a record's weight is multiplied by.
const NAMED: f64 = 1.5;
const CHANGED: f64 = 1.25;
const PINNED: f64 = 1.2;
const VERIFIED: f64 = 1.05;
const INFERRED: f64 = 0.95;

/// A record of today gains this much, and one of so many days half of it.
const RECENCY: f64 = 0.1;
const RECENT_DAYS: f64 = 90.0;

/// The most words that a reason names.
const REASON_WORDS: usize = 6;

/// A record that has its place in an answer.
pub(crate) struct Ranked {
    pub(crate) record: Record,
    pub(crate) score: Option<f64>,
    weight: f64,
    pub(crate) why: String,
    /// The records that say the same.
    pub(crate) copies: Vec<Record>,
}

impl Ranked {
    fn listed(record: Record, why: &str) -> Self {
        Self { record, score: None, weight: 0.0, why: why.to_owned(), copies: Vec::new() }
    }
}

impl Recall<'_> {
    pub(crate) fn matching_records(
        &self,
        request: &Checked,
        search: Search,
        searched: &mut Searched,
        cut: &mut Cut,
    ) -> Result<Vec<Ranked>> {
        let mut matches = self.memory.search(search, |record| {
            let is_filtered = record.status.is_recalled() && !request.admits(record, &self.freshness);
            cut.filters += usize::from(is_filtered);
            !is_filtered && (record.status.is_recalled() || record.status == Status::Superseded)
        })?;
        let text = format!("{} {}", request.asked.question, request.asked.query.join(" "));
        if let Some(model) = self.machine.as_ref().and_then(|own| Some((own.model.as_deref()?, &own.store))) {
            let best = matches.iter().take(COMPARED_MATCHES).map(|found| found.record.clone()).collect();
            let near = self.nearness(model, &text, best)?;
            (searched.by_meaning, searched.model_failed) = (near.as_ref().map(Nearness::len), near.is_none());
            if let Some(near) = near {
                matches = with_meaning(matches, near, |record| request.admits(record, &self.freshness));
            }
        }
        let changed = LazyCell::new(|| {
            self.checkout().and_then(|checkout| files::changed(checkout, self.host)).unwrap_or_default()
        });
        let is_changed = |file: &str| changed.iter().any(|path| may_be_same(path, file));
        let mut ranked = Vec::new();
        for found in matches {
            let mut item = self.weigh(found, &text, search.question, is_changed);
            if item.record.status == Status::Superseded {
                let Some(successor) =
                    self.successor(&item.record)?.filter(|record| request.admits(record, &self.freshness))
                else {
                    continue;
                };
                (item.record, item.why) = (successor, format!("supersedes a match on {}", item.why));
            }
            ranked.push(item);
        }
        ranked.sort_by(|a, b| {
            b.weight.total_cmp(&a.weight).then(b.record.occurred_at.cmp(&a.record.occurred_at))
        });

        let distinct =
            |ranked: &[Ranked]| ranked.iter().map(|item| &item.record.id).collect::<HashSet<_>>().len();
        let (all, floor) =
            (distinct(&ranked), ranked.first().map_or(0.0, |best| best.weight * RELATIVE_FLOOR));
        let has_strong = ranked.iter().any(|item| item.score >= Some(STRONG));
        ranked.retain(|item| match request.asked.min_score {
            Some(least) => item.score >= Some(least),
            None => has_strong && item.weight >= floor,
        });
        cut.weak += all - distinct(&ranked);
        self.grouped(ranked, request)
    }

    fn weigh(&self, found: Match, text: &str, query: &Query, is_changed: impl Fn(&str) -> bool) -> Ranked {
        let Match { record, mut score, mut weight, words, .. } = found;
        let mut why = if words.is_empty() {
            "meaning".to_owned()
        } else {
            words_reason(words.iter().map(String::as_str))
        };
        let mut boost = |factor: f64, reason: &str| {
            weight *= factor;
            why.extend(["; ", reason]);
        };
        let path = file_names(text).find(|name| files_of(&record).any(|file| may_be_same(file, name)));
        let symbol = symbols(text).find(|name| symbols(&record.searchable_text()).any(|own| own == *name));
        if let Some(reason) =
            path.map(|path| format!("path: {path}")).or(symbol.map(|name| format!("symbol: {name}")))
        {
            boost(NAMED, &reason);
            score = score.max(STRONG);
        }
        if record.project == self.project.id
            && let Some(file) = files_of(&record).find(|file| is_changed(file))
        {
            boost(CHANGED, &format!("changed in git: {file}"));
        }
        if record.pinned {
            boost(PINNED, "pinned");
        }
        match record.confidence {
            Confidence::Verified => boost(VERIFIED, "verified"),
            Confidence::Inferred => weight *= INFERRED,
            _ => {}
        }
        if let Some(at) = record.occurred_at {
            // In whole days of the calendar, so that the order holds from one call to the next.
            let days = (self.host.now().as_second() / 86_400 - at.as_second() / 86_400).max(0) as f64;
            weight *=
                (1.0 + RECENCY * RECENT_DAYS / (RECENT_DAYS + days)) * query.dates().boost(at.as_second());
        }
        Ranked { score: Some(rounded(score)), weight, ..Ranked::listed(record, &why) }
    }

    /// Every record that passes the filters and `is_wanted`: the pinned, and then the latest first.
    pub(crate) fn listed_records(
        &self,
        request: &Checked,
        is_wanted: impl Fn(&Record) -> bool,
        cut: &mut Cut,
    ) -> Result<Vec<Ranked>> {
        let mut records = self.memory.list(self.searched_project())?;
        records.retain(|record| record.status.is_recalled() && is_wanted(record));
        cut.filters += records.extract_if(.., |record| !request.admits(record, &self.freshness)).count();
        records.sort_by_key(|record| Reverse((record.pinned, record.occurred_at)));
        let listed = |record: Record| {
            let why = if record.pinned { "pinned" } else { "listed by date" };
            Ranked::listed(record, why)
        };
        self.grouped(records.into_iter().map(listed).collect(), request)
    }

    /// Puts the newest side of a conflict in the place of the others, and one record in the place of its copies.
    fn grouped(&self, ranked: Vec<Ranked>, request: &Checked) -> Result<Vec<Ranked>> {
        let (mut seen, mut leaders) = (HashSet::new(), Vec::new());
        for mut item in ranked {
            let newer =
                self.newer_rival(&item.record)?.filter(|rival| request.admits(rival, &self.freshness));
            if let Some(rival) = newer {
                (item.record, item.why) = (rival, format!("contests a match on {}", item.why));
            }
            if seen.insert(item.record.id.clone()) {
                leaders.push(item);
            }
        }
        let records: Vec<Record> = leaders.iter().map(|item| item.record.clone()).collect();
        let mut leaders: Vec<Option<Ranked>> = leaders.into_iter().map(Some).collect();
        let group = |members: Vec<usize>| {
            let copies = members[1..].iter().map(|&index| records[index].clone()).collect();
            Some(Ranked { copies, ..leaders[members[0]].take()? })
        };
        Ok(group_copies(&records).into_iter().filter_map(group).collect())
    }
}

/// Names the words that matched. A part of a name is left out where the whole name is there.
pub(crate) fn words_reason<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut words: Vec<&str> = words.collect();
    words.dedup();
    let is_part = |word: &str| words.iter().any(|other| *other != word && other.contains(word));
    let whole: Vec<&str> = words.iter().copied().filter(|word| !is_part(word)).take(REASON_WORDS).collect();
    format!("words: {}", whole.join(", "))
}

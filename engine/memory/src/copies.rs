//! Statements that say the same, and how much their repetition proves.

use std::collections::{HashMap, HashSet};

use terret_model::{Origin, Record, Role, Source};
use terret_text::Analyzer;

/// Groups the records that are worded alike, as indexes. Every record is in one group, and both the
/// groups and their members keep the order given. Records that contest each other are never copies.
pub fn group_copies(records: &[Record]) -> Vec<Vec<usize>> {
    let (mut analyzer, mut groups) = (Analyzer::default(), Vec::<Vec<usize>>::new());
    let mut by_wording = HashMap::new();
    for (index, record) in records.iter().enumerate() {
        let key = (&record.project, analyzer.wording(&record.statement));
        let group = by_wording.entry(key).or_insert(groups.len());
        let contests = |&other: &usize| names(record, &records[other]) || names(&records[other], record);
        match groups.get_mut(*group).filter(|members| !members.iter().any(contests)) {
            Some(members) => members.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}

fn names(record: &Record, other: &Record) -> bool {
    record.supersedes.iter().chain(&record.superseded_by).chain(&record.disputes).any(|id| *id == other.id)
}

/// How many of these copies stand on their own: at least one, if there are any.
///
/// Those that share a session or a file count once. An assistant's word adds nothing, since it may
/// only repeat what was recalled.
pub fn independent_sources<'a>(copies: impl IntoIterator<Item = &'a Record>) -> usize {
    let (mut witnesses, mut least) = (Vec::<HashSet<&str>>::new(), 0);
    for record in copies {
        least = 1;
        let mut own: HashSet<&str> = record.sources.iter().filter_map(first_hand).collect();
        own.extend((record.origin == Origin::User).then_some(""));
        if !own.is_empty() {
            let shared: Vec<_> = witnesses.extract_if(.., |other| !other.is_disjoint(&own)).collect();
            own.extend(shared.into_iter().flatten());
            witnesses.push(own);
        }
    }
    witnesses.len().max(least)
}

fn first_hand(source: &Source) -> Option<&str> {
    match source {
        Source::Turn(turn) => (turn.role == Role::User).then_some(turn.session_ref.as_str()),
        Source::File(file) => Some(&file.path),
        Source::Document(document) => Some(&document.document_ref),
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use terret_model::{FileSource, Kind};

    use super::*;

    fn record(statement: &str, files: &[&str]) -> Record {
        let mut record = Record::new(Kind::Fact, statement.into(), Origin::Agent, Timestamp::UNIX_EPOCH);
        let source = |path: &&str| Source::File(FileSource { path: (*path).into(), hash: String::new() });
        (record.id, record.sources) = (statement.into(), files.iter().map(source).collect());
        record
    }

    #[test]
    fn a_number_a_negation_an_order_or_a_sign_keeps_statements_apart() {
        let mut records = [
            "The client retries three times.",
            "The client retries five times.",
            "client retries three times",
            "The client never retries three times.",
            "Prefer Redis to Postgres",
            "Prefer Postgres to Redis",
            "Keep n < 5",
            "Keep n > 5",
        ]
        .map(|statement| record(statement, &[]));
        assert_eq!(
            group_copies(&records),
            [vec![0, 2], vec![1], vec![3], vec![4], vec![5], vec![6], vec![7]]
        );
        records[2].supersedes = Some(records[0].id.clone());
        assert_eq!(group_copies(&records).len(), records.len());
    }

    #[test]
    fn copies_from_one_source_or_from_none_confirm_nothing() {
        let count = |sources: &[&[&str]]| {
            independent_sources(&sources.iter().map(|files| record("x", files)).collect::<Vec<_>>())
        };
        assert_eq!([count(&[]), count(&[&[], &[]]), count(&[&["a"], &["a"], &[]])], [0, 1, 1]);
        assert_eq!([count(&[&["a"], &["b"]]), count(&[&["a"], &["b"], &["a", "b"]])], [2, 1]);
    }
}

//! Where an error came up before, and what led to the next success.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use terret_base::Result;
use terret_core::Command;
use terret_text::{Analyzer, Query, idf};

use crate::{Field, Found, History, Scope, Session, StoredTurn};

/// How many turns with similar errors are looked at.
const CANDIDATES: usize = 60;

/// How many turns after the failure's own may hold the success.
const LATER_TURNS: u32 = 5;

/// An error is the same if it holds this share of the query, by rarity.
const OF_THE_QUERY: f64 = 0.65;

/// Or if the query, which may be a whole log, holds this share of one of its lines, of enough words.
const OF_A_LINE: f64 = 0.8;
const LINE_WORDS: usize = 3;

/// The stems of words that ask about an error, and are no part of it.
const ASKING: [&str; 7] = ["fix", "solv", "resolv", "seen", "happen", "last", "time"];

/// A failed command with the error.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Occurrence {
    /// Its session.
    pub session: Session,
    /// Its turn.
    pub turn: StoredTurn,
    /// The command.
    pub failure: Command,
    /// What followed, if the command later succeeded.
    pub resolution: Option<Resolution>,
}

/// What happened between a failure and the next success.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Resolution {
    /// The commands in between.
    pub commands: Vec<Command>,
    /// The files that were changed in between.
    pub files: Vec<String>,
    /// The command that succeeded.
    pub success: Command,
    /// The turn in which it did.
    pub turn: StoredTurn,
}

impl History {
    /// The places in scope where this error came up: first those that ended well, and of those the latest.
    pub fn occurrences(&self, error: &Query, scope: &Scope) -> Result<Vec<Occurrence>> {
        let _snapshot = self.snapshot()?;
        let found = self.search(
            error,
            &Scope {
                fields: &[Field::Error],
                per_session: 4,
                limit: CANDIDATES,
                corrects_typos: false,
                ..scope.clone()
            },
        )?;
        let mut likeness = Likeness::new(&found, self.totals()?.sessions as usize);
        let mut occurrences: Vec<(u8, Occurrence)> = Vec::new();
        for hit in found.hits {
            let errors = hit
                .turn
                .details
                .commands
                .iter()
                .enumerate()
                .filter_map(|(index, run)| Some((index, likeness.of(run.error.as_ref()?)?)));
            let Some((index, tenths)) = errors.rev().max_by_key(|(_, tenths)| *tenths) else { continue };
            let number = hit.turn.head.number;
            let mut turns = self.turns(&hit.session, number..=number.saturating_add(LATER_TURNS))?;
            turns.retain(|turn| !turn.head.rewound);
            let (failure, resolution) = (hit.turn.details.commands[index].clone(), resolution(&turns, index));
            occurrences
                .push((tenths, Occurrence { session: hit.session, turn: hit.turn, failure, resolution }));
        }
        // Failures that one success ended are one story, which starts with the first.
        occurrences.sort_by_key(|(_, occurrence)| occurrence.turn.head.number);
        let mut endings = HashSet::new();
        occurrences.retain(|(_, found)| {
            endings.insert((found.session.id, found.resolution.as_ref().map(|end| end.turn.head.number)))
        });
        occurrences.sort_by_key(|(tenths, found)| {
            Reverse((found.resolution.is_some(), *tenths, found.turn.head.at))
        });
        Ok(occurrences.into_iter().map(|(_, occurrence)| occurrence).take(scope.limit).collect())
    }
}

/// Judges whether a stored error is the one that was asked about. Bare numbers, such as lines, are passed over.
struct Likeness {
    weights: Vec<(String, f64)>,
    analyzer: Analyzer,
}

fn is_number(term: &str) -> bool {
    term.bytes().all(|byte| byte.is_ascii_digit())
}

impl Likeness {
    fn new(found: &Found, sessions: usize) -> Self {
        let weight = |spelling: &String| {
            let holders =
                found.words.iter().find(|word| word.word == *spelling).map_or(sessions, |word| word.sessions);
            idf(holders.max(1), sessions)
        };
        let typed = || {
            found.query.terms().iter().filter(|term| term.is_typed() && !ASKING.contains(&term.text.as_str()))
        };
        let has_words = typed().any(|term| !is_number(&term.text));
        let weights = typed()
            .filter(|term| !has_words || !is_number(&term.text))
            .map(|term| (term.text.clone(), weight(&term.spelling)));
        Self { weights: weights.collect(), analyzer: Analyzer::default() }
    }

    /// How alike the two are, in tenths, if they are alike enough.
    fn of(&mut self, error: &str) -> Option<u8> {
        let terms = self.analyzer.terms(error);
        let weight = |is_counted: &dyn Fn(&str) -> bool| {
            self.weights.iter().filter(|(term, _)| is_counted(term)).map(|(_, weight)| weight).sum::<f64>()
        };
        let of_query = weight(&|term| terms.split(' ').any(|own| own == term)) / weight(&|_| true);
        let holds_line = |line: &str| {
            // The same error comes up in other files.
            let message: Vec<&str> =
                line.split(' ').filter(|word| !word.trim_end_matches('.').contains(['/', '.'])).collect();
            let Ok(line) = Query::parse_verbatim(&message.join(" ")) else { return false };
            let words: Vec<_> =
                line.terms().iter().filter(|term| term.is_typed() && !is_number(&term.text)).collect();
            let shared =
                words.iter().filter(|word| self.weights.iter().any(|(term, _)| *term == word.text)).count();
            shared >= LINE_WORDS && shared as f64 >= OF_A_LINE * words.len() as f64
        };
        (of_query >= OF_THE_QUERY || error.lines().any(holds_line)).then(|| (of_query * 10.0).round() as u8)
    }
}

/// What led from the first turn's command with this index to its next success.
fn resolution(turns: &[StoredTurn], failed: usize) -> Option<Resolution> {
    let runs = turns
        .iter()
        .enumerate()
        .flat_map(|(turn, stored)| stored.details.commands.iter().map(move |run| (turn, run)));
    let runs: Vec<(usize, &Command)> = runs.collect();
    let (failure, later) = runs.get(failed..)?.split_first()?;
    let success = |is_it: &dyn Fn(&str) -> bool| {
        later.iter().position(|(_, run)| run.exit_code == Some(0) && is_it(&run.command))
    };
    let end = success(&|command| command.trim() == failure.1.command.trim())
        .or_else(|| success(&|command| is_variant(command, &failure.1.command)))?;
    let (last_turn, success) = later[end];

    let mut files: Vec<&String> = later[..=end].iter().flat_map(|(_, run)| &run.changed_before).collect();
    // What a turn changed after its last command stands before no command.
    for turn in &turns[..last_turn] {
        let is_before_a_command =
            |path: &String| turn.details.commands.iter().any(|run| run.changed_before.contains(path));
        files.extend(
            turn.details
                .files
                .iter()
                .filter(|file| file.changed && !is_before_a_command(&file.path))
                .map(|file| &file.path),
        );
    }
    let mut seen = HashSet::new();
    Some(Resolution {
        commands: later[..end].iter().map(|(_, run)| (*run).clone()).collect(),
        files: files.into_iter().filter(|path| seen.insert(*path)).cloned().collect(),
        success: success.clone(),
        turn: turns[last_turn].clone(),
    })
}

/// With one of these added, a command succeeds without doing its work, or whatever comes of it.
const PROVING_NOTHING: [&str; 10] =
    ["--help", "-h", "--version", "--dry-run", "--list", "--collect-only", "--no-run", "|", "||", "echo"];

/// Whether a command is the failed one with words added, such as a flag or a variable, or with one left out.
fn is_variant(command: &str, failed: &str) -> bool {
    let [a, b] = [command, failed].map(|command| command.split_whitespace().collect::<BTreeSet<_>>());
    let shared = a.intersection(&b).count();
    shared == a.len().min(b.len())
        && 3 * shared >= a.len().max(b.len())
        && a.difference(&b).all(|added| !PROVING_NOTHING.contains(added))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_variant_that_cannot_fail_is_no_success() {
        let later =
            ["CI=1 npm test", "npm test -- --help", "npm test || true", "npm test | tail", "echo npm test"];
        assert_eq!(
            later.map(|command| super::is_variant(command, "npm test")),
            [true, false, false, false, false]
        );
    }
}

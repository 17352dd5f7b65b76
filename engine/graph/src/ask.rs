//! The four questions.

use std::collections::{HashMap, HashSet};

use terret_history::History;

use crate::answer::{Answer, Dependent, Finding, Listed, Neighbour, Symbol};
use crate::store::Snapshot;
use crate::symbols::Direction;
use crate::{Graph, GraphError, Result};

/// How many items a list shows, unless asked otherwise.
pub const DEFAULT_LIMIT: usize = 30;
/// The most that it can show.
const MOST_LISTED: usize = 10_000;
/// How many links `impact` follows, unless asked otherwise.
pub const DEFAULT_DEPTH: usize = 3;
/// The most that it can follow.
const MOST_DEPTH: usize = 100;

/// A symbol that a walk has reached, with the link that led there.
struct Reached {
    dependent: Dependent,
    from: i64,
}

impl Graph<'_> {
    /// The symbols with this name, and then those whose name holds it.
    pub fn query(&self, name: &str, limit: usize) -> Result<Answer> {
        self.answer(limit, |snapshot| {
            let mut symbols = self.named(snapshot, name)?;
            let exact: HashSet<i64> = symbols.iter().map(|symbol| symbol.number).collect();
            symbols
                .extend(snapshot.similar(name)?.into_iter().filter(|symbol| !exact.contains(&symbol.number)));
            Ok(Finding::Matches {
                name: name.into(),
                ambiguous: exact.len() > 1,
                symbols: Listed::first(symbols, limit),
            })
        })
    }

    /// A shortest chain of references between two symbols, in either direction: a certain one if there is one.
    pub fn path(&self, from: &str, to: &str) -> Result<Answer> {
        self.about(from, DEFAULT_LIMIT, |snapshot, from| {
            self.with_one(snapshot, to, DEFAULT_LIMIT, |to| {
                for (may_guess, reversed) in [(false, false), (false, true), (true, false), (true, true)] {
                    let (start, end) = if reversed { (&to, &from) } else { (&from, &to) };
                    let steps = chain(snapshot, start, end, may_guess)?;
                    if !steps.is_empty() {
                        return Ok(Finding::Path { from, to, reversed, steps });
                    }
                }
                Ok(Finding::Path { from, to, reversed: false, steps: Vec::new() })
            })
        })
    }

    /// One symbol with its members, what it uses, and what uses it.
    pub fn explain(&self, name: &str, limit: usize) -> Result<Answer> {
        self.about(name, limit, |snapshot, symbol| {
            let (members, whole) = (snapshot.members(&symbol)?, whole(snapshot, &symbol)?);
            let outside = |direction| -> Result<_> {
                let reached =
                    walk(snapshot, &whole, direction, 1)?.into_iter().map(|dependent| dependent.neighbour);
                let is_member =
                    |other: &Neighbour| members.iter().any(|member| member.number == other.symbol.number);
                Ok(Listed::first(reached.filter(|other| !is_member(other)).collect(), limit))
            };
            let (uses, used_by) = (outside(Direction::Uses)?, outside(Direction::UsedBy)?);
            Ok(Finding::Explanation { symbol, members: Listed::first(members, limit), uses, used_by })
        })
    }

    /// What depends on a symbol, through up to `depth` links, with the records and sessions that touched that code.
    pub fn impact(&self, name: &str, depth: usize, limit: usize, history: &History) -> Result<Answer> {
        within("depth", depth, MOST_DEPTH)?;
        self.about(name, limit, |snapshot, symbol| {
            let mut whole = snapshot.members(&symbol)?;
            whole.insert(0, symbol.clone());
            let mut dependents = walk(snapshot, &whole, Direction::UsedBy, depth + 1)?;
            let goes_deeper = dependents.extract_if(.., |dependent| dependent.distance > depth).count() > 0;
            let near =
                dependents.iter().filter(|other| other.distance == 1).map(|other| &other.neighbour.symbol);
            let (records, sessions) = self.past(&whole, near, history)?;
            Ok(Finding::Impact {
                symbol,
                depth,
                goes_deeper,
                dependents: Listed::first(dependents, limit),
                records: Listed::first(records, limit),
                sessions: Listed::first(sessions, limit),
            })
        })
    }

    fn answer(&self, limit: usize, find: impl FnOnce(&Snapshot) -> Result<Finding>) -> Result<Answer> {
        within("limit", limit, MOST_LISTED)?;
        let snapshot = Snapshot::of(self.connection.as_ref(), &self.root)?.ok_or(GraphError::NotBuilt)?;
        Ok(Answer {
            finding: find(&snapshot)?,
            built_at: snapshot.built_at,
            changed_files: self.changed_files(&snapshot)?,
        })
    }

    fn about(
        &self,
        name: &str,
        limit: usize,
        find: impl FnOnce(&Snapshot, Symbol) -> Result<Finding>,
    ) -> Result<Answer> {
        self.answer(limit, |snapshot| self.with_one(snapshot, name, limit, |symbol| find(snapshot, symbol)))
    }

    /// Calls `find` if the name means one symbol. It never picks among several.
    fn with_one(
        &self,
        snapshot: &Snapshot,
        name: &str,
        limit: usize,
        find: impl FnOnce(Symbol) -> Result<Finding>,
    ) -> Result<Finding> {
        match <[Symbol; 1]>::try_from(self.named(snapshot, name)?) {
            Ok([symbol]) => find(symbol),
            Err(none) if none.is_empty() => Ok(Finding::Unknown {
                name: name.into(),
                similar: Listed::first(snapshot.similar(name)?, limit),
            }),
            Err(several) => {
                Ok(Finding::Ambiguous { name: name.into(), candidates: Listed::first(several, limit) })
            }
        }
    }
}

fn within(what: &'static str, value: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&value) { Ok(()) } else { Err(GraphError::OutOfRange(what, most)) }
}

/// A file stands for all that it defines.
fn whole(snapshot: &Snapshot, symbol: &Symbol) -> Result<Vec<Symbol>> {
    let members = if symbol.is_file() { snapshot.members(symbol)? } else { Vec::new() };
    Ok([symbol.clone()].into_iter().chain(members).collect())
}

/// What lies within `depth` links: first all that is certain, and then the rest, each the nearest first.
fn walk(
    snapshot: &Snapshot,
    starts: &[Symbol],
    direction: Direction,
    depth: usize,
) -> Result<Vec<Dependent>> {
    let mut found = spread(snapshot, starts, direction, depth, false)?;
    // One that is certain only at the very edge must not hide a nearer guess.
    let certain: HashSet<i64> =
        found.iter().filter(|one| depth == 1 || one.dependent.distance < depth).map(number).collect();
    found.retain(|one| certain.contains(&number(one)));
    found.extend(
        spread(snapshot, starts, direction, depth, true)?
            .into_iter()
            .filter(|one| !certain.contains(&number(one))),
    );
    let mark = |Reached { mut dependent, .. }| {
        dependent.neighbour.certain = certain.contains(&dependent.neighbour.symbol.number);
        dependent
    };
    Ok(found.into_iter().map(mark).collect())
}

fn number(reached: &Reached) -> i64 {
    reached.dependent.neighbour.symbol.number
}

fn spread(
    snapshot: &Snapshot,
    starts: &[Symbol],
    direction: Direction,
    depth: usize,
    may_guess: bool,
) -> Result<Vec<Reached>> {
    let mut seen: HashSet<i64> = starts.iter().map(|symbol| symbol.number).collect();
    let (mut reached, mut edge, mut distance) = (Vec::new(), starts.to_vec(), 0);
    while distance < depth && !edge.is_empty() {
        distance += 1;
        for from in std::mem::take(&mut edge) {
            for neighbour in snapshot.neighbours(&from, direction)? {
                if (neighbour.certain || may_guess) && seen.insert(neighbour.symbol.number) {
                    edge.push(neighbour.symbol.clone());
                    let dependent = Dependent { neighbour, distance, through: from.name.clone() };
                    reached.push(Reached { dependent, from: from.number });
                }
            }
        }
    }
    Ok(reached)
}

fn chain(snapshot: &Snapshot, start: &Symbol, end: &Symbol, may_guess: bool) -> Result<Vec<Neighbour>> {
    let reached = spread(snapshot, &whole(snapshot, start)?, Direction::Uses, usize::MAX, may_guess)?;
    let ends: HashSet<i64> = whole(snapshot, end)?.iter().map(|symbol| symbol.number).collect();
    let by_number: HashMap<i64, &Reached> = reached.iter().map(|one| (number(one), one)).collect();
    let last = reached.iter().find(|one| ends.contains(&number(one)));
    let backwards = std::iter::successors(last, |one| by_number.get(&one.from).copied());
    let mut steps: Vec<Neighbour> = backwards.map(|one| one.dependent.neighbour.clone()).collect();
    steps.reverse();
    Ok(steps)
}

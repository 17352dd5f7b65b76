//! The answers as text, for people and for agents.

use std::fmt::{Display, Formatter, Result};

use jiff::Timestamp;
use terret_text::fence::one_line;

use crate::answer::{
    Answer, Built, Dependent, Finding, Listed, Neighbour, RelatedRecord, RelatedSession, Status, Symbol,
};

const PROBLEMS_SHOWN: usize = 10;

fn day(time: Option<Timestamp>) -> String {
    time.map_or_else(|| "undated".into(), |time| time.strftime("%Y-%m-%d").to_string())
}

fn list<T: Display>(f: &mut Formatter, heading: &str, list: &Listed<T>) -> Result {
    if list.total > 0 {
        writeln!(f, "{heading} ({}):", list.total)?;
    }
    list.items.iter().try_for_each(|item| writeln!(f, "  {item}"))?;
    match list.total - list.items.len() {
        0 => Ok(()),
        more => writeln!(f, "  and {more} more"),
    }
}

fn staleness(f: &mut Formatter, changed_files: usize) -> Result {
    match changed_files {
        0 => Ok(()),
        count => writeln!(f, "Files changed since the build: {count}. `terret graph build` reads them."),
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}  {}", one_line(&self.id), self.kind)
    }
}

impl Display for Neighbour {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}{}", self.symbol, if self.certain { "" } else { "  (possibly)" })
    }
}

impl Display for Dependent {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(
            f,
            "{}  uses {} on line {}",
            self.neighbour,
            one_line(&self.through),
            self.neighbour.reference_line
        )
    }
}

impl Display for RelatedRecord {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Self { id, kind, status, at, statement, why } = self;
        write!(f, "{id}  {kind}, {status}, {}  {}\n    {}", day(*at), one_line(why), one_line(statement))
    }
}

impl Display for RelatedSession {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Self { session_ref, harness, title, turn, at, path } = self;
        write!(
            f,
            "{session_ref}  {harness}, {}  turn {turn} changed {}\n    {}",
            day(*at),
            one_line(path),
            one_line(title)
        )
    }
}

impl Display for Answer {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.finding {
            Finding::Matches { name, symbols, .. } if symbols.total == 0 => {
                writeln!(f, "No symbol's name holds `{}`.", one_line(name))?;
            }
            Finding::Matches { name, ambiguous, symbols } => {
                if *ambiguous {
                    writeln!(f, "`{}` is ambiguous: several symbols have that name.", one_line(name))?;
                }
                list(f, "Symbols", symbols)?;
            }
            Finding::Ambiguous { name, candidates } => {
                list(f, &format!("`{}` is ambiguous. Name one of these", one_line(name)), candidates)?;
            }
            Finding::Unknown { name, similar } => {
                writeln!(f, "The graph has no symbol `{}`.", one_line(name))?;
                list(f, "Similar", similar)?;
            }
            Finding::Path { from, to, steps, .. } if steps.is_empty() => {
                writeln!(f, "No chain of references links {} and {}.", one_line(&from.id), one_line(&to.id))?;
            }
            Finding::Path { from, to, reversed, steps } => {
                writeln!(f, "{}", if *reversed { to } else { from })?;
                steps
                    .iter()
                    .try_for_each(|step| writeln!(f, "  on line {} uses {step}", step.reference_line))?;
            }
            Finding::Explanation { symbol, members, uses, used_by } => {
                writeln!(f, "{symbol}, to line {}", symbol.end_line)?;
                list(f, "Members", members)?;
                list(f, "Uses", uses)?;
                list(f, "Used by", used_by)?;
                if used_by.total == 0 {
                    writeln!(f, "No use of it was found.")?;
                }
            }
            Finding::Impact { symbol, depth, goes_deeper, dependents, records, sessions } => {
                writeln!(f, "{symbol}")?;
                list(f, "Dependents", dependents)?;
                if dependents.total == 0 {
                    writeln!(f, "Nothing was found to depend on it.")?;
                } else if *goes_deeper {
                    writeln!(f, "More lies beyond depth {depth}.")?;
                }
                list(f, "Records", records)?;
                list(f, "Sessions", sessions)?;
            }
        }
        staleness(f, self.changed_files)
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let folder = one_line(&self.folder);
        if !self.built {
            return writeln!(f, "{folder} has no code graph. `terret graph build` makes one.");
        }
        writeln!(f, "The graph of {folder}, built {}", day(self.built_at))?;
        writeln!(f, "  files {}, symbols {}, links {}", self.files, self.symbols, self.links)?;
        let languages: Vec<String> =
            self.languages.iter().map(|(name, files)| format!("{name} {files}")).collect();
        match languages.is_empty() {
            true => writeln!(f, "  no Rust, TypeScript, JavaScript, Python or Go was found")?,
            false => writeln!(f, "  {}", languages.join(", "))?,
        }
        let problems =
            self.problems.iter().map(|problem| one_line(&format!("{}  {}", problem.path, problem.reason)));
        list(f, "Not read whole", &Listed::first(problems.collect(), PROBLEMS_SHOWN))?;
        staleness(f, self.changed_files)
    }
}

impl Display for Built {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "{}Files parsed now: {}. Dropped: {}.", self.status, self.parsed, self.removed)
    }
}

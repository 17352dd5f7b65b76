//! The text form of an answer. Recalled text is always indented, so it cannot pose as an item's header.

use std::fmt::{Display, Formatter, Result};

use jiff::Timestamp;
use terret_model::Status;
use terret_text::fence;

use crate::{Context, Evidence, Inspection, RecordCard, SourceCard, TurnCard};

impl Display for Context {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let others = if self.coverage.across_projects { " (and all others)" } else { "" };
        writeln!(
            f,
            "{}\n{}\nBase: {} · Project: {}{others}",
            fence::OPEN,
            self.notice,
            self.base,
            self.project.label
        )?;
        self.records.iter().try_for_each(|record| record.fmt(f))?;
        self.turns.iter().try_for_each(|turn| turn.fmt(f))?;
        if self.coverage.omitted > 0 {
            writeln!(f, "\n{} more did not fit in {} tokens.", self.coverage.omitted, self.coverage.budget)?;
        } else if self.records.is_empty() && self.turns.is_empty() {
            writeln!(f, "\nNothing matches. That does not prove that it never came up: try other words.")?;
        }
        if self.coverage.index_behind {
            writeln!(f, "History is still being indexed, so this may be incomplete.")?;
        }
        f.write_str(fence::CLOSE)
    }
}

impl Display for Inspection {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(
            f,
            "{}\n{}\nBase: {} · Project: {}",
            fence::OPEN,
            self.notice,
            self.base,
            self.project.label
        )?;
        self.evidence.iter().try_for_each(|evidence| evidence.fmt(f))?;
        if !self.unknown.is_empty() {
            writeln!(f, "\nNot found in this project: {}", self.unknown.join(", "))?;
        }
        if self.omitted > 0 {
            writeln!(f, "\n{} more did not fit: ask for fewer at once.", self.omitted)?;
        }
        f.write_str(fence::CLOSE)
    }
}

impl Display for Evidence {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.record.iter().try_for_each(|record| record.fmt(f))?;
        self.turns.iter().try_for_each(|turn| turn.fmt(f))
    }
}

impl Display for RecordCard {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let status = match self.status {
            Status::Contextual => "unreviewed",
            Status::Stale => "stale: its source has changed",
            other => other.as_str(),
        };
        header(
            f,
            &self.reference,
            self.harness.as_deref().unwrap_or("typed by the user"),
            self.at,
            self.project.as_deref(),
        )?;
        writeln!(f, " · {status} · {} ({})", self.confidence, self.attribution)?;
        field(f, self.kind.as_str(), &self.statement)?;
        field(f, "context", self.work_context.as_deref().unwrap_or_default())?;
        let source = |source: &SourceCard| match source {
            SourceCard::Turn { reference, role } => format!("{reference} ({role})"),
            SourceCard::File { file } => file.clone(),
        };
        field(f, "sources", &self.sources.iter().map(source).collect::<Vec<_>>().join(", "))
    }
}

impl Display for TurnCard {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        header(f, &self.reference, &self.harness, self.at, self.project.as_deref())?;
        writeln!(f, "{}", if self.complete { "" } else { " · unfinished" })?;
        field(f, "user", &self.user)?;
        field(f, "assistant", &self.assistant)?;
        field(f, "note", self.note.as_deref().unwrap_or_default())
    }
}

fn header(
    f: &mut Formatter<'_>,
    reference: &str,
    origin: &str,
    at: Option<Timestamp>,
    project: Option<&str>,
) -> Result {
    let date = at.map_or_else(|| "undated".to_owned(), |at| at.strftime("%Y-%m-%d").to_string());
    write!(f, "\n[{reference}] {origin} · {date}")?;
    project.map_or(Ok(()), |project| write!(f, " · in {project}"))
}

fn field(f: &mut Formatter<'_>, name: &str, text: &str) -> Result {
    if text.is_empty() { Ok(()) } else { writeln!(f, "  {name}: {}", text.replace('\n', "\n    ")) }
}

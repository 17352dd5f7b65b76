//! The text form of an answer. Recalled text is always indented, so it cannot pose as an item's header.

use std::fmt::{Display, Formatter, Result};

use jiff::Timestamp;
use terret_model::Status;
use terret_text::fence;

use crate::{
    BackgroundCard, Choice, Context, Coverage, Evidence, Inspection, RecordCard, SourceCard, TurnCard,
};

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
        self.background.iter().try_for_each(|card| card.fmt(f))?;
        if !self.files.is_empty() {
            writeln!(f, "\nFiles: {}", self.files.join(", "))?;
        }
        write!(f, "\n{}{}", self.coverage, fence::CLOSE)
    }
}

impl Display for Coverage {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { searched, cut, budget, .. } = self;
        self.note.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        let plural = if searched.records == 1 { "" } else { "s" };
        writeln!(
            f,
            "Searched {} record{plural}{}.",
            searched.records,
            if searched.history { " and history" } else { "" }
        )?;
        self.replica.iter().try_for_each(|replica| writeln!(f, "{replica}"))?;
        if searched.model_failed {
            writeln!(f, "The model in recall.model cannot be loaded, so only words were compared.")?;
        }
        let areas =
            self.areas.iter().map(|(area, count)| format!("{area} {} of {}", count.shown, count.matched));
        sentence(f, "Records shown by area", areas)?;
        let over_budget = format!("over the budget of {budget} tokens");
        let causes = [
            (cut.budget, &*over_budget),
            (cut.limit, "over the limit of cards"),
            (cut.weak, "weak"),
            (cut.filters, "filtered"),
        ];
        sentence(
            f,
            "Left out",
            causes.iter().filter(|(count, _)| *count > 0).map(|(count, cause)| format!("{count} {cause}")),
        )?;
        self.cursor
            .iter()
            .try_for_each(|cursor| writeln!(f, "For more, repeat the request with the cursor {cursor}"))?;
        if self.reranked {
            writeln!(f, "A model ordered the records.")?;
        }
        if self.index_behind {
            writeln!(f, "History is still being indexed, so this may be incomplete.")?;
        }
        Ok(())
    }
}

fn sentence(f: &mut Formatter<'_>, lead: &str, parts: impl Iterator<Item = String>) -> Result {
    let parts: Vec<String> = parts.collect();
    if parts.is_empty() { Ok(()) } else { writeln!(f, "{lead}: {}.", parts.join(", ")) }
}

impl Display for Choice {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let score = self.score.map(|score| format!(" · score {score}")).unwrap_or_default();
        let tokens = self.tokens.map(|tokens| format!(" · {tokens} tokens")).unwrap_or_default();
        field(f, "why", &format!("{}{score}{tokens}", self.why))
    }
}

impl Display for BackgroundCard {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "\n[{}]", self.reference.as_deref().unwrap_or("background"))?;
        field(f, self.kind, &self.statement)?;
        self.choice.fmt(f)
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
        let origin = match (self.harness.as_deref(), &self.author) {
            (Some(harness), Some(author)) => format!("teammate {author}, in {harness}"),
            (None, Some(author)) => format!("teammate {author}"),
            (Some(harness), None) => harness.to_owned(),
            (None, None) => if self.is_typed { "typed by the user" } else { "no harness named" }.to_owned(),
        };
        header(f, &self.reference, &origin, self.at, self.project.as_deref())?;
        writeln!(f, " · {status} · {} ({})", self.confidence, self.attribution)?;
        field(f, self.kind.as_str(), &self.statement)?;
        field(f, "title", self.title.as_deref().unwrap_or_default())?;
        if let Some((area, origin)) = self.area.zip(self.origin) {
            field(f, "area", &format!("{area} · origin: {origin}"))?;
        }
        field(f, "entities", &self.entities.join(", "))?;
        field(f, "context", self.work_context.as_deref().unwrap_or_default())?;
        let source = |source: &SourceCard| match source {
            SourceCard::Turn { reference, role } => format!("{reference} ({role})"),
            SourceCard::File { file } => file.clone(),
        };
        let more = (self.more_sources > 0).then(|| format!("and {} more", self.more_sources));
        field(f, "sources", &self.sources.iter().map(source).chain(more).collect::<Vec<_>>().join(", "))?;
        // A hook's text is short, and its reader can inspect a record before changing it.
        if self.area.is_some() || !self.choice.why.is_empty() {
            field(f, "versionId", &self.version_id)?;
        }
        field(f, "superseded by", self.superseded_by.as_deref().unwrap_or_default())?;
        for (relation, others) in [("supersedes", &self.supersedes), ("disputed by", &self.disputes)] {
            others.iter().try_for_each(|other| field(f, relation, other.to_string().trim()))?;
        }
        if let Some(independent) = self.independent_sources {
            field(f, "copies", &format!("{} · independent sources: {independent}", self.copies))?;
        }
        self.choice.fmt(f)
    }
}

impl Display for TurnCard {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        header(f, &self.reference, &self.harness, self.at, self.project.as_deref())?;
        writeln!(f, "{}", if self.complete { "" } else { " · unfinished" })?;
        field(f, "user", &self.user)?;
        field(f, "assistant", &self.assistant)?;
        field(f, "note", self.note.as_deref().unwrap_or_default())?;
        self.choice.fmt(f)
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

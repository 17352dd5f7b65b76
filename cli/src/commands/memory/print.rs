use std::io;

use terret_model::{Record, Revision, Source};

use super::Desk;
use crate::error::Result;
use crate::output::{DIM, Line, NAME, Out};

fn source(source: &Source) -> String {
    match source {
        Source::Turn(turn) => {
            format!("{} {} turn {} ({})", turn.harness, turn.session_ref, turn.turn, turn.role)
        }
        Source::File(file) => file.path.clone(),
        Source::Document(document) => document.to_string(),
    }
}

fn links(record: &Record) -> impl Iterator<Item = (&'static str, &String)> {
    let replaced = record.supersedes.iter().map(|id| ("supersedes", id));
    let successor = record.superseded_by.iter().map(|id| ("superseded by", id));
    replaced.chain(successor).chain(record.disputes.iter().map(|id| ("disputes", id)))
}

pub(super) fn record(out: &Out, record: &Record) -> io::Result<()> {
    let project = record.project_label.as_deref().unwrap_or("no project");
    let pinned = if record.pinned { ", pinned" } else { "" };
    let author = record.author.as_ref().map(|author| format!("  by {author}")).unwrap_or_default();
    let facts = format!(
        "  {}  {}  {}{pinned}  {project}{author}",
        out.time(record.occurred_at),
        record.kind,
        record.status
    );
    out.line(Line::of(NAME, &record.id).styled(DIM, facts))?;
    out.indented("  ", &record.statement)?;
    record.sources.iter().try_for_each(|own| out.line(Line::of(DIM, format!("  from {}", source(own)))))?;
    links(record).try_for_each(|(link, id)| out.line(Line::of(DIM, format!("  {link} {id}"))))
}

fn revision(out: &Out, version: &Record) -> io::Result<()> {
    let Some(Revision { action, by, reason }) = &version.revision else { return Ok(()) };
    let reason = reason.as_ref().map(|reason| format!(": {}", reason.replace('\n', " "))).unwrap_or_default();
    out.line(Line::of(DIM, format!("  {action} by {by}, {}{reason}", out.time(Some(version.stored_at)))))
}

pub(super) fn earlier_version(out: &Out, version: &Record) -> io::Result<()> {
    out.line(Line::of(
        DIM,
        format!("before, from {}, {}:", out.time(Some(version.stored_at)), version.status),
    ))?;
    out.indented("  ", &version.statement)?;
    revision(out, version)
}

impl Desk<'_> {
    /// Prints a record with what has changed under it, and among those that it is linked to, the newer first.
    pub(super) fn print_in_full(&self, own: &Record) -> Result {
        let (out, freshness, mut all) = (&self.app.out, self.freshness()?, vec![own.clone()]);
        for (_, id) in links(own) {
            if let Some(other) = self.memory.record(id)?.filter(|_| all.iter().all(|known| known.id != *id)) {
                all.push(freshness.as_it_stands(other)?);
            }
        }
        all.sort_by_key(|record| std::cmp::Reverse(record.occurred_at.unwrap_or(record.stored_at)));
        for shown in &all {
            if shown.id != own.id {
                let heading =
                    format!("linked: {}  {}  {}", shown.id, out.time(shown.occurred_at), shown.status);
                out.line(Line::of(DIM, heading))?;
                out.indented("  | ", &shown.statement)?;
                continue;
            }
            record(out, own)?;
            out.line(Line::of(
                DIM,
                format!(
                    "  attribution {}, confidence {}, origin {}",
                    own.attribution, own.confidence, own.origin
                ),
            ))?;
            revision(out, own)?;
            for changed in freshness.changed(own)? {
                out.line(format!("  changed since: {}", source(changed)))?;
            }
        }
        Ok(())
    }
}

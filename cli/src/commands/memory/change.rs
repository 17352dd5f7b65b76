//! The commands that add a record or change one.

use std::path::PathBuf;

use serde_json::json;
use terret_memory::{Author, Note};
use terret_model::{Action, Area, Attribution, Change, Edit, Kind, Origin, Record, Source, Status};

use super::{Desk, Scope, print, word_parser};
use crate::commands::hub::note_waiting;
use crate::error::{CliError, Result};
use crate::output::{BOLD, Line, count, notice};

#[derive(clap::Args)]
pub(crate) struct AddArgs {
    /// One statement that stands on its own, of up to 1,000 characters
    #[arg(allow_hyphen_values = true)]
    statement: String,
    /// What sort of statement it is
    #[arg(long, ignore_case = true, value_parser = word_parser(Kind::ALL))]
    kind: Kind,
    /// Files of the project that support it
    #[arg(long = "source", value_name = "FILE", num_args = 1..)]
    sources: Vec<PathBuf>,
    /// The record that it replaces
    #[arg(long, value_name = "ID")]
    supersedes: Option<String>,
    /// A record that cannot hold together with it
    #[arg(long, value_name = "ID")]
    disputes: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct Verdict {
    /// The record's id, or the start of that
    id: String,
    /// Why; it is kept with the new version
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("field").required(true).multiple(true))]
pub(crate) struct EditArgs {
    #[command(flatten)]
    verdict: Verdict,
    /// The new statement
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "field")]
    statement: Option<String>,
    /// What sort of statement it is
    #[arg(long, ignore_case = true, value_parser = word_parser(Kind::ALL), group = "field")]
    kind: Option<Kind>,
    /// Whose word or deed it is
    #[arg(long, ignore_case = true, value_parser = word_parser(Attribution::ALL), group = "field")]
    attribution: Option<Attribution>,
    /// The sort of work
    #[arg(long, ignore_case = true, value_parser = word_parser(Area::ALL), group = "field")]
    area: Option<Area>,
    /// When it happened: a day such as 2026-11-02, or an RFC 3339 time
    #[arg(long, group = "field")]
    date: Option<String>,
    /// The record that it replaces
    #[arg(long, value_name = "ID", group = "field")]
    supersedes: Option<String>,
}

pub(super) fn warn_if_masked(typed: &str) {
    if terret_redact::mask(typed) != typed {
        notice("warning", "the statement held what looks like a secret, which was masked");
    }
}

impl Desk<'_> {
    pub(super) fn add(&mut self, args: &AddArgs) -> Result {
        let app = self.app;
        let note = Note {
            statement: &args.statement,
            kind: args.kind,
            author: app
                .surrounding_harness()
                .map_or(Author::User, |harness| Author::Agent(Some(harness.id()))),
            project: &self.own_project()?,
            checkout: Some(self.place.checkout()),
            files: self.absolute(&args.sources),
            turns: Vec::new(),
            supersedes: self.id_of(args.supersedes.as_deref())?,
            disputes: self.id_of(args.disputes.as_deref())?,
            request_id: None,
        };
        let record = note_waiting(self.memory.add(note, &app.host)?);
        warn_if_masked(&args.statement);
        if record.status == Status::Candidate {
            let why = match record.lacks_source() {
                true => format!("an agent's {} needs a --source", record.kind),
                false => "the user has thrown out the same statement".to_owned(),
            };
            notice("warning", &format!("{why}, so this is not recalled until the user approves it"));
        }
        Ok(app.out.report(&record, || print::record(&app.out, &record))?)
    }

    /// Carries out what only the user may do to a record, and prints the record.
    pub(super) fn judge(
        &mut self,
        verdict: &Verdict,
        verb: &str,
        action: impl FnOnce(&Self, &Record) -> Result<Action>,
    ) -> Result {
        self.app.require_user(&format!("{verb} a record"))?;
        let (record, out) = (self.find(&verdict.id)?, &self.app.out);
        let record = self.apply(&record, action(self, &record)?, verdict.reason.clone())?;
        if record.status == Status::Stale && verb == "refresh" {
            notice("note", "it stays stale until you approve it");
        }
        Ok(out.report(&record, || print::record(out, &record))?)
    }

    /// The user's verdict counts for the version that they saw.
    pub(super) fn apply(&mut self, seen: &Record, action: Action, reason: Option<String>) -> Result<Record> {
        let mut change = Change::new(&seen.id, action, Origin::User);
        (change.reason, change.version_id) = (reason, Some(seen.version_id.clone()));
        let record = note_waiting(self.memory.change(change, &self.app.host)?);
        Ok(self.freshness()?.as_it_stands(record)?)
    }

    pub(super) fn approval(&self, record: &Record) -> Result<Action> {
        Ok(Action::Approve(Some(self.current_sources(record)?)))
    }

    pub(super) fn current_sources(&self, record: &Record) -> Result<Vec<Source>> {
        let sources = self.freshness()?.current_sources(record)?;
        let gone = record.sources.len() - sources.len();
        if gone > 0 {
            notice(
                "note",
                &format!(
                    "{} had gone, and only the earlier versions name what it was",
                    count(gone, "source")
                ),
            );
        }
        Ok(sources)
    }

    pub(super) fn edit(&mut self, args: &EditArgs) -> Result {
        let date = args.date.as_ref().map(|date| terret_memory::past_time(date, &self.app.host));
        let edit = Edit {
            statement: args.statement.clone(),
            attribution: args.attribution,
            occurred_at: date.transpose().map_err(|why| CliError::usage(format!("--date {why}")))?,
            kind: args.kind,
            area: args.area,
            supersedes: self.id_of(args.supersedes.as_deref())?,
        };
        self.judge(&args.verdict, "edit", |_, _| Ok(Action::Edit(edit)))?;
        args.statement.iter().for_each(|typed| warn_if_masked(typed));
        Ok(())
    }

    pub(super) fn sweep(&mut self, scope: &Scope) -> Result {
        let (now, out, records) = (self.app.host.now(), &self.app.out, self.stored(scope)?);
        let freshness = terret_memory::Freshness::new(&self.history, &self.place)?;
        let by = if self.app.surrounding_harness().is_some() { Origin::Agent } else { Origin::User };
        let (mut checked, mut stale, mut recheck) = (0, Vec::new(), Vec::new());
        for record in
            records.into_iter().filter(|record| record.status.is_recalled() && record.author.is_none())
        {
            checked += 1;
            if freshness.as_it_stands(record.clone())?.status != record.status {
                stale.push(
                    self.memory
                        .change(Change::new(&record.id, Action::MarkStale, by), &self.app.host)?
                        .record,
                );
            } else if record.needs_recheck(now) {
                recheck.push(record);
            }
        }
        Ok(out.report(&json!({ "checked": checked, "stale": stale, "recheck": recheck }), || {
            let lists = [
                ("Now stale, since a source has changed:", &stale),
                ("Unchanged, but old enough for a re-check:", &recheck),
            ];
            for (heading, records) in lists.into_iter().filter(|(_, records)| !records.is_empty()) {
                out.line(Line::of(BOLD, heading))?;
                records.iter().try_for_each(|record| print::record(out, record))?;
            }
            let next = if stale.is_empty() && recheck.is_empty() {
                ""
            } else {
                " `terret memory review` goes through these."
            };
            out.line(format!("Checked {}.{next}", count(checked, "record")))
        })?)
    }
}

use serde_json::json;
use terret_memory::group_copies;

use super::{Desk, print};
use crate::commands::erase;
use crate::error::{CliError, Result};
use crate::output::{count, notice};
use crate::prompt::Prompter;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The record's id, or the start of that
    id: String,
    /// Erase without asking
    #[arg(long)]
    approved: bool,
    /// Only show what would go
    #[arg(long, conflicts_with = "approved")]
    dry_run: bool,
}

impl Desk<'_> {
    pub(super) fn purge(&self, args: &Args) -> Result {
        let (record, out) = (self.find(&args.id)?, &self.app.out);
        self.memory.hub().require_own(&record.id)?;
        let versions = self.memory.earlier_versions(&record.id)?.len() + 1;
        let copies = self.copies_of(&record)?;
        let report = |is_erased| json!({ "id": record.id, "erased": is_erased, "versions": versions, "copies": copies });
        let toll =
            format!("the record, in {}, for good. {}", count(versions, "version"), erase::OUT_OF_REACH);
        if let Some(turn) = record.turn_sources().next() {
            let forget = format!("terret history forget {}{}", turn.session_ref, self.app.base_flag());
            notice("note", &format!("what was said stays in history; `{forget}` erases that session"));
        }
        if !copies.is_empty() {
            notice("note", &format!("other records say the same, and stay: {}", copies.join(", ")));
        }
        if !args.approved {
            out.report(&report(false), || {
                print::record(out, &record)?;
                out.line(format!("Purging erases {toll}"))
            })?;
        }
        if args.dry_run {
            return Ok(());
        }
        self.app.require_user("purge a record")?;
        let unasked =
            || CliError::usage("a purge needs a yes, and nothing was erased").hint("add --approved");
        if !args.approved && !Prompter::new(out).ok_or_else(unasked)?.confirm("Purge it?", false)? {
            return Ok(out.line("Nothing was erased.")?);
        }
        erase::erase_record(self.app, &self.history, &record.id)?;
        Ok(out.report(&report(true), || out.line(format!("Erased {toll}")))?)
    }

    fn copies_of(&self, record: &terret_model::Record) -> Result<Vec<String>> {
        let all = self.memory.list(record.project.as_deref())?;
        let own =
            group_copies(&all).into_iter().find(|group| group.iter().any(|&at| all[at].id == record.id));
        Ok(own.into_iter().flatten().map(|at| all[at].id.clone()).filter(|id| *id != record.id).collect())
    }
}

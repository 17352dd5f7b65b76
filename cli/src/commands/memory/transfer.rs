//! `memory export` and `memory import`.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::json;
use terret_model::hub::ImportResult;
use terret_model::{Exported, ProjectRef};

use super::{Desk, Scope};
use crate::error::{CliError, Result};
use crate::output::{count, notice};

const FILE_BYTES: usize = 512 << 20;
const WARNINGS: usize = 20;

#[derive(clap::Args)]
pub(crate) struct ImportArgs {
    /// What `memory export` printed, or - for stdin
    file: PathBuf,
    /// It is your own backup: keep every status, approval included
    #[arg(long)]
    restore: bool,
    /// Put every record into this folder's project
    #[arg(long)]
    here: bool,
}

impl Desk<'_> {
    fn projects(&self) -> Result<Vec<ProjectRef>> {
        Ok(self.history.projects()?.into_iter().map(|listed| listed.project.reference).collect())
    }

    pub(super) fn export(&self, scope: &Scope) -> Result {
        let origins: HashMap<_, _> =
            self.projects()?.into_iter().map(|project| (project.id, project.origin_hash)).collect();
        for record in self
            .stored(scope)?
            .into_iter()
            .rev()
            .filter(|record| record.author.is_none())
            .take_while(|_| !self.app.out.is_closed())
        {
            let origin = record.project.as_ref().and_then(|id| origins.get(id)?.clone());
            self.app.out.json_line(&self.memory.export(record, origin)?)?;
        }
        Ok(())
    }

    pub(super) fn import(&mut self, args: &ImportArgs) -> Result {
        let app = self.app;
        args.restore.then(|| app.require_user("restore records with their approval")).transpose()?;
        let bytes = self.read(&args.file)?;
        let here = args.here.then(|| self.own_project()).transpose()?.map(|project| project.reference);
        let (mut lines, mut records, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for (number, line) in (1_usize..)
            .zip(bytes.split(|byte| *byte == b'\n'))
            .filter(|(_, line)| !line.trim_ascii().is_empty())
        {
            // The parser's own message would quote the line.
            match serde_json::from_slice::<Exported>(line) {
                Ok(exported) => {
                    lines.push(number);
                    records.push(exported);
                }
                Err(error) if error.is_data() => {
                    skipped.push((number, "it is not a record as `memory export` prints one".to_owned()))
                }
                Err(error) => {
                    skipped.push((number, format!("it is not JSON in UTF-8, from column {}", error.column())))
                }
            }
        }
        let homeless = self.place_in_projects(&mut records, here)?;
        let (mut imported, mut known) = (0_usize, 0_usize);
        for (number, outcome) in
            lines.into_iter().zip(self.memory.import(records, args.restore, &app.host)?)
        {
            match outcome {
                ImportResult::New => imported += 1,
                ImportResult::Known => known += 1,
                ImportResult::Invalid(invalid) => skipped.push((number, invalid.to_string())),
            }
        }
        skipped.sort();
        for (line, reason) in skipped.iter().take(WARNINGS) {
            notice("warning", &format!("{}, line {line}: {reason}", args.file.display()));
        }
        let problems: Vec<_> =
            skipped.iter().map(|(line, reason)| json!({ "line": line, "reason": reason })).collect();
        let report =
            json!({ "imported": imported, "known": known, "unknownProjects": homeless, "skipped": problems });
        app.out.report(&report, || {
            let next = if args.restore || imported == 0 {
                ""
            } else {
                " None is recalled until `terret memory review` approves it."
            };
            app.out.line(format!(
                "Imported {}, and left out {known} that this base has or has erased.{next}",
                count(imported, "record")
            ))
        })?;
        if !homeless.is_empty() {
            let labels = homeless.into_iter().collect::<Vec<_>>().join(", ");
            notice(
                "note",
                &format!(
                    "only --all-projects shows the records of projects that this base does not know: {labels}"
                ),
            );
            notice("hint", "import a project's export again in its folder, with --here");
        }
        match skipped.len() {
            0 => Ok(()),
            lines => Err(CliError::new(format!("{} could not be used", count(lines, "line")))
                .hint("the others were; mend those and import the file again")),
        }
    }

    /// Gives each record its project in this base, and returns the labels of those that have none. What an
    /// earlier import left in such a project moves along.
    fn place_in_projects(
        &mut self,
        records: &mut [Exported],
        here: Option<ProjectRef>,
    ) -> Result<BTreeSet<String>> {
        let (projects, mut homeless, mut adopted) = (self.projects()?, BTreeSet::new(), BTreeSet::new());
        for exported in records {
            let own = exported.record.project.clone();
            let by_id = projects.iter().find(|project| Some(&project.id) == own.as_ref());
            let by_origin = || {
                projects.iter().find(|project| {
                    project.origin_hash.is_some() && project.origin_hash == exported.origin_hash
                })
            };
            let Some(project) = here.as_ref().or(by_id).or_else(by_origin) else {
                homeless.extend(exported.record.project_label.clone());
                continue;
            };
            if let Some(own) = own.filter(|own| by_id.is_none() && adopted.insert(own.clone())) {
                self.memory.move_records(&own, project, &self.app.host)?;
            }
            for version in exported.versions_mut() {
                (version.project, version.project_label) =
                    (Some(project.id.clone()), Some(project.label.clone()));
            }
        }
        Ok(homeless)
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>> {
        let bytes = crate::input::read(&self.app.host, file, FILE_BYTES)?;
        if bytes.len() > FILE_BYTES {
            let error = CliError::new(format!("the export is larger than {} MiB", FILE_BYTES >> 20));
            return Err(error.hint("split it between two lines, and import each part"));
        }
        Ok(bytes)
    }
}

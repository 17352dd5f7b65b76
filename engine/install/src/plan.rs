//! Works out every file's new text in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use similar::TextDiff;
use terret_base::files::physical;
use terret_core::Edit;
use terret_core::edit::Change;

use crate::journal::{Claim, FileFacts, Journal};
use crate::{InstallError, Order, Result, Site, Wired, target};

#[derive(Clone, Copy)]
enum Goal<'a> {
    /// In place of this earlier version, if there was one.
    Install(Option<&'a Claim>),
    Uninstall,
}

/// What happens to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// It is made.
    Create,
    /// It is changed.
    Update,
    /// It is deleted.
    Remove,
}

/// One harness's change to one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileChange {
    /// The harness's id.
    pub harness: String,
    /// The file, as the harness names it.
    pub path: PathBuf,
    /// What happens to it.
    pub action: Action,
    /// terret's own lines, each after `+`, `-` or a space. No line of the user's is in it.
    pub diff: String,
}

/// What a run changes.
#[derive(Debug, Default)]
pub struct Plan {
    /// The changes, in order.
    pub changes: Vec<FileChange>,
    /// Files in which the user has edited terret's part, which is therefore left alone.
    pub kept: Vec<PathBuf>,
    pub(crate) files: BTreeMap<PathBuf, File>,
    pub(crate) lock_folders: BTreeSet<PathBuf>,
    pub(crate) journal_before: Journal,
    pub(crate) journal: Journal,
}

/// A file before and after. `None` is a file that does not exist.
#[derive(Debug)]
pub(crate) struct File {
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
    facts: FileFacts,
}

/// A config before and after a run.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Rewrite<'a> {
    /// Its text now, which is empty if there is no file.
    pub before: &'a str,
    /// The text that it would get.
    pub after: &'a str,
}

impl Plan {
    /// What happens to the file of this edit, if it changes.
    pub fn rewrite_of(&self, edit: &Edit) -> Option<Rewrite<'_>> {
        let file = self.files.get(&physical(&edit.path)).filter(|file| file.before != file.after)?;
        Some(Rewrite { before: file.before.as_deref().unwrap_or_default(), after: file.after.as_deref()? })
    }

    pub(crate) fn is_noop(&self) -> bool {
        self.changes.is_empty() && self.journal == self.journal_before
    }
}

pub(crate) fn make(order: &Order, journal: Journal) -> Result<Plan> {
    let mut plan = Plan { journal_before: journal.clone(), journal, ..Plan::default() };
    let sites: Vec<&Site> = order.wire.iter().chain(&order.unwire).map(|wired| &wired.site).collect();
    let is_replaced = |claim: &mut Claim| sites.iter().any(|site| site.is_same_place(&claim.site));
    let released: Vec<Claim> = plan.journal.claims.extract_if(.., is_replaced).collect();

    let wanted: Vec<Claim> = order.wire.iter().flat_map(claims).collect();
    for claim in &wanted {
        let has_the_name =
            |other: &&Claim| other.site.server == claim.site.server && other.site.base != claim.site.base;
        if let Some(other) = plan.journal.claims.iter().find(has_the_name) {
            return Err(InstallError::NameTaken {
                server: other.site.server.clone(),
                base: other.site.base.clone(),
            });
        }
        let overlaps = |other: &&Site| {
            let reaches = other.hooks.as_ref().zip(claim.site.hooks.as_ref());
            other.base != claim.site.base && reaches.is_some_and(|(other, own)| other.overlaps(own))
        };
        if let Some(other) = plan.journal.claims.iter().map(|other| &other.site).find(overlaps) {
            return Err(InstallError::Overlap { base: other.base.clone(), harness: other.harness.clone() });
        }
        // Harnesses that share an entry each retire only their own fields.
        let is_earlier = |old: &&Claim| old.is_same_part(claim) && old.site.is_same_place(&claim.site);
        plan.edit(claim, Goal::Install(released.iter().find(is_earlier)))?;
    }
    plan.journal.claims.extend(wanted);

    // Our parts can be recognised without the journal too. A file that never names the server has
    // none, and must not stop the run by being broken.
    let names_server = |claim: &Claim| {
        let name = match claim.edit.change {
            Change::Hooks(_) => &format!(" hook {} ", claim.site.harness),
            _ => &claim.site.server,
        };
        let text = target::read(&claim.file, &claim.edit.path);
        text.is_ok_and(|text| text.is_some_and(|text| text.contains(name)))
    };
    for claim in released.into_iter().chain(order.unwire.iter().flat_map(claims).filter(names_server)) {
        if !plan.journal.claims.iter().any(|other| other.is_same_part(&claim)) {
            match plan.edit(&claim, Goal::Uninstall) {
                Err(InstallError::Edit { .. }) if !names_server(&claim) => {}
                outcome => outcome?,
            }
        }
    }
    plan.update_journal();
    Ok(plan)
}

fn claims(wired: &Wired) -> impl Iterator<Item = Claim> {
    wired.edits.iter().map(|edit| Claim {
        site: wired.site.clone(),
        file: physical(&edit.path),
        edit: edit.clone(),
    })
}

impl Plan {
    fn edit(&mut self, claim: &Claim, goal: Goal) -> Result<()> {
        let (path, change) = (&claim.edit.path, &claim.edit.change);
        let refused = |cause| InstallError::Edit { path: path.clone(), cause };
        self.lock_folders.extend(claim.edit.lock_folder.clone());
        let old = self.file(claim)?.after.clone().unwrap_or_default();
        if change.is_edited_by_user(&old) && !self.kept.contains(path) {
            self.kept.push(path.clone());
        }
        let file = self.file(claim)?;
        let traces = &mut file.facts.traces;
        let new = match goal {
            Goal::Install(None) => change.apply(&old, traces),
            Goal::Install(Some(earlier)) => {
                change.retire(&earlier.edit.change, &old, traces).and_then(|text| change.apply(&text, traces))
            }
            Goal::Uninstall => change.remove(&old, traces),
        }
        .map_err(refused)?;
        if new == old {
            return Ok(());
        }

        target::check_replaceable(&claim.file, path)?;
        let earlier = if let Goal::Install(Some(earlier)) = goal { &earlier.edit.change } else { change };
        let diff =
            diff(&earlier.own_lines(&old).map_err(refused)?, &change.own_lines(&new).map_err(refused)?);
        let action = match &file.after {
            None => Action::Create,
            Some(_) if new.is_empty() && file.facts.created => Action::Remove,
            Some(_) => Action::Update,
        };
        file.after = (action != Action::Remove).then_some(new);
        self.changes.push(FileChange {
            harness: claim.site.harness.clone(),
            path: path.clone(),
            action,
            diff,
        });
        Ok(())
    }

    /// Two harnesses may link to one file, so files are known by their physical paths.
    fn file(&mut self, claim: &Claim) -> Result<&mut File> {
        use std::collections::btree_map::Entry::{Occupied, Vacant};
        let slot = match self.files.entry(claim.file.clone()) {
            Occupied(known) => return Ok(known.into_mut()),
            Vacant(slot) => slot,
        };
        let before = target::read(&claim.file, &claim.edit.path)?;
        let facts = match (&before, self.journal.files.get(&claim.file)) {
            (None, _) => FileFacts { created: true, ..FileFacts::default() },
            (Some(_), Some(known)) => known.clone(),
            (Some(text), None) => {
                let is_own_document =
                    matches!(claim.edit.change, Change::Document { .. } | Change::Script { .. })
                        && !text.is_empty();
                FileFacts { created: is_own_document, ..FileFacts::default() }
            }
        };
        Ok(slot.insert(File { after: before.clone(), before, facts }))
    }

    fn update_journal(&mut self) {
        for (path, file) in &self.files {
            self.journal.files.insert(path.clone(), file.facts.clone());
            if file.before.is_none() && file.after.is_some() {
                self.journal.folders.extend(missing_folders(path));
            }
        }
        let Journal { claims, files, folders } = &mut self.journal;
        claims.sort_by(|a, b| {
            (&a.site.base, &a.site.harness, &a.file).cmp(&(&b.site.base, &b.site.harness, &b.file))
        });
        files.retain(|path, _| claims.iter().any(|claim| claim.file == *path));
        folders.retain(|folder| claims.iter().any(|claim| claim.file.starts_with(folder)));
    }
}

/// The folders above a file that do not exist, innermost first.
pub(crate) fn missing_folders(file: &Path) -> Vec<PathBuf> {
    file.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Into::into).collect()
}

fn diff(old: &str, new: &str) -> String {
    let diff = TextDiff::from_lines(old, new);
    diff.iter_all_changes()
        .map(|line| format!("{}{}\n", line.tag(), line.value().trim_end_matches('\n')))
        .collect()
}

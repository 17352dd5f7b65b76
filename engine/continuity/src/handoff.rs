//! Starting another agent on a capsule, and taking one up.

use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use terret_base::Base;
use terret_base::files::{self, Staged};

use crate::{Capsule, Item, Result, Task, Tasks, Via};

const FOLDER: &str = "handoffs";
const FILE_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The first prompt goes into a command line, which other users can read, so it says nothing about the work.
const PROMPT: [&str; 2] = ["Carry on with task ", ", which terret has handed over. First read its handoff:"];

/// The task that a first prompt names.
pub(crate) fn task_in(prompt: &str) -> Option<&str> {
    let (id, rest) = prompt.trim_start().strip_prefix(PROMPT[0])?.split_at_checked(16)?;
    rest.starts_with(PROMPT[1]).then_some(id)
}

impl Tasks<'_> {
    /// Puts a task's capsule into an owner-only file. Returns a first prompt, which the file's path has to
    /// follow, and that file. The session that begins with this prompt joins the task.
    pub fn stage(&self, task: &Task, capsule: &Capsule) -> Result<(String, PathBuf)> {
        self.check_on_the_record(task)?;
        let transaction = self.connection.unchecked_transaction()?;
        task.store(&transaction, self.host.now())?;
        transaction.commit()?;

        let all = self.base.file(FOLDER)?;
        files::create_private_folder(&all)?;
        let now = UNIX_EPOCH + self.host.now().as_duration().unsigned_abs();
        for earlier in fs_err::read_dir(&all)?.flatten() {
            if earlier.metadata()?.modified()? + FILE_LIFETIME < now {
                fs_err::remove_dir_all(earlier.path())?;
            }
        }
        // A harness may have to be given the whole folder, so it holds no other task's file.
        let folder = all.join(&task.id);
        files::create_private_folder(&folder)?;
        let file = folder.join("handoff.md");
        Staged::new(&file, format!("{capsule}\n").as_bytes())?.commit()?;
        Ok((PROMPT.join(&task.id), file))
    }

    /// Adds a capsule's items to a task, all as candidates.
    pub fn take(&self, task: &Task, capsule: &Capsule) -> Result<Vec<Item>> {
        let origin = capsule.origin();
        self.check_on_the_record(&Task { current: origin.clone(), ..task.clone() })?;
        self.write(task, Via::Handoff, |writer| {
            writer.source.session = origin.or(writer.source.session.take());
            writer.source.also = capsule.other_sessions();
            capsule.drafts().iter().map(|draft| writer.add(draft)).collect()
        })
    }
}

pub(crate) fn remove_files(base: &Base) -> std::io::Result<()> {
    match fs_err::remove_dir_all(base.path().join(FOLDER)) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

//! Synthetic histories of Claude Code and Codex. A recipe always gives the same bytes.

mod author;
pub(super) mod dice;
mod generator;
mod project;
#[cfg(test)]
mod tests;
pub(super) mod vocabulary;

use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use fs_err::File;
use serde::{Deserialize, Serialize};

use super::transcript::Format;

/// Raise it when a recipe gives other bytes than before, so that kept histories are written again.
const REVISION: u32 = 1;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Recipe {
    pub(crate) shape: Shape,
    /// Of the history, or of its long line.
    pub(crate) bytes: u64,
    pub(crate) seed: u64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Shape {
    /// Half a year of sessions in thirty projects.
    Mixed,
    OneSession(Format),
    /// A short session with a huge tool result.
    LongOutput(Format),
    /// A short session with a huge log pasted into a prompt.
    LongPrompt(Format),
}

impl Recipe {
    fn name(&self) -> String {
        let shape = match self.shape {
            Shape::Mixed => "mixed".to_owned(),
            Shape::OneSession(format) => format!("one-session-{format:?}"),
            Shape::LongOutput(format) => format!("long-output-{format:?}"),
            Shape::LongPrompt(format) => format!("long-prompt-{format:?}"),
        };
        format!("{}-{}mb-seed{}", shape.to_lowercase(), self.bytes as f64 / 1e6, self.seed)
    }
}

/// What a history holds. Paths start at its home.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    revision: u32,
    pub(crate) bytes: u64,
    pub(crate) sessions: u64,
    pub(crate) turns: u64,
    pub(crate) tool_calls: u64,
    /// Of requests and reports.
    pub(crate) text_bytes: u64,
    pub(crate) longest_line: u64,
    largest_file: PathBuf,
    pub(crate) largest_bytes: u64,
    pub(crate) needles: Vec<Needle>,
    /// One for each turn that can be appended to the largest session.
    pub(crate) spare_turns: Vec<Needle>,
}

/// A phrase that is in one turn alone.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Needle {
    pub(crate) phrase: String,
    pub(crate) native_id: String,
    pub(crate) file: PathBuf,
    /// From 1. Interrupted turns count.
    pub(crate) turn: u64,
}

pub(crate) struct History {
    pub(crate) home: PathBuf,
    pub(crate) manifest: Manifest,
}

impl History {
    /// Finds the recipe's history in the work folder, or writes it there.
    pub(crate) fn get(recipe: Recipe, work: &Path) -> Result<Self> {
        let home = work.join(recipe.name());
        let manifest_file = home.join("manifest.json");
        let kept =
            fs_err::read(&manifest_file).ok().and_then(|json| serde_json::from_slice::<Manifest>(&json).ok());
        if let Some(manifest) = kept.filter(|manifest| manifest.revision == REVISION) {
            let history = Self { home, manifest };
            // A run may have been killed while it had turns appended.
            if fs_err::metadata(history.largest())?.len() > history.manifest.largest_bytes {
                drop(history.appender()?);
            }
            return Ok(history);
        }
        eprintln!("Writing {}", home.display());
        if home.exists() {
            fs_err::remove_dir_all(&home)?;
        }
        let manifest = Manifest { revision: REVISION, ..generator::write(recipe, &home)? };
        // Last, so that a history which was cut short is never reused.
        fs_err::write(manifest_file, serde_json::to_vec_pretty(&manifest)?)?;
        Ok(Self { home, manifest })
    }

    pub(crate) fn appender(&self) -> Result<Appender<'_>> {
        let file = File::options().append(true).open(self.largest())?;
        Ok(Appender { history: self, modified: file.metadata()?.modified()?, file, appended: 0 })
    }

    fn largest(&self) -> PathBuf {
        self.home.join(&self.manifest.largest_file)
    }
}

fn spare_turn_file(home: &Path, number: usize) -> PathBuf {
    home.join("spare-turns").join(format!("{number}.jsonl"))
}

/// Grows the largest session, and puts it back as it was when dropped.
pub(crate) struct Appender<'a> {
    history: &'a History,
    file: File,
    modified: SystemTime,
    appended: usize,
}

impl<'a> Appender<'a> {
    /// Appends the next spare turn, if there is one, and returns the needle in it.
    pub(crate) fn append_turn(&mut self) -> Result<Option<&'a Needle>> {
        let Some(needle) = self.history.manifest.spare_turns.get(self.appended) else { return Ok(None) };
        self.file.write_all(&fs_err::read(spare_turn_file(&self.history.home, self.appended))?)?;
        self.appended += 1;
        Ok(Some(needle))
    }
}

impl Drop for Appender<'_> {
    fn drop(&mut self) {
        let cut = self.file.set_len(self.history.manifest.largest_bytes);
        if let Err(error) = cut.and_then(|()| self.file.file().set_modified(self.modified)) {
            eprintln!("Cannot restore {}: {error}", self.file.path().display());
        }
    }
}

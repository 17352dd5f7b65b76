//! Changes to `terret.toml`.

use std::path::PathBuf;

use terret_core::own_toml;
use toml_edit::{DocumentMut, Value};

use crate::files::{self, Staged};
use crate::settings::{parse, read, unusable};
use crate::{Base, Error, Lock, Result, TaskBudget};

/// A new value for one setting.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Setting {
    /// `name`
    Name(String),
    /// `history.exclude`
    ExcludedFolders(Vec<PathBuf>),
    /// `history.refresh_minutes`
    RefreshMinutes(Option<u32>),
    /// `recall.across_projects`
    RecallAcrossProjects(bool),
    /// `recall.on_prompt`
    RecallOnPrompt(bool),
    /// `recall.model`, which is empty for none
    RecallModel(String),
    /// `documents.folder`, which is empty for none
    DocumentsFolder(String),
    /// `profile.name`
    ProfileName(String),
    /// `graph.tools`
    GraphTools(bool),
    /// `capture.aliases`
    Aliases(bool),
    /// `capture.model.ID`
    CaptureModel {
        /// The harness's id.
        harness: String,
        /// The model's name, or `inherit`.
        model: String,
    },
    /// `capture.reasoning.ID`
    CaptureReasoning {
        /// The harness's id.
        harness: String,
        /// `medium`, `high` or `inherit`.
        level: String,
    },
    /// `guidance.decision_alignment`
    DecisionAlignment(bool),
    /// `guidance.growth_feedback`
    GrowthFeedback(bool),
    /// `task.budget`
    TaskBudget(TaskBudget),
    /// `update.automatic`
    AutomaticUpdates(bool),
}

impl Base {
    /// Changes one setting, and keeps the file's comments and line ends.
    pub fn set(&self, setting: Setting) -> Result<()> {
        let path = files::physical(&self.file("terret.toml")?);
        let _lock = Lock::take(&self.file("settings.lock")?, || {})?;
        let bytes = read(&path)?;
        let (_, text) = parse(&path, &bytes)?;
        let mut document: DocumentMut =
            text.parse().map_err(|error: toml_edit::TomlError| unusable(&path, None, error.message()))?;
        let mut harness_key = None;
        let (table, key, value) = match setting {
            Setting::Aliases(on) => (Some("capture"), "aliases", Value::from(on)),
            Setting::CaptureModel { harness, model } => {
                harness_key = Some(harness);
                (Some("capture"), "model", Value::from(model))
            }
            Setting::CaptureReasoning { harness, level } => {
                harness_key = Some(harness);
                (Some("capture"), "reasoning", Value::from(level))
            }
            Setting::RecallModel(folder) => (Some("recall"), "model", Value::from(folder)),
            Setting::DocumentsFolder(folder) => (Some("documents"), "folder", Value::from(folder)),
            Setting::ProfileName(name) => (Some("profile"), "name", Value::from(name)),
            Setting::GraphTools(on) => (Some("graph"), "tools", Value::from(on)),
            Setting::AutomaticUpdates(on) => (Some("update"), "automatic", Value::from(on)),
            Setting::Name(name) => (None, "name", Value::from(name)),
            Setting::RecallAcrossProjects(on) => (Some("recall"), "across_projects", Value::from(on)),
            Setting::RefreshMinutes(minutes) => {
                (Some("history"), "refresh_minutes", Value::from(i64::from(minutes.unwrap_or(0))))
            }
            Setting::RecallOnPrompt(on) => (Some("recall"), "on_prompt", Value::from(on)),
            Setting::DecisionAlignment(on) => (Some("guidance"), "decision_alignment", Value::from(on)),
            Setting::GrowthFeedback(on) => (Some("guidance"), "growth_feedback", Value::from(on)),
            Setting::TaskBudget(budget) => (Some("task"), "budget", Value::from(i64::from(budget.0))),
            Setting::ExcludedFolders(folders) => {
                let names = folders
                    .iter()
                    .map(|folder| folder.to_str().ok_or_else(|| Error::NotUnicode(folder.clone())));
                (Some("history"), "exclude", names.collect::<Result<Value>>()?)
            }
        };
        let slot = match table {
            Some(table) => &mut document.entry(table).or_insert_with(toml_edit::table)[key],
            None => &mut document[key],
        };
        let slot = match &harness_key {
            Some(harness) => {
                let is_same = |key: &&str| own_toml::folded(key) == own_toml::folded(harness);
                let typed =
                    slot.as_table_like().and_then(|table| table.iter().map(|(key, _)| key).find(is_same));
                let key = typed.unwrap_or(harness).to_owned();
                &mut slot[key.as_str()]
            }
            None => slot,
        };
        let decor = slot.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *slot = toml_edit::value(value);
        if let Some(value) = slot.as_value_mut() {
            *value.decor_mut() = decor;
        }
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let changed = document.to_string().replace("\r\n", "\n").replace('\n', line_end);
        // UTF-16 becomes UTF-8, with the mark by which Windows knows it.
        let mark = if bytes.first().is_some_and(|byte| !byte.is_ascii()) { "\u{feff}" } else { "" };
        Ok(Staged::new(&path, format!("{mark}{changed}").as_bytes())?.commit()?)
    }
}

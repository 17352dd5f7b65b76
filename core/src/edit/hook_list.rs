//! terret's items in the lists of hooks of a JSON config.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::json_list::{self, Step};
use super::{Change, EditError, Format, Traces, json, trace_key};
use crate::{Edit, HookCommand, Shell};

/// One base's hooks in one JSON file. Each is an item of a list, with a [line](HookCommand::line) in it.
///
/// An item is known by that line, whatever its program's path and its workspaces. A new one goes last,
/// and in one that is there only the line changes. A command of the user's that wraps the line stands
/// in for the item, and is never touched.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HookList {
    format: Format,
    pub(super) owner: String,
    items: Vec<Item>,
    required: Map<String, Value>,
    keeps_positions: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    key_path: Vec<String>,
    value: Value,
}

/// A string in a list: the steps to it, and its text.
type Found = (Vec<Step>, String);

/// What tells one of terret's lines from another: its words from `hook` to the base. `None` for any
/// other command.
fn identity(line: &str) -> Option<String> {
    static LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let word = r#"(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|<>()`$])+"#;
        let guard = regex::escape(Shell::GUARD);
        Regex::new(&format!(
            "^(?:& )?{word} (hook {word} {word} --base {word})(?: --workspace {word})*(?:{guard})?$"
        ))
        .ok()
    });
    Some(unquoted(&LINE.as_ref()?.captures(line)?[1]))
}

fn unquoted(line: &str) -> String {
    line.replace(['\'', '"', '\\'], "")
}

fn wraps(command: &str, own: &str) -> bool {
    let plain = unquoted(command);
    let ends_there = |(at, _): (usize, &str)| {
        plain[at + own.len()..]
            .chars()
            .next()
            .is_none_or(|next| next.is_whitespace() || ";&|<>)`".contains(next))
    };
    identity(command).is_none() && plain.match_indices(own).any(ends_there)
}

fn strings(value: &Value) -> Vec<Found> {
    let below = |step: Step, inner: &Value| {
        let found = strings(inner).into_iter();
        found.map(move |(steps, text)| ([vec![step.clone()], steps].concat(), text))
    };
    match value {
        Value::String(text) => vec![(Vec::new(), text.clone())],
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, item)| below(Step::Index(at), item)).collect()
        }
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, inner)| below(Step::Key(key.clone()), inner)).collect()
        }
        _ => Vec::new(),
    }
}

/// What is left of a group that holds its place.
fn vacant_group() -> Value {
    json!({ "hooks": [] })
}

impl Item {
    /// Its line, and the identity of that.
    fn line(&self) -> (String, String) {
        let mut lines = strings(&self.value).into_iter();
        lines.find_map(|(_, line)| identity(&line).map(|own| (line, own))).unwrap_or_default()
    }

    fn list(&self, text: &str, format: Format) -> Result<Value, EditError> {
        Ok(json::find(text, format, &self.key_path)?.map_or(Value::Null, |found| found.value))
    }

    fn own_in(&self, list: &Value) -> Vec<Found> {
        let (own, mut found) = (Some(self.line().1), strings(list));
        found.retain(|(steps, line)| matches!(steps.first(), Some(Step::Index(_))) && identity(line) == own);
        found
    }

    fn is_wrapped_in(&self, list: &Value) -> bool {
        let (_, own) = self.line();
        strings(list).iter().any(|(_, command)| wraps(command, &own))
    }
}

impl HookList {
    /// No hooks yet, in a file of this dialect of JSON.
    pub fn new(format: Format, command: &HookCommand) -> Self {
        let owner = format!("{} {}", command.harness, command.base);
        Self { format, owner, items: Vec::new(), required: Map::new(), keeps_positions: false }
    }

    /// Adds an item to the list that this key path leads to.
    #[must_use]
    pub fn with_item(mut self, key_path: &[&str], item: Value) -> Self {
        self.items.push(Item { key_path: key_path.iter().map(|&key| key.to_owned()).collect(), value: item });
        self
    }

    /// Names a top-level field that the file must have, such as its version. The user's value stays.
    #[must_use]
    pub fn requiring(mut self, name: &str, value: Value) -> Self {
        self.required.insert(name.to_owned(), value);
        self
    }

    /// For a harness that trusts a group by its position: one that goes leaves an empty group, if any follows.
    #[must_use]
    pub fn keeping_positions(mut self) -> Self {
        self.keeps_positions = true;
        self
    }

    /// The edit that keeps them in this file.
    pub fn in_file(self, file: PathBuf) -> Edit {
        Edit::new(file, Change::Hooks(self))
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    pub(super) fn apply(&self, text: &str, traces: &mut Traces) -> Result<String, EditError> {
        let mut text = text.to_owned();
        for (name, value) in &self.required {
            let path = [name.clone()];
            if json::find(&text, self.format, &path)?.is_none() {
                text = json::set(&text, self.format, &path, value, traces)?;
                traces.created.insert(trace_key(&path));
            }
        }
        for item in &self.items {
            let (list, (line, _)) = (item.list(&text, self.format)?, item.line());
            let own = item.own_in(&list);
            if own.is_empty() && !item.is_wrapped_in(&list) {
                text = json_list::push(&text, self.format, &item.key_path, &item.value, traces)?;
            }
            for (steps, _) in own.iter().filter(|(_, present)| *present != line) {
                text = json_list::replace(&text, self.format, &item.key_path, steps, &line.as_str().into())?;
            }
        }
        json::parse(&text, self.format).map(|_| text)
    }

    pub(super) fn remove(&self, text: &str, traces: &mut Traces) -> Result<String, EditError> {
        let mut text = self.without(self.items.iter(), text, traces)?;
        // What the file must have stays for as long as it holds any hook.
        let rest = json::parse(&text, self.format)?;
        if self
            .items
            .iter()
            .filter_map(|item| rest.get(item.key_path.first()?))
            .all(|hooks| strings(hooks).is_empty())
        {
            for path in self.required.keys().map(|name| [name.clone()]) {
                if traces.created.remove(&trace_key(&path)) && !rest.is_null() {
                    text = json::remove(&text, self.format, &path, traces)?;
                }
            }
        }
        Ok(text)
    }

    pub(super) fn retire(
        &self,
        earlier: &Self,
        text: &str,
        traces: &mut Traces,
    ) -> Result<String, EditError> {
        let is_kept = |old: &Item| {
            self.items.iter().any(|new| new.key_path == old.key_path && new.line().1 == old.line().1)
        };
        self.without(earlier.items.iter().filter(|old| !is_kept(old)), text, traces)
    }

    pub(super) fn own_lines(&self, text: &str) -> Result<String, EditError> {
        let mut lines = String::new();
        for item in &self.items {
            lines
                .extend(item.own_in(&item.list(text, self.format)?).into_iter().map(|(_, line)| line + "\n"));
        }
        Ok(lines)
    }

    pub(super) fn is_wrapped(&self, text: &str) -> bool {
        self.items.iter().any(|item| item.list(text, self.format).is_ok_and(|list| item.is_wrapped_in(&list)))
    }

    fn without<'a>(
        &self,
        items: impl DoubleEndedIterator<Item = &'a Item>,
        text: &str,
        traces: &mut Traces,
    ) -> Result<String, EditError> {
        let mut text = text.to_owned();
        for item in items.rev() {
            loop {
                let list = item.list(&text, self.format)?;
                let Some((steps, _)) = item.own_in(&list).pop() else { break };
                text = self.cut(&text, &item.key_path, &list, &steps, traces)?;
            }
        }
        json::parse(&text, self.format).map(|_| text)
    }

    /// Takes out the item that holds the line at these steps, or only its own hook from a group that
    /// the user has added to.
    fn cut(
        &self,
        text: &str,
        path: &[String],
        list: &Value,
        steps: &[Step],
        traces: &mut Traces,
    ) -> Result<String, EditError> {
        let items = list.as_array().map_or(&[][..], Vec::as_slice);
        let (index, is_group) = match steps {
            [Step::Index(index), Step::Key(key), Step::Index(_), ..] => {
                if items[*index][key].as_array().is_some_and(|hooks| hooks.len() > 1) {
                    return json_list::remove(text, self.format, path, &steps[..3], traces);
                }
                (*index, true)
            }
            [Step::Index(index), ..] => (*index, false),
            _ => unreachable!("a line is only looked for inside an item"),
        };
        let vacated = format!("vacated {}", trace_key(path));
        if self.keeps_positions && is_group && index + 1 < items.len() {
            traces.created.insert(vacated);
            return json_list::replace(text, self.format, path, &steps[..1], &vacant_group());
        }
        let is_ours = traces.created.contains(&vacated);
        let vacant =
            items[..index].iter().rev().take_while(|item| is_ours && **item == vacant_group()).count();
        (index - vacant..=index).rev().try_fold(text.to_owned(), |text, at| {
            json_list::remove(&text, self.format, path, &[Step::Index(at)], traces)
        })
    }
}

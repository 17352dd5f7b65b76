//! Splices members into and out of JSON text.

use std::borrow::Cow;

use jsonc_parser::ast::{Object, ObjectProp, Value as Node};
use jsonc_parser::common::Ranged as _;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::Value;

use super::entry::{Found, nested};
use super::text::{line_end, line_start, splice};
use super::{EditError, EditErrorKind, Traces};
use crate::jsonl::replace_lone_surrogates;

/// How far a key path leads.
struct Walk<'a> {
    /// The last object on the way, which is `depth` keys below the root.
    object: Object<'a>,
    depth: usize,
    /// Where the path's last key stands in `object`, if the whole path exists.
    index: Option<usize>,
    style: Style,
}

/// The layout of the root object, which new members copy.
struct Style {
    /// One level of indentation; `None` in a file that is written on one line.
    indent: Option<String>,
    colon: &'static str,
    line_end: &'static str,
}

impl Style {
    fn of(text: &str, root: &Object) -> Self {
        let Some(first) = root.properties.first() else {
            return Self { indent: Some("  ".to_owned()), colon: ": ", line_end: line_end(text) };
        };
        let lead = &text[root.range.start + 1..first.range.start];
        let spaced = text[..first.value.start()].ends_with(' ');
        Self {
            indent: lead.rsplit_once('\n').map(|(_, indent)| indent.to_owned()),
            colon: if spaced { ": " } else { ":" },
            line_end: line_end(text),
        }
    }

    /// `"key": value`, to stand at this margin, or on one line without one.
    fn member(&self, key: &str, value: &Value, margin: Option<&str>) -> String {
        let value = match margin {
            None => value.to_string(),
            Some(margin) => {
                let reindent = |line: &str| {
                    let content = line.trim_start_matches(' ');
                    self.indent.as_deref().unwrap_or("  ").repeat((line.len() - content.len()) / 2) + content
                };
                let lines: Vec<String> = format!("{value:#}").lines().map(reindent).collect();
                lines.join(&format!("{}{margin}", self.line_end))
            }
        };
        format!("{}{}{value}", Value::from(key), self.colon)
    }
}

/// Runs `action` on the walk along `path`. Offsets in it hold for `text`.
fn with_walk<T>(text: &str, path: &[String], action: impl FnOnce(Walk) -> T) -> Result<T, EditError> {
    let syntax = |offset, message: String| EditError::at(EditErrorKind::Syntax, text, offset, message);
    let repaired = replace_lone_surrogates(Cow::Borrowed(text));
    // jsonc-parser gives positions, but accepts more than the harnesses do.
    serde_json::from_str::<serde::de::IgnoredAny>(&repaired).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let message = format!("not valid JSON: {cause} (column {})", error.column());
        EditError { kind: EditErrorKind::Syntax, line: error.line().max(1), message }
    })?;
    let root = jsonc_parser::parse_to_ast(&repaired, &CollectOptions::default(), &ParseOptions::default())
        .map_err(|error| syntax(error.range().start, format!("not valid JSON: {}", error.kind())))?;
    let Some(Node::Object(mut object)) = root.value else {
        return Err(syntax(text.len() - text.trim_start().len(), "the file is not a JSON object".to_owned()));
    };
    let style = Style::of(text, &object);
    let mut depth = 0;
    loop {
        let key = &path[depth];
        let mut matches =
            object.properties.iter().enumerate().filter(|(_, member)| member.name.as_str() == key);
        let index = matches.next().map(|(index, _)| index);
        if let Some((_, again)) = matches.next() {
            return Err(syntax(again.range.start, format!("`{key}` stands twice in one object")));
        }
        let Some(inner) = index.filter(|_| depth + 1 < path.len()) else {
            return Ok(action(Walk { object, depth, index, style }));
        };
        object = match object.properties.swap_remove(inner).value {
            Node::Object(inner) => inner,
            other => return Err(syntax(other.start(), format!("`{key}` is not an object"))),
        };
        depth += 1;
    }
}

pub(super) fn find(text: &str, path: &[String]) -> Result<Option<Found>, EditError> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    with_walk(text, path, |mut walk| {
        let member = walk.object.properties.swap_remove(walk.index?);
        Some(Found { offset: member.range.start, value: member.value.into() })
    })
}

pub(super) fn set(
    text: &str,
    path: &[String],
    value: &Value,
    traces: &mut Traces,
) -> Result<String, EditError> {
    if text.trim().is_empty() {
        traces.created.insert(trace_key(&[]));
        return set(&format!("{{}}{text}"), path, value, traces);
    }
    with_walk(text, path, |Walk { object, depth, index, style }| {
        let margin_of =
            |member: &ObjectProp| lead_of(text, member).rsplit_once('\n').map(|(_, margin)| margin);
        let member = |margin| style.member(&path[depth], &nested(&path[depth + 1..], value), margin);
        if let Some(existing) = index.map(|index| &object.properties[index]) {
            return splice(text, existing.range.start..existing.range.end, &member(margin_of(existing)));
        }
        traces.created.extend((depth + 1..path.len()).map(|end| trace_key(&path[..end])));
        if let Some(last) = object.properties.last() {
            let added = format!(",{}{}", lead_of(text, last), member(margin_of(last)));
            return splice(text, last.range.end..last.range.end, &added);
        }
        let inside = object.range.start + 1..object.range.end - 1;
        traces.blanks.insert(trace_key(&path[..depth]), text[inside.clone()].to_owned());
        let Some(indent) = &style.indent else { return splice(text, inside, &member(None)) };
        let line = &text[line_start(text, object.range.start)..];
        let outer = &line[..line.len() - line.trim_start().len()];
        let (end, margin) = (style.line_end, format!("{outer}{indent}"));
        let member = style.member(&path[depth], &nested(&path[depth + 1..], value), Some(&margin));
        splice(text, inside, &format!("{end}{margin}{member}{end}{outer}"))
    })
}

/// Removes the member at `path`, and then each parent that was made for it and is now empty.
pub(super) fn remove(text: &str, path: &[String], traces: &mut Traces) -> Result<String, EditError> {
    let parent = &path[..path.len() - 1];
    let (edited, emptied) = with_walk(text, path, |Walk { object, index, .. }| {
        let members = &object.properties;
        let Some(index) = index else { return (text.to_owned(), false) };
        let own = members[index].range;
        match (index.checked_sub(1).map(|before| &members[before]), members.get(index + 1)) {
            (Some(before), _) => (splice(text, before.range.end..own.end, ""), false),
            (None, Some(after)) => (splice(text, own.start..after.range.start, ""), false),
            (None, None) => {
                let blank = traces.blanks.remove(&trace_key(parent)).unwrap_or_default();
                (splice(text, object.range.start + 1..object.range.end - 1, &blank), true)
            }
        }
    })?;
    if !emptied || !traces.created.remove(&trace_key(parent)) {
        Ok(edited)
    } else if parent.is_empty() {
        Ok(edited.replacen("{}", "", 1))
    } else {
        remove(&edited, parent, traces)
    }
}

/// The white space before a member.
fn lead_of<'a>(text: &'a str, member: &ObjectProp) -> &'a str {
    let before = &text[..member.range.start];
    &before[before.trim_end().len()..]
}

fn trace_key(path: &[String]) -> String {
    Value::from(path).to_string()
}

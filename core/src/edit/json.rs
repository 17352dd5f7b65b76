//! Splices members into and out of JSON text.

use std::ops::Range;

use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged as _;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::Value;

use super::entry::{Found, nested};
use super::json_syntax::{comma_after, parse_strict, strict};
use super::text::{line_end, line_start, splice};
use super::{EditError, EditErrorKind, Format, Traces, trace_key};

/// How far a key path leads.
pub(super) struct Walk<'a> {
    /// The last object on the way, which is `depth` keys below the root.
    pub(super) object: Object<'a>,
    depth: usize,
    /// Where the path's last key stands in `object`, if the whole path exists.
    pub(super) index: Option<usize>,
    pub(super) style: Style,
}

/// The layout of the root object, which new members copy.
pub(super) struct Style {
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
        let lead = lead_of(text, first.range.start);
        let spaced = text[..first.value.start()].ends_with(' ');
        Self {
            indent: lead.rsplit_once('\n').map(|(_, indent)| indent.to_owned()),
            colon: if spaced { ": " } else { ":" },
            line_end: line_end(text),
        }
    }

    /// `"key": value`, to stand at this margin, or on one line without one.
    fn member(&self, key: &str, value: &Value, margin: Option<&str>) -> String {
        format!("{}{}{}", Value::from(key), self.colon, self.value(value, margin))
    }

    pub(super) fn value(&self, value: &Value, margin: Option<&str>) -> String {
        match margin {
            None => value.to_string(),
            Some(margin) => {
                let reindent = |line: &str| {
                    let content = line.trim_start_matches(' ');
                    self.indent.as_deref().unwrap_or("  ").repeat((line.len() - content.len()) / 2) + content
                };
                let lines: Vec<String> = format!("{value:#}").lines().map(reindent).collect();
                lines.join(&format!("{}{margin}", self.line_end))
            }
        }
    }
}

/// Runs `action` on the walk along `path`. Offsets in it hold for `text`.
pub(super) fn with_walk<T>(
    text: &str,
    format: Format,
    path: &[String],
    action: impl FnOnce(Walk) -> T,
) -> Result<T, EditError> {
    let syntax = |offset, message: String| EditError::at(EditErrorKind::Syntax, text, offset, message);
    let strict = strict(text, format);
    // jsonc-parser gives positions, but accepts more than the harnesses do.
    parse_strict::<serde::de::IgnoredAny>(&strict)?;
    let root = jsonc_parser::parse_to_ast(&strict, &CollectOptions::default(), &ParseOptions::default())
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

/// Whether the text holds no value: it is blank, or all comments.
fn is_vacant(text: &str, format: Format) -> bool {
    !text.trim_start().starts_with('{') && strict(text, format).trim().is_empty()
}

pub(super) fn parse(text: &str, format: Format) -> Result<Value, EditError> {
    if is_vacant(text, format) { Ok(Value::Null) } else { parse_strict(&strict(text, format)) }
}

pub(super) fn find(text: &str, format: Format, path: &[String]) -> Result<Option<Found>, EditError> {
    if is_vacant(text, format) {
        return Ok(None);
    }
    with_walk(text, format, path, |mut walk| {
        let member = walk.object.properties.swap_remove(walk.index?);
        Some(Found { offset: member.range.start, value: member.value.into() })
    })
}

pub(super) fn set(
    text: &str,
    format: Format,
    path: &[String],
    value: &Value,
    traces: &mut Traces,
) -> Result<String, EditError> {
    if is_vacant(text, format) {
        traces.created.insert(trace_key(&[]));
        let at = if text.ends_with('\n') && !text.trim().is_empty() { text.len() } else { 0 };
        return set(&splice(text, at..at, "{}"), format, path, value, traces);
    }
    with_walk(text, format, path, |Walk { object, depth, index, style }| {
        let member =
            |margin: Option<&str>| style.member(&path[depth], &nested(&path[depth + 1..], value), margin);
        if let Some(existing) = index.map(|index| object.properties[index].range) {
            return splice(text, existing.start..existing.end, &member(margin_of(text, existing.start)));
        }
        traces.created.extend((depth + 1..path.len()).map(|end| trace_key(&path[..end])));
        Container::of(&object).with_member(text, &style, &path[..depth], traces, member)
    })
}

/// Removes the member at `path`, and then each parent that was made for it and is now empty.
pub(super) fn remove(
    text: &str,
    format: Format,
    path: &[String],
    traces: &mut Traces,
) -> Result<String, EditError> {
    let parent = &path[..path.len() - 1];
    let (edited, emptied) = with_walk(text, format, path, |Walk { object, index, .. }| {
        index.map_or((text.to_owned(), None), |index| {
            Container::of(&object).without_member(text, index, parent, traces)
        })
    })?;
    match emptied.filter(|_| traces.created.remove(&trace_key(parent))) {
        None => Ok(edited),
        Some(root) if parent.is_empty() => Ok(splice(&edited, root, "")),
        Some(_) => remove(&edited, format, parent, traces),
    }
}

/// Where an object or a list stands, and each of its members.
pub(super) struct Container {
    pub(super) range: Range<usize>,
    pub(super) members: Vec<Range<usize>>,
}

impl Container {
    fn of(object: &Object) -> Self {
        let members = object.properties.iter().map(|member| member.range.start..member.range.end);
        Self { range: object.range.start..object.range.end, members: members.collect() }
    }

    /// Adds a last member, which `member` spells for a margin.
    pub(super) fn with_member(
        &self,
        text: &str,
        style: &Style,
        path: &[String],
        traces: &mut Traces,
        member: impl Fn(Option<&str>) -> String,
    ) -> String {
        let inside = self.range.start + 1..self.range.end - 1;
        // After every comment, so that each stays with what it describes.
        let at = text[..inside.end].trim_end().len();
        let line = &text[line_start(text, self.range.start)..];
        let outer = &line[..line.len() - line.trim_start().len()];
        let margin = format!("{outer}{}", style.indent.as_deref().unwrap_or("  "));
        let on_own_line = format!("{}{margin}{}", style.line_end, member(Some(&margin)));
        let Some(last) = self.members.last() else {
            if at > inside.start {
                return splice(text, at..at, &on_own_line);
            }
            traces.blanks.insert(trace_key(path), text[inside.clone()].to_owned());
            return match style.indent {
                Some(_) => splice(text, inside, &format!("{on_own_line}{}{outer}", style.line_end)),
                None => splice(text, inside, &member(None)),
            };
        };
        let added = match margin_of(text, last.start) {
            None if ends_in_line_comment(text, at) => on_own_line,
            margin => format!("{}{}", lead_of(text, last.start), member(margin)),
        };
        match comma_after(text, last.end) {
            Some(_) => splice(text, at..at, &format!("{added},")),
            None => splice(&splice(text, at..at, &added), last.end..last.end, ","),
        }
    }

    /// The text without a member, and where the container then stands if that has emptied it.
    pub(super) fn without_member(
        &self,
        text: &str,
        index: usize,
        path: &[String],
        traces: &mut Traces,
    ) -> (String, Option<Range<usize>>) {
        let (edited, start) = (cut_member(text, &self.members, index), self.range.start);
        let inside = start + 1..self.range.end - (text.len() - edited.len()) - 1;
        if !edited[inside.clone()].trim().is_empty() {
            return (edited, None);
        }
        let blank = traces.blanks.remove(&trace_key(path)).unwrap_or_default();
        (splice(&edited, inside, &blank), Some(start..start + blank.len() + 2))
    }
}

/// Cuts a member, the white space before it and one comma. Comments around it stay.
fn cut_member(text: &str, members: &[Range<usize>], index: usize) -> String {
    let own = &members[index];
    let comma = comma_after(text, own.end);
    if let (0, Some(next)) = (index, members.get(1))
        && text[own.end..next.start].trim() == ","
    {
        return splice(text, own.start..next.start, "");
    }
    let edited = comma.map_or_else(|| text.to_owned(), |at| splice(text, at..at + 1, ""));
    let start = own.start - lead_of(text, own.start).len();
    let shares_line =
        edited[own.end..].split(['\r', '\n']).next().is_some_and(|rest| !rest.trim().is_empty());
    let start = if shares_line && ends_in_line_comment(text, start) { own.start } else { start };
    let edited = splice(&edited, start..own.end, "");
    let before = index.checked_sub(1).filter(|_| comma.is_none());
    match before.and_then(|before| comma_after(text, members[before].end)) {
        Some(at) => splice(&edited, at..at + 1, ""),
        None => edited,
    }
}

/// Whether text that is put at `offset` would be part of a `//` comment.
fn ends_in_line_comment(text: &str, offset: usize) -> bool {
    text[line_start(text, offset)..offset].contains("//")
        && !strict(&format!("{}0", &text[..offset]), Format::Jsonc).ends_with('0')
}

/// The white space before the member that starts here.
fn lead_of(text: &str, start: usize) -> &str {
    &text[text[..start].trim_end().len()..start]
}

/// Its indentation, if it starts a line.
fn margin_of(text: &str, start: usize) -> Option<&str> {
    lead_of(text, start).rsplit_once('\n').map(|(_, margin)| margin)
}

//! Splices members into and out of YAML text.
//!
//! YAML has many layouts, so every result is parsed again, and refused unless the user's values are
//! all as they were. A new entry is also refused unless its removal would restore every byte.

use serde_json::Value;

use super::entry::{Found, Place, nested};
use super::text::{line_end, line_start, next_line_start, splice};
use super::yaml_tree::{self, Kind, Member, Node};
use super::{EditError, EditErrorKind, Format, Traces, trace_key};

/// The members from the root towards an entry, each with the node that holds it.
type Route<'a> = Vec<(&'a Node, usize)>;

fn member<'a>(&(parent, index): &(&'a Node, usize)) -> &'a Member {
    &parent.members[index]
}

/// As much of the way to the entry as exists, and whether that is all of it.
fn route<'a>(text: &str, root: &'a Node, place: Place) -> Result<(Route<'a>, bool), EditError> {
    if place.format == Format::Yaml {
        let route = follow(text, root, place.key_path)?;
        let is_whole = route.len() == place.key_path.len();
        return Ok((route, is_whole));
    }
    expect(text, root, Kind::List, "the file")?;
    let (keys, name) = place.key_path.split_at(place.key_path.len() - 1);
    for (index, item) in root.members.iter().enumerate() {
        let mut route = [vec![(root, index)], follow(text, &item.node, keys).unwrap_or_default()].concat();
        let rows = route.last().filter(|_| route.len() > keys.len()).map(|step| &member(step).node);
        let Some(rows) = rows.filter(|rows| rows.kind == Kind::List) else { continue };
        let is_named = |row: &Member| {
            let mut scalars = Vec::new();
            row.node.scalars(None, &mut scalars);
            scalars.iter().any(|scalar| **scalar == name[0])
        };
        if let Some(row) = rows.members.iter().position(is_named) {
            route.push((rows, row));
            return Ok((route, true));
        }
    }
    Ok((Route::new(), false))
}

fn follow<'a>(text: &str, mut node: &'a Node, keys: &[String]) -> Result<Route<'a>, EditError> {
    let mut route = Route::new();
    for key in keys {
        let holder = route.last().map_or("the file".to_owned(), |step| format!("`{}`", member(step).key));
        expect(text, node, Kind::Mapping, &holder)?;
        let mut matches = node.members.iter().enumerate().filter(|(_, member)| member.key == *key);
        let Some((index, found)) = matches.next() else { break };
        if let Some((_, again)) = matches.next() {
            return Err(syntax(text, again.start, format!("`{key}` stands twice in one mapping")));
        }
        route.push((node, index));
        node = &found.node;
    }
    Ok(route)
}

fn expect(text: &str, node: &Node, kind: Kind, name: &str) -> Result<(), EditError> {
    if node.kind == kind || (node.kind == Kind::Scalar && node.is_empty()) {
        return Ok(());
    }
    Err(syntax(
        text,
        node.start,
        format!("{name} is not a {}", if kind == Kind::List { "list" } else { "mapping" }),
    ))
}

fn syntax(text: &str, offset: usize, message: String) -> EditError {
    EditError::at(EditErrorKind::Syntax, text, offset, message)
}

pub(super) fn find(text: &str, place: Place) -> Result<Option<Found>, EditError> {
    let Some(root) = yaml_tree::parse(text)? else { return Ok(None) };
    let (route, is_whole) = route(text, &root, place)?;
    let entry = route.last().filter(|_| is_whole).map(member);
    Ok(entry.map(|entry| Found { offset: entry.start, value: entry.node.value() }))
}

/// Adds the entry, or sets one field of an entry that is there.
pub(super) fn set(text: &str, place: Place, value: &Value, traces: &mut Traces) -> Result<String, EditError> {
    if place.field.is_none() {
        let trial = &mut Traces::default();
        let added = put(text, place, value, trial)?;
        if added == text || remove(&added, place, trial).ok().as_deref() != Some(text) {
            return Ok(text.to_owned());
        }
    }
    put(text, place, value, traces)
}

fn put(text: &str, place: Place, value: &Value, traces: &mut Traces) -> Result<String, EditError> {
    let root = yaml_tree::parse(text)?;
    let route = root.as_ref().map(|root| route(text, root, place)).transpose()?.unwrap_or_default().0;
    let (holder, path) = (route.last().map(member), place.key_path);
    let (key, value) = match (place.field, place.format) {
        (Some(field), _) => (Some(field), value.clone()),
        (None, Format::Yaml) => {
            traces.created.extend((route.len() + 1..path.len()).map(|end| trace_key(&path[..end])));
            (Some(path[route.len()].as_str()), nested(&path[route.len() + 1..], value))
        }
        (None, _) => (None, nested(&path[..path.len() - 1], &Value::Array(vec![value.clone()]))),
    };
    let end = line_end(text);
    let lines = |column: usize| block(key, &value, column).replace('\n', end);
    let below = |offset: usize, column: usize| {
        let at = end_of_line(text, offset);
        splice(text, at..at, &format!("{end}{}{}", " ".repeat(column), lines(column)))
    };
    let edited = match holder.map(|holder| &holder.node).or(root.as_ref()) {
        None => {
            traces.created.insert(trace_key(&[]));
            match text.trim_end().len() {
                0 => format!("{}{end}{text}", lines(0)),
                last => below(last, 0),
            }
        }
        Some(parent) => {
            let existing = parent.members.iter().find(|member| Some(member.key.as_str()) == place.field);
            let is_in_flow = route.last().is_some_and(|(outer, _)| outer.is_flow);
            match (existing, parent.members.last(), holder) {
                (Some(old), ..) if parent.is_flow => {
                    splice(text, old.start..old.node.end, &flow(key, &value))
                }
                (Some(old), ..) => splice(text, old.start..old.node.end, &lines(column(text, old))),
                (None, Some(last), _) if parent.is_flow => {
                    splice(text, last.node.end..last.node.end, &format!(", {}", flow(key, &value)))
                }
                (None, Some(last), _) => below(last.node.end, column(text, last)),
                (None, None, _) if is_in_flow => {
                    splice(text, parent.end - 1..parent.end - 1, &flow(key, &value))
                }
                (None, None, Some(holder)) => {
                    let empty = holder.after_key..parent.end;
                    traces.blanks.insert(trace_key(&path[..route.len()]), text[empty.clone()].to_owned());
                    splice(&below(parent.end, column(text, holder) + 2), empty, "")
                }
                (None, None, None) => {
                    traces.blanks.insert(trace_key(&[]), text[parent.start..parent.end].to_owned());
                    splice(text, parent.start..parent.end, &lines(0))
                }
            }
        }
    };
    checked(text, edited, place)
}

/// Removes the entry, with the parents that were made for it alone, or one of its fields.
pub(super) fn remove(text: &str, place: Place, traces: &mut Traces) -> Result<String, EditError> {
    let Some(root) = yaml_tree::parse(text)? else { return Ok(text.to_owned()) };
    let (mut route, _) = route(text, &root, place)?;
    if let Some((field, entry)) = place.field.zip(route.last().map(member)) {
        route.extend(follow(text, &entry.node, &[field.to_owned()])?);
    }
    let key_of_parent =
        |route: &Route| trace_key(&place.key_path[..(route.len() - 1).min(place.key_path.len())]);
    while let [_, .., (parent, _)] = route[..]
        && parent.members.len() == 1
        && (place.format == Format::YamlList || traces.created.remove(&key_of_parent(&route)))
    {
        route.pop();
    }
    let Some(&(parent, index)) = route.last() else { return Ok(text.to_owned()) };
    let own = &parent.members[index];
    let edited = if parent.is_flow {
        match (index.checked_sub(1), parent.members.get(index + 1)) {
            (Some(before), _) => splice(text, parent.members[before].node.end..own.node.end, ""),
            (None, after) => splice(text, own.start..after.map_or(own.node.end, |after| after.start), ""),
        }
    } else if parent.members.len() > 1 {
        without_lines(text, own)
    } else {
        // A key or a file that is left with nothing in it would no longer load.
        let blank = traces.blanks.remove(&key_of_parent(&route));
        match route.len().checked_sub(2).map(|above| member(&route[above]).after_key) {
            Some(at) => splice(&without_lines(text, own), at..at, blank.as_deref().unwrap_or(" {}")),
            None if traces.created.remove(&trace_key(&[])) => without_lines(text, own),
            None => {
                let empty = if parent.kind == Kind::List { "[]" } else { "{}" };
                splice(text, own.start..own.node.end, blank.as_deref().unwrap_or(empty))
            }
        }
    };
    checked(text, edited, place)
}

/// Cuts a member's lines, and the line end before them.
fn without_lines(text: &str, member: &Member) -> String {
    match line_start(text, member.start) {
        0 => text[next_line_start(text, member.node.end)..].to_owned(),
        start => splice(text, end_of_line(text, start - 1)..end_of_line(text, member.node.end), ""),
    }
}

fn checked(before: &str, after: String, place: Place) -> Result<String, EditError> {
    let users_values = |text: &str| -> Result<Vec<Value>, EditError> {
        let (Some(root), mut scalars) = (yaml_tree::parse(text)?, Vec::new()) else { return Ok(Vec::new()) };
        let (route, is_whole) = route(text, &root, place)?;
        root.scalars(route.last().filter(|_| is_whole).map(|step| &member(step).node), &mut scalars);
        Ok(scalars.into_iter().cloned().collect())
    };
    // The caller notices that nothing has changed, and names the layout as the cause.
    Ok(if users_values(&after).ok() == Some(users_values(before)?) { after } else { before.to_owned() })
}

/// Where the line that holds `offset` ends, before its line end.
fn end_of_line(text: &str, offset: usize) -> usize {
    let line = &text[..next_line_start(text, offset)];
    line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line).len()
}

fn column(text: &str, member: &Member) -> usize {
    member.start - line_start(text, member.start)
}

/// A pair, or without a key a list's item, whose first line starts at `column` and is not indented.
fn block(key: Option<&str>, value: &Value, column: usize) -> String {
    let margin = format!("\n{}", " ".repeat(column + 2));
    let inner: Vec<String> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| block(Some(key), value, column + 2)).collect()
        }
        Value::Array(rows) if rows.iter().all(Value::is_object) => {
            rows.iter().map(|row| block(None, row, column + 2)).collect()
        }
        _ => Vec::new(),
    };
    match key {
        _ if inner.is_empty() => flow(key, value),
        Some(key) => format!("{}:{margin}{}", spelled(key), inner.join(&margin)),
        None => format!("- {}", inner.join(&margin)),
    }
}

/// JSON is YAML, and its quoting leaves no doubt about a type.
fn flow(key: Option<&str>, value: &Value) -> String {
    key.map_or_else(|| value.to_string(), |key| format!("{}: {value}", spelled(key)))
}

fn spelled(key: &str) -> String {
    let is_plain =
        key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    if is_plain { key.to_owned() } else { Value::from(key).to_string() }
}

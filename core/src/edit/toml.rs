//! Splices tables and values into and out of TOML text.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item, Key};

use super::entry::{Found, nested};
use super::text::{append_section, cut_section, line_end, line_start, next_line_start, splice};
use super::{EditError, EditErrorKind, Traces};

/// How far a key path leads.
struct Walk<'a> {
    /// The last table on the way, which is `depth` keys below the root.
    table: &'a Item,
    depth: usize,
    /// The end of the path, if the whole of it exists.
    target: Option<(&'a Key, &'a Item)>,
}

/// A table header, or a value with the last part of its key.
struct Statement {
    span: Range<usize>,
    is_header: bool,
}

fn parse(text: &str) -> Result<Document<&str>, EditError> {
    Document::parse(text).map_err(|error| {
        // The error's own display quotes the line, which may hold a key.
        let message = format!("not valid TOML: {}", error.message().lines().next().unwrap_or_default());
        EditError::at(EditErrorKind::Syntax, text, error.span().map_or(0, |span| span.start), message)
    })
}

pub(super) fn parse_value(text: &str) -> Result<Value, EditError> {
    Ok(to_json(parse(text)?.as_item()))
}

fn with_walk<T>(text: &str, path: &[String], action: impl FnOnce(Walk) -> T) -> Result<T, EditError> {
    let syntax = |offset, message: String| EditError::at(EditErrorKind::Syntax, text, offset, message);
    let document = parse(text)?;
    let (mut table, mut depth) = (document.as_item(), 0);
    loop {
        let target = table.as_table_like().and_then(|table| table.get_key_value(&path[depth]));
        let Some((key, inner)) = target.filter(|_| depth + 1 < path.len()) else {
            return Ok(action(Walk { table, depth, target }));
        };
        if !inner.is_table_like() {
            return Err(syntax(start_of(key), format!("`{}` is not a table", key.get())));
        }
        (table, depth) = (inner, depth + 1);
    }
}

pub(super) fn find(text: &str, path: &[String]) -> Result<Option<Found>, EditError> {
    with_walk(text, path, |walk| {
        walk.target.map(|(key, item)| Found { offset: start_of(key), value: to_json(item) })
    })
}

/// Sets the value at `path`. A layout that this cannot handle comes back unchanged.
pub(super) fn set(
    text: &str,
    path: &[String],
    value: &Value,
    traces: &mut Traces,
) -> Result<String, EditError> {
    with_walk(text, path, |Walk { table, depth, target }| {
        let pair = pair(&path[depth], &nested(&path[depth + 1..], value));
        let edited = match (target, table, value) {
            (Some((_, item)), ..) => {
                item.as_value().and_then(|old| Some(splice(text, old.span()?, &inline(value))))
            }
            (None, Item::Value(_), _) => table.span().map(|braces| match children(table).last() {
                Some(last) => splice(text, last.span.end..last.span.end, &format!(", {pair}")),
                None => splice(text, braces.start + 1..braces.start + 1, &format!(" {pair} ")),
            }),
            (None, _, Value::Object(fields)) => {
                let header = path.iter().map(|key| Key::new(key).to_string()).collect::<Vec<_>>().join(".");
                let lines: String = fields.iter().map(|(key, value)| self::pair(key, value) + "\n").collect();
                Some(append_section(text, &format!("[{header}]\n{lines}"), traces))
            }
            (None, ..) => header_span(table).map(|header| {
                let own = children(table).into_iter().filter(|child| child.span.start > header.start);
                let last = own.take_while(|child| !child.is_header).last().map_or(header, |child| child.span);
                let end = text[..next_line_start(text, last.end)].trim_end_matches(['\r', '\n']).len();
                splice(text, end..end, &format!("{}{pair}", line_end(text)))
            }),
        };
        edited.unwrap_or_else(|| text.to_owned())
    })
}

/// Removes all that is at or below `path`, and keeps every comment.
pub(super) fn remove(text: &str, path: &[String], traces: &mut Traces) -> Result<String, EditError> {
    with_walk(text, path, |Walk { table, target, .. }| {
        let Some((key, item)) = target else { return text.to_owned() };
        let mut own = Vec::new();
        collect(key, item, &mut own);
        own.sort_by_key(|statement| statement.span.start);
        match (table, own.as_slice()) {
            (Item::Value(_), [only]) => remove_inline(text, only.span.clone()),
            (Item::Value(_), _) => text.to_owned(),
            _ => remove_lines(text, &own, traces),
        }
    })
}

fn remove_inline(text: &str, pair: Range<usize>) -> String {
    let (before, after) = (&text[..pair.start], &text[pair.end..]);
    if let Some(rest) = before.trim_end_matches([' ', '\t']).strip_suffix(',') {
        format!("{rest}{after}")
    } else if let Some(rest) = after.trim_start_matches([' ', '\t']).strip_prefix(',') {
        format!("{before}{}", rest.strip_prefix(' ').unwrap_or(rest))
    } else {
        format!("{}{}", before.strip_suffix(' ').unwrap_or(before), after.strip_prefix(' ').unwrap_or(after))
    }
}

fn remove_lines(text: &str, statements: &[Statement], traces: &mut Traces) -> String {
    let mut runs: Vec<Statement> = Vec::new();
    for statement in statements {
        let (start, end) =
            (line_start(text, statement.span.start), next_line_start(text, statement.span.end));
        let end = text[statement.span.end..end].find('#').map_or(end, |comment| statement.span.end + comment);
        match runs.last_mut() {
            Some(run) if run.span.end == start => run.span.end = end,
            _ => runs.push(Statement { span: start..end, is_header: statement.is_header }),
        }
    }
    runs.into_iter().rev().fold(text.to_owned(), |text, run| {
        if run.is_header { cut_section(&text, run.span, traces) } else { splice(&text, run.span, "") }
    })
}

/// The statements below a table, in the order in which they stand.
fn children(table: &Item) -> Vec<Statement> {
    let mut statements = Vec::new();
    if let Some(table) = table.as_table_like() {
        for (key, item) in table.iter().filter_map(|(name, _)| table.get_key_value(name)) {
            collect(key, item, &mut statements);
        }
    }
    statements.sort_by_key(|statement| statement.span.start);
    statements
}

fn collect(key: &Key, item: &Item, statements: &mut Vec<Statement>) {
    match item {
        Item::Value(value) if !value.as_inline_table().is_some_and(|table| table.is_dotted()) => {
            statements.extend(
                value.span().map(|span| Statement { span: start_of(key)..span.end, is_header: false }),
            );
        }
        Item::ArrayOfTables(tables) => {
            tables.iter().for_each(|table| collect(key, &Item::Table(table.clone()), statements));
        }
        _ => {
            statements.extend(header_span(item).map(|span| Statement { span, is_header: true }));
            statements.extend(children(item));
        }
    }
}

fn header_span(item: &Item) -> Option<Range<usize>> {
    item.as_table().filter(|table| !table.is_implicit() && !table.is_dotted())?.span()
}

fn start_of(key: &Key) -> usize {
    key.span().map_or(0, |span| span.start)
}

fn pair(key: &str, value: &Value) -> String {
    format!("{} = {}", Key::new(key), inline(value))
}

fn inline(value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(text) => toml_edit::Value::from(text).to_string(),
        Value::Array(items) => format!("[{}]", join(items.iter().map(inline).collect())),
        Value::Object(fields) => {
            format!("{{ {} }}", join(fields.iter().map(|(key, value)| pair(key, value)).collect()))
        }
        other => other.to_string(),
    }
}

/// Enough of an item to compare it with terret's fields, which hold no dates or fractions.
fn to_json(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        table.iter().map(|(key, item)| (key, to_json(item))).collect()
    } else if let Some(items) = item.as_array() {
        items.iter().map(|value| to_json(&Item::Value(value.clone()))).collect()
    } else {
        let scalar = item.as_str().map(Value::from).or_else(|| item.as_bool().map(Value::from));
        scalar.or_else(|| item.as_integer().map(Value::from)).unwrap_or_default()
    }
}

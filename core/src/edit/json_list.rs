//! Splices items into and out of a list in JSON text.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged as _;
use serde_json::Value;

use super::json::{self, Container, Style};
use super::text::splice;
use super::{EditError, EditErrorKind, Format, Traces, trace_key};

/// One step from a list or an object to what it holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Step {
    Index(usize),
    Key(String),
}

/// Runs `action` on what these steps lead to from the list at `path`.
fn with_node<T>(
    text: &str,
    format: Format,
    path: &[String],
    steps: &[Step],
    action: impl FnOnce(Node, &Style) -> Option<T>,
) -> Result<T, EditError> {
    fn descend<'a>(node: Node<'a>, step: &Step) -> Option<Node<'a>> {
        match (node, step) {
            (Node::Array(list), Step::Index(index)) => list.elements.into_iter().nth(*index),
            // Of two members with one name, the last counts.
            (Node::Object(object), Step::Key(key)) => object
                .properties
                .into_iter()
                .rfind(|member| member.name.as_str() == key)
                .map(|member| member.value),
            _ => None,
        }
    }
    let (offset, done) = json::with_walk(text, format, path, |mut walk| {
        let Some(list) = walk.index.map(|index| walk.object.properties.swap_remove(index).value) else {
            return (0, None);
        };
        (list.start(), steps.iter().try_fold(list, descend).and_then(|node| action(node, &walk.style)))
    })?;
    done.ok_or_else(|| {
        EditError::at(EditErrorKind::Syntax, text, offset, format!("`{}` is not a list", path.join(".")))
    })
}

fn as_list(node: Node) -> Option<Container> {
    let Node::Array(list) = node else { return None };
    Some(Container { range: span(&list), members: list.elements.iter().map(span).collect() })
}

fn span(node: &impl jsonc_parser::common::Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// Appends an item to the list at `path`, which is made if need be.
pub(super) fn push(
    text: &str,
    format: Format,
    path: &[String],
    item: &Value,
    traces: &mut Traces,
) -> Result<String, EditError> {
    if json::find(text, format, path)?.is_none() {
        traces.created.insert(trace_key(path));
        return json::set(text, format, path, &Value::Array(vec![item.clone()]), traces);
    }
    with_node(text, format, path, &[], |node, style| {
        Some(as_list(node)?.with_member(text, style, path, traces, |margin| style.value(item, margin)))
    })
}

/// Puts a value, on one line, in place of the one that these steps lead to.
pub(super) fn replace(
    text: &str,
    format: Format,
    path: &[String],
    steps: &[Step],
    value: &Value,
) -> Result<String, EditError> {
    with_node(text, format, path, steps, |node, _| {
        Some(splice(text, node.start()..node.end(), &value.to_string()))
    })
}

/// Removes the item that these steps lead to, and then the list if it was made for it and is now empty.
pub(super) fn remove(
    text: &str,
    format: Format,
    path: &[String],
    steps: &[Step],
    traces: &mut Traces,
) -> Result<String, EditError> {
    let Some((Step::Index(index), above)) = steps.split_last() else { return Ok(text.to_owned()) };
    let (edited, emptied) = with_node(text, format, path, above, |node, _| {
        Some(as_list(node)?.without_member(text, *index, path, traces))
    })?;
    match emptied {
        Some(_) if traces.created.remove(&trace_key(path)) => json::remove(&edited, format, path, traces),
        _ => Ok(edited),
    }
}

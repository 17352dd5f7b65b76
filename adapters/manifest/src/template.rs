//! `{placeholders}`. What is filled in is never read for placeholders again.

use serde_json::Value;
use terret_core::Wiring;

/// The list item that stands for all the server's arguments.
pub(crate) const ARGS: &str = "{args}";

pub(crate) fn fill(text: &str, name: &str, program: &str) -> String {
    text.split("{program}").map(|part| part.replace("{name}", name)).collect::<Vec<_>>().join(program)
}

pub(crate) fn fill_value(template: &Value, wiring: &Wiring) -> Value {
    let items = |item: &Value| match item.as_str() {
        Some(ARGS) => wiring.args.iter().map(|arg| arg.as_str().into()).collect(),
        _ => vec![fill_value(item, wiring)],
    };
    match template {
        Value::String(text) => fill(text, &wiring.name, &wiring.program).into(),
        Value::Array(list) => list.iter().flat_map(items).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key, fill_value(value, wiring))).collect(),
        other => other.clone(),
    }
}

/// Whether a list, at any depth, takes the arguments.
pub(crate) fn takes_args(template: &Value) -> bool {
    match template {
        Value::Array(list) => list.iter().any(|item| item == ARGS),
        Value::Object(fields) => fields.values().any(takes_args),
        _ => false,
    }
}

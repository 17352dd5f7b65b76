//! What scripts and agents are written against. A line may be added to these snapshots, and none may go or change.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::help::commands;
use crate::reference::{choices, parameters, spelling, tools};
use crate::text;

#[test]
fn commands_and_flags() {
    let mut lines = Vec::new();
    for (path, command) in [(Vec::new(), terret::command())].into_iter().chain(commands()) {
        let name = ["terret".to_owned()].into_iter().chain(path).collect::<Vec<_>>().join(" ");
        lines.push(name.clone());
        for arg in command.get_arguments().filter(|arg| !arg.is_hide_set()) {
            let required = if arg.is_required_set() { " (required)" } else { "" };
            let default: String =
                arg.get_default_values().iter().map(|value| format!(" = {}", value.display())).collect();
            lines.push(format!("{name} {}{required}{default}", spelling(arg)));
            lines.extend(choices(arg).iter().map(|choice| format!("{name} {}: {choice}", spelling(arg))));
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn mcp_tools() {
    let mut lines = Vec::new();
    for (tool, is_read_only, _) in tools() {
        let name = text(&tool["name"]);
        lines.push(format!("{name}{}", if is_read_only { " (also read-only)" } else { "" }));
        for (parameter, kind, is_required, _) in parameters(&tool["inputSchema"]) {
            lines.push(format!("{name} {parameter}: {kind}{}", if is_required { " (required)" } else { "" }));
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}

/// The path and the type of each value in it.
fn fields(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(inner) => {
            return inner.iter().for_each(|(name, value)| fields(value, &format!("{path}.{name}"), found));
        }
        Value::Array(inner) if !inner.is_empty() => {
            return inner.iter().for_each(|value| fields(value, &format!("{path}[]"), found));
        }
        Value::Array(_) => "list",
        Value::Null => "may be null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    found.insert(format!("{path}: {kind}"));
}

#[test]
fn json_fields() {
    let mut home = crate::backup::lived_in();
    home.enter("shop");
    let mut found = BTreeSet::new();
    for line in [
        "",
        "install claude",
        "status",
        "doctor",
        "sync",
        "search walrus",
        "show 00000001",
        "context walrus",
        "handoff 00000001",
        "history index",
        "history list",
        "history stats",
        "project list",
        "capture sessions",
        "capture source 00000001 --from-turn 1 --to-turn 1",
        "memory list",
        "task show --session 00000001",
        "config show",
        "base list",
        "base backup ../saved",
        "base restore ../saved --approved",
        "harness list",
        "history forget 00000002 --approved",
        "uninstall claude",
    ] {
        let words: Vec<&str> = line.split_whitespace().collect();
        fields(&home.json(&words), &format!("terret {line} → "), &mut found);
    }
    insta::assert_snapshot!(Vec::from_iter(found).join("\n"));
}

#[test]
fn json_fields_of_a_hub() {
    let (hub, mut home, mut found) =
        (crate::hub::served(None, &[]), crate::backup::lived_in(), BTreeSet::new());
    home.enter("shop");
    hub.connect(&home, "one");
    let operator = ["hub key create --user one", "hub key list", "hub team create web one", "hub team list"];
    let user = [
        "hub upload --approved",
        "hub share --team web",
        "hub outbox",
        "status",
        "hub delete --approved",
        "hub disconnect",
    ];
    for (home, line) in
        operator.map(|line| (&hub.home, line)).into_iter().chain(user.map(|line| (&home, line)))
    {
        let mut said = home.json(&Vec::from_iter(line.split(' ')));
        if line == "status" {
            said = serde_json::json!({ "hub": said["hub"].take() });
        }
        fields(&said, &format!("terret {line} → "), &mut found);
    }
    insta::assert_snapshot!(Vec::from_iter(found).join("\n"));
}

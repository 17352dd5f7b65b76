//! The pages that list every command and tool are written from the program itself.

use clap::{Arg, Command};
use serde_json::{Value, json};
use terret_fixtures::McpClient;

use crate::help::{commands, examples};
use crate::support_table::docs;
use crate::{home, items, text};

const MARK: &str = "<!-- `cargo xtask docs` writes this page. -->";

#[expect(clippy::disallowed_methods, reason = "xtask asks for the page to be written")]
fn assert_current(name: &str, wanted: &str) {
    let path = docs().join(name);
    if std::env::var_os("TERRET_WRITE_DOCS").is_some() {
        std::fs::write(path, wanted).unwrap();
    } else {
        let page = std::fs::read_to_string(path).unwrap();
        assert!(page == wanted, "docs/{name} is out of date; run `cargo xtask docs`");
    }
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('\n', " ")
}

/// `--limit N`, or `SESSION`.
pub(crate) fn spelling(arg: &Arg) -> String {
    let value =
        arg.get_value_names().map_or(arg.get_id().as_str().to_uppercase(), |names| names[0].to_string());
    match arg.get_long() {
        Some(long) if arg.get_action().takes_values() => format!("--{long} {value}"),
        Some(long) => format!("--{long}"),
        None => value,
    }
}

pub(crate) fn choices(arg: &Arg) -> Vec<String> {
    let values = arg.get_possible_values().into_iter().filter(|value| {
        arg.get_action().takes_values() && !value.is_hide_set() && !arg.is_hide_possible_values_set()
    });
    values.map(|value| value.get_name().to_owned()).collect()
}

fn table_of_flags(command: &Command) -> String {
    let row = |arg: &Arg| {
        let mut notes: Vec<String> = arg.get_help().map(ToString::to_string).into_iter().collect();
        notes.extend(arg.is_required_set().then(|| "Required".to_owned()));
        notes.extend(
            Some(choices(arg))
                .filter(|all| !all.is_empty())
                .map(|all| format!("One of `{}`", all.join("`, `"))),
        );
        notes.extend(arg.get_default_values().iter().map(|value| format!("Default: `{}`", value.display())));
        format!("| `{}` | {} |\n", cell(&spelling(arg)), cell(&notes.join(". ")))
    };
    let rows: String = command.get_arguments().filter(|arg| !arg.is_hide_set()).map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| argument | meaning |\n| --- | --- |\n{rows}") }
}

#[test]
fn the_page_of_commands_is_current() {
    let mut page = format!(
        "# Commands\n\n{MARK}\n\nEvery command takes these. [Reference](reference.md) has exit codes and settings.\n"
    );
    page += &table_of_flags(&terret::command());
    for (path, command) in commands() {
        let (level, about) = ("#".repeat(path.len().min(2) + 1), command.get_about().unwrap());
        page += &format!("\n{level} {}\n\n{about}.\n{}", path.join(" "), table_of_flags(&command));
        if !command.has_subcommands() {
            page += &format!("\n```sh\n{}\n```\n", examples(&command).join("\n"));
        }
    }
    assert_current("commands.md", &page);
}

/// Every tool, with whether the read-only server has it and whether the user must switch it on.
pub(crate) fn tools() -> Vec<(Value, bool, bool)> {
    let home = home();
    let list = |flags: &[&str]| {
        let mut client = McpClient::start_with(&home, flags);
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "docs", "version": "1" } });
        client.request("initialize", hello);
        client.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        items(&client.request("tools/list", json!({}))["result"]["tools"]).to_vec()
    };
    let usual = list(&[]);
    home.json(&["config", "set", "graph.tools", "true"]);
    let (all, read_only) = (list(&[]), list(&["--read-only"]));
    let has = |tools: &[Value], tool: &Value| tools.iter().any(|own| own["name"] == tool["name"]);
    all.iter().map(|tool| (tool.clone(), has(&read_only, tool), !has(&usual, tool))).collect()
}

/// Each parameter as its name, its type, whether it is required, and its description.
pub(crate) fn parameters(schema: &Value) -> Vec<(String, String, bool, String)> {
    fn kind(schema: &Value) -> String {
        match (schema["enum"].as_array(), text(&schema["type"])) {
            (Some(words), _) => words.iter().map(text).collect::<Vec<_>>().join(" | "),
            (None, "array") => format!("list of {}", kind(&schema["items"])),
            (None, name) => name.to_owned(),
        }
    }
    let mut found = Vec::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        found.push((
            name.clone(),
            kind(field),
            is_required,
            field["description"].as_str().unwrap_or_default().into(),
        ));
        let inner = parameters(field.get("items").unwrap_or(field)).into_iter();
        found.extend(
            inner.map(|(own, kind, is_required, about)| (format!("{name}.{own}"), kind, is_required, about)),
        );
    }
    found
}

#[test]
fn the_page_of_tools_is_current() {
    let mut page =
        format!("# MCP tools\n\n{MARK}\n\nWhat `terret mcp` serves, in the words that an agent reads.\n");
    for (tool, is_read_only, is_optional) in tools() {
        page += &format!("\n## {}\n\n{}\n", text(&tool["name"]), text(&tool["description"]));
        page += if is_read_only { "" } else { "\nThe read-only server does not have it.\n" };
        page += if is_optional { "\nIt is served once `graph.tools` is on.\n" } else { "" };
        page += "\n| parameter | type | meaning |\n| --- | --- | --- |\n";
        for (name, kind, is_required, about) in parameters(&tool["inputSchema"]) {
            page += &format!(
                "| `{name}`{} | {} | {} |\n",
                if is_required { ", required" } else { "" },
                cell(&kind),
                cell(&about)
            );
        }
    }
    assert_current("tools.md", &page);
}

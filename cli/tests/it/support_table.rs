//! The table in the docs says what the adapters can do, and what tests show of them.

use std::path::Path;

use serde_json::Value;
use terret_fixtures::live_programs;

use crate::{home, items, text};

const BEGIN: &str = "<!-- `cargo xtask docs` writes this table. -->\n";

const COLUMNS: [(&str, &str); 7] = [
    ("mcp", "MCP"),
    ("project", "Project config"),
    ("guidance", "Guidance"),
    ("skill", "Skill"),
    ("hooks", "Hooks"),
    ("sessions", "Sessions"),
    ("prepare", "Capture"),
];

/// The level that the tests give a harness, which must be the one that its adapter claims.
fn level(harness: &Value) -> String {
    let id = text(&harness["id"]);
    let programs = live_programs().into_iter().filter(|program| program.harness.as_deref() == Some(id));
    let versions: Vec<String> = programs.map(|program| program.version).collect();
    let has_samples = terret::registry()
        .find(id)
        .unwrap()
        .samples()
        .is_some_and(|samples| samples.file("expected.json").is_some());
    let (claim, level) = match (versions.is_empty(), has_samples) {
        (false, _) => ("live", format!("live ({})", versions.join(", "))),
        (true, true) => ("samples", "samples only".to_owned()),
        (true, false) => ("documented", "documented only".to_owned()),
    };
    assert_eq!(harness["verified"], claim, "{id}");
    level
}

fn row(harness: &Value) -> String {
    let (id, name) = (text(&harness["id"]), text(&harness["name"]));
    let page = format!("harnesses/{id}.md");
    let name = if docs().join(&page).exists() { format!("[{name}]({page})") } else { name.to_owned() };
    let marks =
        COLUMNS.map(
            |(capability, _)| {
                if items(&harness["capabilities"]).contains(&capability.into()) { "yes" } else { "-" }
            },
        );
    format!("| {name} | `{id}` | {} | {} |\n", marks.join(" | "), level(harness))
}

pub(crate) fn docs() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs")
}

#[test]
#[expect(clippy::disallowed_methods, reason = "xtask asks for the table to be written")]
fn the_support_table_is_current() {
    let list = home().json(&["harness", "list"]);
    assert!(items(&list["harnesses"]).len() >= 20);
    let head = format!(
        "| Harness | Id | {} | Verified |\n|{}\n",
        COLUMNS.map(|(_, title)| title).join(" | "),
        " --- |".repeat(COLUMNS.len() + 3)
    );
    let table = head + &items(&list["harnesses"]).iter().map(row).collect::<String>();

    let path = docs().join("harnesses.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(BEGIN).unwrap();
    let after: String = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
    let wanted = format!("{before}{BEGIN}{table}{after}");
    if std::env::var_os("TERRET_WRITE_DOCS").is_some() {
        std::fs::write(path, wanted).unwrap();
    } else {
        assert!(page == wanted, "docs/harnesses.md is out of date; run `cargo xtask docs`");
    }
}

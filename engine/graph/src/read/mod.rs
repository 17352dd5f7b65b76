//! Turns a file into its outline. A grammar is touched only here, when a file of its language is parsed.

mod go;
mod python;
mod reader;
mod rust;
mod script;

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser};

use self::reader::{Reader, Visit};
use crate::outline::{Family, Format, Outline};

const TIME_LIMIT: Duration = Duration::from_secs(20);

pub(crate) fn outline(format: Format, bytes: &[u8]) -> Outline {
    // A byte order mark overrules the encoding.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let (language, visit): (Language, Visit) = match format {
        Format::Rust => (tree_sitter_rust::LANGUAGE.into(), rust::visit),
        Format::TypeScript => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), script::visit),
        Format::Tsx => (tree_sitter_typescript::LANGUAGE_TSX.into(), script::visit),
        Format::JavaScript => (tree_sitter_javascript::LANGUAGE.into(), script::visit),
        Format::Python => (tree_sitter_python::LANGUAGE.into(), python::visit),
        Format::Go => (tree_sitter_go::LANGUAGE.into(), go::visit),
        Format::Manifest(family) => {
            let package = package_name(family, &text).map(|name| terret_redact::mask(&name).into_owned());
            return Outline { package, ..Outline::default() };
        }
    };
    if text.contains('\0') {
        return Outline::skipped("skipped: it is not text");
    }
    let (mut parser, deadline) = (Parser::new(), Instant::now() + TIME_LIMIT);
    if let Err(error) = parser.set_language(&language) {
        return Outline::skipped(format!("skipped: {error}"));
    }
    let mut in_time = |_: &ParseState| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let tree = parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut in_time)),
    );
    tree.and_then(|tree| Reader::read(&text, tree.root_node(), visit, deadline))
        .unwrap_or_else(|| Outline::skipped("skipped: it takes more than 20 seconds to parse"))
}

fn package_name(family: Family, text: &str) -> Option<String> {
    match family {
        Family::Rust => {
            let manifest: toml_edit::DocumentMut = text.parse().ok()?;
            let name = ["lib", "package"].into_iter().find_map(|table| manifest.get(table)?.get("name"))?;
            Some(name.as_str()?.replace('-', "_"))
        }
        Family::Script => {
            Some(serde_json::from_str::<serde_json::Value>(text).ok()?["name"].as_str()?.into())
        }
        Family::Go => {
            let rest = text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
            Some(rest.split_whitespace().next()?.trim_matches('"').into())
        }
        Family::Python => None,
    }
}

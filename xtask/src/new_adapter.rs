//! Scaffolds an adapter from the Rust example.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::workspace;

const FILES: [&str; 7] = [
    "src/main.rs",
    "src/lib.rs",
    "src/config.rs",
    "src/sessions.rs",
    "tests/conformance.rs",
    "samples/expected.json",
    "samples/home/.quill/chats/c1.jsonl",
];

/// Words that terret takes in place of a harness, and those whose type name the example's `lib.rs` needs.
const RESERVED: [&str; 12] = [
    "all",
    "generic",
    "self",
    "option",
    "some",
    "harness",
    "host",
    "installation",
    "samples",
    "verification",
    "config-writer",
    "session-source",
];

pub(crate) fn run(id: &str, elsewhere: Option<&Path>) -> Result<()> {
    ensure!(
        terret_core::is_valid_id(id) && id.starts_with(char::is_alphabetic),
        "`{id}` cannot be an id: use up to 40 lower-case letters and digits, with `-` between words, and start with a letter"
    );
    ensure!(!RESERVED.contains(&id), "`{id}` is reserved; choose another name");
    let folder = elsewhere.map_or_else(|| workspace().join("adapters").join(id), Path::to_owned);
    ensure!(!folder.exists(), "`{}` exists already", folder.display());
    let is_taken =
        std::fs::read_to_string(workspace().join("Cargo.lock"))?.contains(&format!("name = \"terret-{id}\""));
    ensure!(!is_taken, "there already is a crate `terret-{id}`; choose another name");

    let example = workspace().join("examples").join("rust-adapter");
    for name in FILES {
        let path = folder.join(renamed(name, id));
        std::fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        std::fs::write(path, renamed(&std::fs::read_to_string(example.join(name))?, id))?;
    }
    let manifest = std::fs::read_to_string(example.join("Cargo.toml"))?;
    let manifest = manifest.split("\n[dev-dependencies]").next().unwrap_or_default();
    let mut manifest = renamed(
        &manifest.replace("An example adapter for terret, for a made-up harness", "Quill for terret"),
        id,
    );
    if elsewhere.is_some() {
        let root = workspace().to_string_lossy().replace('\\', "/").replace('"', "\\\"");
        manifest = manifest.replace("../..", &root) + "\n[workspace]\n";
        // The versions that terret is tested with.
        std::fs::copy(workspace().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    }
    std::fs::write(folder.join("Cargo.toml"), manifest)?;
    eprintln!("Made {}. Run `cargo test` there, and follow docs/adapters.md.", folder.display());
    Ok(())
}

/// The example's text, with this id's spellings in place of its own.
fn renamed(text: &str, id: &str) -> String {
    let capitalised = id.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect::<String>();
    // Through marks, so that an id that holds "quill" is not replaced again.
    let spellings = [
        ("terret_quill", format!("terret_{}", id.replace('-', "_"))),
        ("QUILL", id.replace('-', "_").to_uppercase()),
        ("Quill", capitalised),
        ("quill", id.to_owned()),
    ];
    let mark = |index: usize| format!("\0{index}\0");
    let marked = spellings
        .iter()
        .enumerate()
        .fold(text.to_owned(), |text, (index, (old, _))| text.replace(old, &mark(index)));
    spellings.iter().enumerate().fold(marked, |text, (index, (_, new))| text.replace(&mark(index), new))
}

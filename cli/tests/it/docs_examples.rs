//! Runs the commands in the README and the docs, each block in a home of its own.

use serde_json::json;
use terret_fixtures::{ClaudeSession, StandIn, StandInScheduler, TestHome};

use crate::help::words_of;
use crate::support_table::docs;
use crate::{grant, home};

/// These wait for a browser, a server or a person, so they are only parsed. Their own tests run them.
const ONLY_PARSED: [&str; 5] = ["onboard", "ui", "hub", "update", "mcp"];

/// The examples that need a yes at a terminal or a hub, with words of the error that they end in here.
const REFUSED: [(&str, &str); 3] = [
    ("terret install --all --remote", "no hub is connected"),
    ("terret capture files", "no folder of documents is granted"),
    ("terret base remove job", "there is no terminal to ask at"),
];

/// What the examples speak of: a project with code, and a session, which they call 3f9a.
fn world() -> TestHome {
    let mut home = home();
    StandIn::install(&home);
    StandInScheduler::install(&home, "crontab");
    home.add_script("cargo", "#!/bin/sh\necho 'error: connection refused'");
    home.add_script("codex", "#!/bin/sh\nexit 1");
    home.add_program("terret", env!("CARGO_BIN_EXE_terret").as_ref());
    home.repository("shop");
    home.write("shop/src/money.rs", "");
    home.write(
        "shop/src/db.py",
        "def connect(): pass\ndef checkout(): connect()\nclass Store:\n def save(self, order): pass\n",
    );
    ["shop-notes/a.md", "private/a", "src/a"].iter().for_each(|name| drop(home.write(name, "A note.")));
    crate::meaning::write_small_model(&home);
    std::fs::rename(home.path("model"), home.path("minilm")).unwrap();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    (0..7).for_each(|_| _ = session.turn("Store orders in Postgres", "Done"));
    home.enter("shop");
    grant(&home, &[]);
    home.json(&["memory", "add", "Tabs are used", "--kind", "convention"]);
    StandIn::of(&home).answer_call(1, &crate::profile::insights(&[&[1]]));
    let payload = json!({
        "harness": "claude-code", "sessionRef": home.json(&["show", "00000001"])["sessionRef"], "fromTurn": 1, "toTurn": 2,
        "title": "Nothing", "summary": "Nothing.", "emptyReason": "Small talk.", "evidence": [], "verification": [], "decisions": [],
        "redactionVersion": 5,
    });
    home.write("shop/payload.json", payload.to_string());
    home
}

/// The lines of each `sh` block that run terret.
fn blocks(page: &str) -> Vec<Vec<String>> {
    let lines_of = |rest: &str| -> Vec<String> {
        let block = rest.split("```").next().unwrap().replace("\\\n", " ");
        let lines = block.lines().map(|line| line.split("  #").next().unwrap().trim().to_owned());
        lines.filter(|line| line.starts_with("terret") || line.contains("| terret ")).collect()
    };
    page.split("```sh\n").skip(1).map(lines_of).filter(|lines| !lines.is_empty()).collect()
}

#[test]
fn every_example_in_the_docs_runs() {
    let listed = [docs(), docs().join("harnesses")].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let pages = listed.map(|entry| entry.unwrap().path()).chain([docs().join("../README.md")]);
    // That page's examples are those of `--help`, which are parsed with it.
    let pages = pages.filter(|page| {
        page.extension().is_some_and(|ending| ending == "md") && !page.ends_with("commands.md")
    });
    let (mut ran, mut faults) = (0, Vec::new());
    for page in pages {
        for block in blocks(&std::fs::read_to_string(&page).unwrap()) {
            let is_run = |line: &&String| {
                !words_of(line).get(1).is_some_and(|name| ONLY_PARSED.contains(&name.as_str()))
            };
            for line in &block {
                let error = terret::command().try_get_matches_from(words_of(line)).err();
                faults.extend(error.filter(clap::Error::use_stderr).map(|error| format!("{line}\n{error}")));
            }
            let home = std::cell::LazyCell::new(world);
            for line in block.iter().filter(is_run) {
                let run =
                    home.finish(home.command("sh").args(["-c", &line.replace("3f9a", "00000001")]), b"");
                let is_right = match REFUSED.iter().find(|(example, _)| example == line) {
                    Some((_, message)) => run.stderr.contains(message),
                    None => run.code == Some(0),
                };
                faults.extend((!is_right).then(|| format!("{}: {line}\n{run}", page.display())));
                ran += 1;
            }
        }
    }
    assert!(faults.is_empty() && ran > 60, "{ran} were run\n{}", faults.join("\n"));
}

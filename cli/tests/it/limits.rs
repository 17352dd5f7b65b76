//! Goes past each limit in docs/limits.md, with terret's memory capped.

use std::io::Write as _;

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, McpClient, Pretender, ServedHub, StandIn, TestHome};

use crate::capture_by_hand::{home_and_payload, submit};
use crate::documents::{grant_folder, home_with_a_folder};
use crate::tasking::{Agent, hook};
use crate::{export, grant, items, sync, text};

const MIB: usize = 1 << 20;
const CAP: usize = 1024 * MIB;

fn capped(mut home: TestHome) -> TestHome {
    home.cap_memory(CAP);
    home
}

fn home() -> TestHome {
    let mut home = capped(crate::home());
    home.enter("shop");
    home
}

/// A file of zeros that takes no room.
fn sparse(home: &TestHome, name: &str, bytes: usize) {
    std::fs::File::create(home.write(name, "")).unwrap().set_len(bytes as u64).unwrap();
}

/// A test for each row, which it names by its first cell.
macro_rules! limits {
    ($($row:literal => $(#[$attribute:meta])* fn $name:ident() $body:block)+) => {
        const TRIED: &[&str] = &[$($row),+];
        $(#[test] $(#[$attribute])* fn $name() $body)+
    };
}

#[test]
fn each_row_of_the_page_is_tried() {
    let page = std::fs::read_to_string(crate::support_table::docs().join("limits.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    assert_eq!(rows.skip(2).collect::<Vec<_>>(), TRIED);
}

#[test]
#[cfg(target_os = "linux")]
fn the_cap_holds() {
    let mut home = crate::home();
    home.cap_memory(32 * MIB);
    home.json(&["history", "index"]);
    sparse(&home, "big", 64 * MIB);
    home.terret(&["memory", "import", "big"]).fails(1, "out of memory");
}

limits! {
    "a line of a session file" => fn session_line() {
        let home = home();
        let mut session = ClaudeSession::new(&home, 1, "shop");
        let file = std::fs::File::options().append(true).open(home.path(session.turn("Before", "Done").file())).unwrap();
        file.set_len(257 * MIB as u64).unwrap();
        writeln!(&file).unwrap();
        session.turn("After", "Done");
        let report = home.json(&["history", "index"]);
        assert_eq!((&report["turns"], items(&report["skipped"]).len()), (&json!(2), 1));
    }

    "a string in such a line" => #[ignore = "slow without optimisation"] fn session_string() {
        let home = home();
        let mut session = ClaudeSession::new(&home, 1, "shop");
        session.ask("Before").tool("Read", json!({}), &"word ".repeat(12 * MIB), json!({})).report("Done");
        assert_eq!(export(&home)[0]["turns"][0]["assistant"], "Done");
    }

    "a session that is one JSON file" => fn session_document() {
        let home = home();
        sparse(&home, ".shiro-neko/sessions/big.json", 257 * MIB);
        assert!(home.json(&["history", "index"])["skipped"].to_string().contains("256 MiB"));
    }

    "a stored message" => #[ignore = "slow without optimisation"] fn message() {
        let home = home();
        ClaudeSession::new(&home, 1, "shop").turn(&"word ".repeat(MIB), "Done");
        let user = export(&home)[0]["turns"][0]["user"].take();
        assert!(text(&user).ends_with("[cut by terret]") && text(&user).len() < 4 * MIB + 20);
    }

    "a stored command, path or title" => fn command() {
        let home = home();
        ClaudeSession::new(&home, 1, "shop").ask("Go").tool("Bash", json!({ "command": "echo ".repeat(900) }), "", json!({}));
        let command = export(&home)[0]["turns"][0]["commands"][0]["command"].take();
        assert!(text(&command).ends_with("[cut by terret]") && text(&command).len() < 4096 + 20);
    }

    "files, and commands, of one turn" => fn commands() {
        let home = home();
        let commands: Vec<Value> = (0..2_001).map(|number| json!({ "command": format!("make {number}") })).collect();
        let session = json!({ "harness": "codex", "nativeId": "s", "turns": [{ "user": "Go", "commands": commands }] });
        home.terret_with_input(&["history", "import", "-"], session.to_string()).success();
        assert_eq!(items(&export(&home)[0]["turns"][0]["commands"]).len(), 2_000);
    }

    "a query or question" => fn query() {
        for command in ["search", "context"] {
            home().terret(&[command, &"é".repeat(4_000)]).success();
            home().terret(&[command, &"é".repeat(4_001)]).fails(2, "4000");
        }
    }

    "a recall budget" => fn budget() {
        for budget in ["199", "20001"] {
            home().terret(&["context", "x", "--budget", budget]).fails(2, "between 200 and 20000");
        }
    }

    "cards in one answer" => fn cards() {
        home().terret(&["context", "x", "--limit", "61"]).fails(2, "between 1 and 60");
        home().terret(&["context", "x", "--limit", "9", "--detail", "full"]).fails(2, "between 1 and 8");
    }

    "`git status`, for ranking" => fn git_status() {
        let home = home();
        home.repository("shop");
        home.write("shop/a.rs", "");
        home.json(&["memory", "add", "The walrus eats", "--kind", "fact", "--source", "a.rs"]);
        std::fs::remove_file(home.bin().join("git")).unwrap();
        for endless in ["cat /dev/zero", "sleep 600"] {
            home.add_script("git", &format!("#!/bin/sh\n[ \"${{*#*status}}\" = \"$*\" ] && exit 1\ntouch \"$HOME/ran\"; exec {endless}"));
            assert!(home.terret(&["context", "walrus"]).success().stdout.contains("The walrus eats"));
            std::fs::remove_file(home.path("ran")).unwrap();
        }
    }

    "references in one call" => fn references() {
        let home = home();
        let answer = McpClient::connect(&home, json!({})).call("inspect_context_evidence", json!({ "references": vec!["r"; 13] }));
        assert!(answer.to_string().contains("between 1 and 12"), "{answer}");
    }

    "a packet" => fn packet() {
        let home = home();
        StandIn::install(&home);
        ClaudeSession::new(&home, 1, "shop").turn(&"word ".repeat(53_000), "Done");
        grant(&home, &[]);
        assert!(sync(&home).contains("held 1") && StandIn::of(&home).calls() == 0);
    }

    "a payload, or a list to recover" => fn payload() {
        let (home, input) = (home(), " ".repeat(MIB + 1));
        home.terret_with_input(&["capture", "submit"], &input).fails(1, "larger than 1 MiB");
        home.terret(&["capture", "recover", "--selection", "/dev/zero"]).fails(1, "larger than 1 MiB");
    }

    "private names in a payload" => fn names() {
        let (home, mut payload) = home_and_payload(&[]);
        let home = capped(home);
        home.json(&["config", "set", "capture.aliases", "true"]);
        payload["names"] = (0..51).map(|number| json!({ "name": format!("Name{number}"), "kind": "person" })).collect();
        submit(&home, &payload, &[]).fails(1, "50");
    }

    "a document" => fn document() {
        let home = capped(home_with_a_folder());
        sparse(&home, "notes/large.txt", 20 * MIB + 1);
        let mut swollen = crate::document_formats::archive(&[("word/document.xml", "<document/>")]);
        let directory = swollen.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        swollen[directory + 24..directory + 28].copy_from_slice(&u32::to_le_bytes((100 << 20) + 1));
        home.write("notes/swollen.docx", swollen);
        grant_folder(&home, &[]);
        let run = home.terret(&["capture", "files"]).to_string();
        assert!(run.contains("larger than 20 MiB") && run.contains("more than 100 MiB"), "{run}");
    }

    "nested groups in an RTF file" => fn rtf() {
        let home = capped(home_with_a_folder());
        for (name, depth) in [("deep", 1_001), ("shallow", 990)] {
            home.write(&format!("notes/{name}.rtf"), format!("{{\\rtf1 {}text{}}}", "{".repeat(depth), "}".repeat(depth)));
        }
        grant_folder(&home, &[]);
        assert_eq!(crate::each(&home.json(&["capture", "files", "review"])["packets"], "document"), ["shallow.rtf"]);
    }

    "a model in `recall.model`" => fn model() {
        let home = home();
        for (file, bytes, message) in [("model.safetensors", 512 * MIB, "512 MiB"), ("vocab.txt", 16 * MIB, "16 MiB")] {
            crate::meaning::write_small_model(&home);
            sparse(&home, &format!("model/{file}"), bytes + 1);
            home.terret(&["config", "set", "recall.model", "../model"]).fails(1, message);
        }
    }

    "`profile.name`" => fn profile_name() {
        home().terret(&["config", "set", "profile.name", &"é".repeat(401)]).fails(2, "at most 400");
    }

    "a statement, or the reason for a change" => fn statement() {
        let (home, long) = (home(), "é".repeat(1_001));
        home.terret(&["memory", "add", &long, "--kind", "fact"]).fails(1, "1000");
        let record = home.json(&["memory", "add", &"é".repeat(1_000), "--kind", "fact"]);
        home.terret(&["memory", "dispute", text(&record["id"]), "--reason", &long]).fails(1, "1000");
    }

    "sources of a record written by hand" => fn sources() {
        let home = home();
        let names: Vec<String> = (0..33).map(|number| format!("{number}.rs")).collect();
        names.iter().for_each(|name| sparse(&home, &format!("shop/{name}"), 1));
        let add = ["memory", "add", "A fact", "--kind", "fact", "--source"];
        home.terret(&add.into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>()).fails(1, "at most 32");
        sparse(&home, "shop/big.rs", 64 * MIB + 1);
        home.terret(&[&add[..], &["big.rs"]].concat()).fails(1, "64 MiB");
    }

    "an export of records that is imported" => fn records() {
        home().terret(&["memory", "import", "/dev/zero"]).fails(1, "larger than 512 MiB");
    }

    "a task's item, and its reason" => fn task_item() {
        let home = home();
        ClaudeSession::new(&home, 1, "shop").turn("Work", "Ok");
        home.terret(&["task", "protect", &"é".repeat(501)]).fails(2, "longer than 500");
        home.terret(&["task", "protect", "Why", "--reason", &"é".repeat(301)]).fails(2, "longer than 300");
    }

    "a task's active items" => fn active_items() {
        let home = home();
        let mut agent = agent(&home);
        (0..100).for_each(|number| drop(agent.propose("question", &format!("Question {number}?"))));
        agent.is_refused(json!({ "action": "propose", "kind": "file", "text": "b.rs" }), "at most 100");
    }

    "items in one confirmation" => fn confirmation() {
        let home = home();
        agent(&home).is_refused(json!({ "action": "protect", "items": (1..=11).collect::<Vec<_>>() }), "between 1 and 10");
    }

    "a handoff that is taken up" => fn handoff() {
        home().terret(&["handoff", "--from", "/dev/zero"]).fails(1, "larger than 256 KiB");
    }

    "files in a code graph" => #[ignore = "writes 100,001 files"] fn graph_files() {
        let home = home();
        home.repository("shop");
        (0..=100_000).for_each(|number| drop(home.write(&format!("shop/{}/{number}.py", number / 1_000), "")));
        home.terret(&["graph", "build"]).fails(1, "more than 100000");
    }

    "one such file" => fn graph_file() {
        let home = home();
        home.repository("shop");
        home.write("shop/huge.js", " ".repeat(2 * MIB + 1));
        assert!(home.json(&["graph", "build"])["problems"].to_string().contains("larger than 2 MiB"));
    }

    "a name or an import in it" => fn graph_name() {
        let home = home();
        home.repository("shop");
        home.write("shop/a.py", format!("def kept{}(): pass\ndef kept{}(): pass\n", "a".repeat(196), "b".repeat(197)));
        home.json(&["graph", "build"]);
        let found = home.json(&["graph", "query", "kept"]).to_string();
        assert!(found.contains("keptaaa") && !found.contains("keptbbb"), "{found}");
    }

    "a hook's payload" => fn hook_payload() {
        let home = home();
        home.json(&["memory", "add", "The walrus eats", "--kind", "constraint"]);
        let start = |padding: usize| {
            let payload = format!(r#"{{"session_id":"s{padding}","cwd":{},"source":"startup"{}}}"#, json!(home.path("shop")), " ".repeat(padding));
            home.terret_with_input(&["hook", "claude-code", "SessionStart"], payload).success().stdout
        };
        assert!(start(1).contains("walrus"));
        assert_eq!(start(65 * MIB), "{}");
    }

    "a hook's text" => fn hook_text() {
        let home = home();
        for number in 0..15 {
            home.json(&["memory", "add", &format!("Item {number} {} ends.", "says much ".repeat(90)), "--kind", "constraint"]);
        }
        let told = hook(&home, "claude-code", "s", "SessionStart", json!({ "source": "startup" }));
        assert!(told.contains("Item") && told.len() <= 9_500, "{told}");
    }

    "`hooks.log`" => fn hook_log() {
        let (home, start) = (home(), json!({ "source": "startup" }));
        home.json(&["history", "index"]);
        hook(&home, "claude-code", "s", "SessionStart", start.clone());
        let log = crate::backup::base_file(&home, "hooks.log");
        home.write(&log, home.read(&log).repeat(1_000));
        hook(&home, "claude-code", "s", "SessionStart", start);
        assert!(home.read(&log).lines().count() <= 2);
    }

    "a preparer's output" => fn preparer() {
        let home = home();
        StandIn::install(&home).script_call(1, "cat /dev/zero");
        ClaudeSession::new(&home, 1, "shop").turn("Work", "Ok");
        grant(&home, &[]);
        assert!(home.terret(&["sync"]).to_string().contains("more than 16 MiB"));
    }

    "an endpoint's answer" => fn endpoint() {
        let home = home();
        ClaudeSession::new(&home, 1, "shop").turn("Work", "Ok");
        grant(&home, &["--endpoint", &format!("{}/v1", endless_server()), "--endpoint-model", "m"]);
        let run = home.terret(&["sync"]);
        assert!(run.code == Some(1) && run.to_string().contains("16 MiB"), "{run}");
    }

    "a model's name" => fn model_name() {
        home().terret(&["config", "set", "capture.model.codex", &"m".repeat(200)]).success();
        home().terret(&["config", "set", "capture.model.codex", &"m".repeat(201)]).fails(2, "not the name of a model");
    }

    "a harness's config or instructions" => fn config() {
        let home = home();
        sparse(&home, ".codex/AGENTS.md", 256 * MIB + 1);
        home.terret(&["install", "codex"]).fails(1, "larger than 256 MiB");
    }

    "`terret.toml`" => fn settings() {
        let home = home();
        sparse(&home, &crate::backup::base_file(&home, "terret.toml"), MIB + 1);
        home.terret(&["status"]).fails(1, "larger than 1 MiB");
    }

    "a manifest" => fn manifest() {
        let home = home();
        sparse(&home, home.host().config_dir().join("terret/harnesses/big.toml").to_str().unwrap(), (256 << 10) + 1);
        home.terret(&["harness", "list"]).fails(0, "at most 256 KiB");
    }

    "an adapter's samples" => fn samples() {
        let home = home();
        sparse(&home, "shop/samples/big", 64 * MIB + 1);
        home.terret(&["harness", "check", "codex", "--samples", "samples"]).fails(1, "64 MiB");
    }

    "the name of a base or a harness" => fn name() {
        home().terret(&["base", "create", &"a".repeat(40)]).success();
        home().terret(&["base", "create", &"a".repeat(41)]).fails(2, "up to 40");
    }

    "entries of a ledger" => #[ignore = "slow without optimisation"] fn ledger() {
        let home = home();
        let mut agent = agent(&home);
        let rules = String::from_iter((0..99).map(|number| format!("- Rule {number}\n")));
        home.write("shop/rules", format!("## Goal\n- Go\n## Constraints\n{rules}"));
        let task = home.json(&["task", "show"])["task"].take();
        // A round is 101 entries.
        for _ in 0..49 {
            let taken = home.json(&["handoff", text(&task), "--from", "rules"]);
            let numbers = crate::each(&taken["items"], "number").into_iter().map(|number| format!("--item={number}"));
            let words = Vec::from_iter(["task", "correct", "--drop"].map(String::from).into_iter().chain(numbers));
            home.json(&Vec::from_iter(words.iter().map(String::as_str)));
        }
        (0..51).for_each(|number| drop(agent.propose("question", &format!("Question {number}?"))));
        agent.is_refused(json!({ "action": "propose", "kind": "file", "text": "b.rs" }), "5000");
        home.json(&["task", "protect", "The user still can"]);
    }

    "a log given to `history fix -`" => #[ignore = "slow without optimisation"] fn log() {
        let home = home();
        let endless = home.finish(home.command("sh").args(["-c", "(echo 'error: refused'; cat /dev/zero) | \"$0\" history fix -"]).arg(home.bin().join("capped-terret")), b"");
        endless.success();
    }

    "what an [adapter program](adapters.md#a-program) prints" => fn adapter_output() {
        let home = capped(crate::program_adapters::with_script("cat /dev/zero"));
        home.json(&["harness", "trust", "pen"]);
        let skipped = home.json(&["history", "index"])["skipped"].to_string();
        assert!(skipped.contains("printed more than"), "{skipped}");
    }

    "nested YAML in a harness's config" => fn yaml() {
        let home = home();
        home.write(".config/goose/config.yaml", format!("a: {}{}\n", "[".repeat(102), "]".repeat(102)));
        home.terret(&["install", "goose"]).fails(1, "nested too deeply");
    }

    "a request to a [hub](running-a-hub.md#routes)" => #[ignore = "slow without optimisation"] fn hub_request() {
        let home = home();
        let hub = ServedHub::start(home.bin().join("capped-terret"), None, &[]);
        let key = hub.key("one", &[]);
        let announced = crate::hub::begin(&hub.url, &key, 2 * CAP);
        assert_eq!(crate::hub::status(&mut { announced }), "413");
        // A new minute may begin in between.
        let refused = (0..2_500).position(|_| hub.ask(&key, "GET /v1/shares", &Value::Null).status == 429);
        assert!(refused >= Some(1_200), "{refused:?}");
    }

    "a hub's answer" => fn hub_answer() {
        let (home, server) = (home(), endless_server());
        home.terret_with_input(&["hub", "connect", &server], Pretender::KEY).fails(1, "no whole answer");
    }

    "the name of a hub's user or team" => fn hub_name() {
        let (home, name) = (home(), "a".repeat(65));
        home.terret(&["hub", "key", "create", "--user", &name[1..]]).success();
        for words in [["hub", "team", "create", &name].as_slice(), &["hub", "key", "create", "--user", &name]] {
            assert!(home.terret(words).stderr.contains("up to 64"));
        }
    }

    "a backup's `backup.json`" => fn backup_index() {
        let home = home();
        sparse(&home, "saved/backup.json", 2 * CAP);
        home.terret(&["base", "restore", "../saved", "--approved"]).fails(1, "cannot be read");
    }
}

fn agent(home: &TestHome) -> Agent<'_> {
    Agent::new(home, &terret_fixtures::CodexSession::new(home, 1, "shop").turn("Work", "Ok").id)
}

/// The address of a server whose answers never end.
fn endless_server() -> String {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in server.incoming().flatten() {
            let _ = std::io::Read::read(&mut client, &mut [0; 1]);
            let mut endless = std::io::Read::chain(&b"HTTP/1.1 200 OK\r\n\r\n"[..], std::io::repeat(b' '));
            let _ = std::io::copy(&mut endless, &mut client);
        }
    });
    url
}

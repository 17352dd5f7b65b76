//! What people save and type means the same however it is spelled, or is refused with its cause.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, CodexSession, McpClient, StandIn, TestHome};

use crate::capture_by_hand::home_and_payload;
use crate::{each, export, grant, home, items, records, sync};

/// A text as editors and shells save it.
fn saved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        ("plain", text.into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("blank lines", format!("\n \n{}\n", text.replace('\n', "\n\n")).into()),
        ("no last line end", text.trim_end().into()),
        ("UTF-16LE", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ]
}

fn settings(home: &TestHome) -> String {
    format!("{}/default/terret.toml", home.data())
}

#[test]
fn settings_read_the_same_however_they_are_saved_and_spelled() {
    let home = home();
    let spellings = [
        "[history]\nexclude = ['~/Søn']\n[recall]\non_prompt = true\n[homes]\nall = ['/mnt']\n",
        "[History]\nEXCLUDE = ['~/Søn']\n[RECALL]\n\"On-Prompt\" = true\n[Homes]\nAll = ['/mnt']\n",
        "History.Exclude = ['~/Søn']\nRecall.onPrompt = true\nRECALL.model = ''\nhomes = { ALL = ['/mnt'] }\n",
    ];
    for (form, bytes) in spellings.into_iter().flat_map(saved) {
        home.write(&settings(&home), bytes);
        let shown = home.json(&["config", "show"]);
        let found = json!([shown["history"]["exclude"], shown["recall"]["onPrompt"], shown["homes"]]);
        assert_eq!(found, json!([["~/Søn"], true, { "all": ["/mnt"] }]), "{form}");
        let changed = home.json(&["config", "set", "Recall.On-Prompt", "No"]);
        assert_eq!(
            (&changed["recall"]["onPrompt"], &changed["history"]),
            (&json!(false), &shown["history"]),
            "{form}"
        );
    }
}

#[test]
fn a_change_of_settings_keeps_line_ends_and_the_mark_and_makes_no_second_key() {
    let home = home();
    home.write(&settings(&home), "\u{feff}# mine\r\n[Capture.Model]\r\nClaude_Code = 'a' # why\r\n");
    home.json(&["config", "set", "capture.model.claude", "b"]);
    home.json(&["config", "set", "task.budget", "500"]);
    assert_eq!(
        home.read(&settings(&home)),
        "\u{feff}# mine\r\n[capture.model]\r\nClaude_Code = \"b\" # why\r\n\r\n[task]\r\nbudget = 500\r\n"
    );
}

#[test]
fn an_unknown_key_is_reported_with_the_nearest_known_one() {
    let home = home();
    let faults: [(&[u8], &str); 7] = [
        (b"\r\n[recal]\r\n", "line 2: unknown key `recal`; did you mean `recall`?"),
        (b"[Recall]\nOn_Promt = true", "line 2: unknown key `On_Promt`; did you mean `on_prompt`?"),
        (b"exclude = ['~/private']", "line 1: `exclude` belongs under [history]"),
        (b"[graph]\nzebra = 1", "line 2: unknown key `zebra`; the keys here are `tools`"),
        (b"[history]\nexclude = []\nExclude = ['~/private']", "line 3: duplicate key"),
        (b"[history]\nexclude = ['~/S\xf8n']", "line 2: this is not UTF-8"),
        (b"[\0h\0i\0", "line 1: this is not UTF-8"),
    ];
    for (text, message) in faults {
        home.write(&settings(&home), text);
        home.terret(&["history", "index"]).fails(1, message);
    }
    home.write(&settings(&home), "");
    for (key, hint) in [
        ("recall.on_promt", "did you mean `recall.on_prompt`?"),
        ("budget", "did you mean `task.budget`?"),
        ("history.exclude", "`terret project exclude DIR`"),
    ] {
        home.terret(&["config", "set", key, "1"]).fails(2, hint);
    }
}

#[test]
fn a_manifest_reads_the_same_and_the_keys_that_it_gives_a_harness_keep_their_case() {
    let home = home();
    let folder = home.host().config_dir().join("terret/harnesses/quill.toml");
    let manifest = "Manifest = 1\nID = 'quill'\nName = 'Quíll'\nhome = ['~/.quill']\n[MCP]\nFile = '{home}/mcp.json'\n\
                    format = 'json'\nkey = ['mcpServers']\nEntry = { Command = '{program}', ARGS = ['{args}'] }\n";
    for (form, bytes) in saved(manifest) {
        home.write(folder.to_str().unwrap(), bytes);
        let printed = home.terret(&["harness", "print", "quill"]).success().stdout;
        assert!(printed.contains("\"Command\"") && printed.contains("\"ARGS\""), "{form}: {printed}");
    }
}

#[test]
fn payloads_and_selections_read_the_same() {
    let (home, payload) = home_and_payload(&[]);
    let submit = |bytes| home.terret_with_input(&["capture", "submit", "--json"], bytes).success().json();
    let receipts: Vec<Value> =
        saved(&format!("{payload:#}\n")).into_iter().map(|(_, bytes)| submit(bytes)).collect();
    assert!(receipts[0]["receiptId"].is_string() && receipts.iter().all(|receipt| *receipt == receipts[0]));

    let selection = json!({ "sessions": [{ "sessionRef": "00000001", "fromTurn": 1, "throughTurn": 2 }] });
    for (form, bytes) in saved(&format!("{selection:#}\n")) {
        home.write("list.json", bytes);
        assert_eq!(
            home.json(&["capture", "recover", "--selection", "~/list.json"])["recovery"]["done"],
            2,
            "{form}"
        );
    }
}

#[test]
fn exports_and_handoffs_read_the_same() {
    let source = home();
    ClaudeSession::new(&source, 1, "shop").turn("Søn's 缓存 🦀", "Done");
    ClaudeSession::new(&source, 2, "shop").turn("Second", "Done");
    source.json(&["memory", "add", "Søn's 缓存 🦀", "--kind", "fact"]);
    source.json(&["task", "protect", "Keep 缓存 🦀", "--session", "00000001"]);
    let printed = |args: &[&str]| saved(&source.terret(args).success().stdout).into_iter();
    let forms = printed(&["history", "export"])
        .zip(printed(&["memory", "export", "--all-projects"]))
        .zip(printed(&["handoff", "00000001"]));
    for (((form, sessions), (_, memory)), (_, capsule)) in forms {
        let home = home();
        home.terret_with_input(&["history", "import", "-"], sessions).success();
        assert_eq!(export(&home)[0]["turns"], export(&source)[0]["turns"], "{form}");
        home.terret_with_input(&["memory", "import", "-"], memory).success();
        assert_eq!(records(&home)[0]["statement"], "Søn's 缓存 🦀", "{form}");
        home.terret_with_input(&["handoff", "00000002", "--from", "-"], capsule).success();
        let task = home.terret(&["task", "show", "--session", "00000002"]).stdout;
        assert!(task.contains("Keep 缓存 🦀\n"), "{form}: {task}");
    }
    source.terret_with_input(&["history", "import", "-"], "\n\r\nnonsense").fails(1, "line 3:");
}

#[test]
fn an_import_drops_no_session_and_no_request_in_silence() {
    let home = home();
    let line = |harness: &str, key: &str| {
        json!({ "harness": harness, "nativeId": "s", "turns": [{ key: "Hi" }] }).to_string()
    };
    let import = |text: String| home.terret_with_input(&["history", "import", "-"], text);
    for between in ["", "\r"] {
        import([line("codex", "user"), line("pi", "user")].join(between))
            .fails(1, "give each a line of its own");
    }
    import(line("codex", "User")).fails(1, "`user` is not as");
    assert!(export(&home).is_empty());
    import(line("Claude_Code", "user")).success();
    assert_eq!(export(&home)[0]["harness"], "claude-code");
}

#[test]
fn a_day_is_the_same_in_any_spelling_and_a_doubtful_one_is_refused() {
    let home = home();
    let session = |day: &str| {
        let turn = json!({ "user": "Hi", "assistant": "Done", "at": format!("2025-11-{day}T09:00:00Z") });
        format!("{}\n", json!({ "harness": "codex", "nativeId": day, "turns": [turn] }))
    };
    home.terret_with_input(&["history", "import", "-"], ["22", "23", "24"].map(session).concat()).success();
    let id = home.json(&["memory", "add", "A fact", "--kind", "fact"])["id"].as_str().unwrap().to_owned();
    let days = [
        "2025-11-23",
        " 2025/11/23 ",
        "20251123",
        "23.11.2025",
        "11/23/2025",
        "23-Nov-2025",
        "NOVEMBER 23rd, 2025",
        "2025年11月23日",
    ];
    for day in days {
        let listed = home.json(&["history", "list", "--since", day, "--until", day]);
        assert_eq!(each(&listed["sessions"], "nativeId"), ["23"], "{day}");
        let edited = home.json(&["memory", "edit", &id, "--date", day]);
        assert_eq!(edited["occurredAt"], "2025-11-23T12:00:00Z", "{day}");
    }
    for (since, sessions) in
        [("2025-11-23 10:00", 1), ("2025-11-23t08:00:00z", 2), ("Nov 2025", 3), ("7D", 0), ("2 Weeks", 0)]
    {
        assert_eq!(
            items(&home.json(&["history", "list", "--since", since])["sessions"]).len(),
            sessions,
            "{since}"
        );
    }
    for (day, cause) in [
        ("01/02/2025", "either way round"),
        ("2025/2/30", "no such day"),
        ("23/11/25", "give a day"),
        ("before March 2025", "give a day"),
        ("Nov 23 2025 14:00", "give a day"),
    ] {
        home.terret(&["history", "list", "--since", day]).fails(2, cause);
        home.terret(&["context", "fact", "--since", day]).fails(2, cause);
    }
    home.terret(&["memory", "edit", &id, "--date", "01/02/2025"]).fails(2, "either way round");
    home.terret(&["memory", "edit", &id, "--date", "March 2025"]).fails(2, "must be a day");
}

#[test]
fn a_config_in_utf_16_is_refused_untouched_since_its_harness_cannot_read_it_either() {
    for file in [".codex/config.toml", ".codex/AGENTS.md"] {
        let home = home();
        home.write(file, saved("# mine\n").pop().unwrap().1);
        let before = home.users_files();
        home.terret(&["install", "codex"]).fails(1, "it is saved as UTF-16; save it as UTF-8");
        assert_eq!(home.users_files(), before);
    }
}

#[test]
fn the_main_job_runs_in_a_home_and_a_project_with_spaces_quotes_and_other_scripts() {
    let mut home = TestHome::below("Ana O'Neil & \"Søn\" $家 [1] 50%", env!("CARGO_BIN_EXE_terret"));
    let project = "my 'shop' \"é\" 店 *";
    home.repository(project);
    StandIn::install(&home);
    ClaudeSession::new(&home, 1, project).turn("Store orders in Postgres", "Done");
    CodexSession::new(&home, 2, project).turn("Index the orders", "Indexed");
    home.enter(project);
    let before = home.users_files();

    home.json(&["install", "claude", "codex", "--workspace", "."]);
    assert_eq!(items(&home.json(&["search", "orders", "--project", "."])["hits"]).len(), 2);
    grant(&home, &["--project", "."]);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    let answer = McpClient::connect(&home, json!({}))
        .call("get_work_context", json!({ "question": "orders in Postgres" }));
    assert!(answer.to_string().contains("Orders are stored in Postgres"), "{answer}");
    assert_eq!(home.json(&["doctor"])["ok"], true);
    assert_eq!(home.json(&["project", "exclude", ".", "--approved"])["sessions"], 2);
    assert!(export(&home).is_empty() && records(&home).is_empty());

    home.json(&["uninstall", "--all"]);
    let after = home.users_files();
    assert!(before.iter().all(|(name, content)| after[name] == *content || name.contains("stand-in")));
    assert_eq!(home.files_holding(".codex", "terret"), [""; 0]);
}

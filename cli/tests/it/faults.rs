//! A damaged database, a full disk, a read-only home and a crowd lose nothing, and end in a clear message.

use std::os::unix::fs::MetadataExt as _;
use std::os::unix::process::CommandExt as _;

use serde_json::json;
use terret_fixtures::{ClaudeSession, Run, StandIn, TestHome};

use crate::backup::{base_file, holdings, lived_in};
use crate::{export, grant, items, records, sync};

/// terret, under a shell's `ulimit`.
fn limited(home: &TestHome, limit: &str, args: &[&str], input: &[u8]) -> Run {
    let script = format!("trap '' XFSZ; ulimit {limit} && exec \"$0\" \"$@\"");
    let terret = home.command("terret").get_program().to_owned();
    home.finish(home.command("sh").args(["-c", &script]).arg(terret).args(args), input)
}

/// Overwrites all but the first page, and returns the file.
fn damage(home: &TestHome, file: &str) -> Vec<u8> {
    let mut bytes = std::fs::read(home.path(file)).unwrap();
    bytes[4096..].fill(0xAB);
    home.write(file, &bytes);
    bytes
}

#[test]
fn repair_reads_history_again_and_keeps_out_what_was_forgotten() {
    let home = lived_in();
    home.json(&["history", "forget", "00000002", "--approved"]);
    let (before, file) = (holdings(&home), base_file(&home, "history.db"));
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = 'sessions'";
    let page: usize = crate::database(&home, "history.db").query_row(sql, [], |row| row.get(0)).unwrap();
    let mut damaged = std::fs::read(home.path(&file)).unwrap();
    damaged[(page - 1) * 4096..page * 4096].fill(0xAB);
    home.write(&file, &damaged);
    home.terret(&["search", "walrus"]).fails(1, "`terret doctor --repair`");
    home.terret(&["base", "backup", "saved"]).fails(1, "`terret doctor --repair`");
    assert!(home.terret(&["doctor"]).stdout.contains("terret doctor --repair"));

    let repaired = home.terret(&["doctor", "--repair"]).stdout;
    assert!(repaired.contains("history.db was damaged") && repaired.contains("are sound"), "{repaired}");
    assert!(
        home.tree(&base_file(&home, "set-aside")).into_values().any(|file| file.as_ref() == Some(&damaged))
    );
    assert_eq!(holdings(&home), before);
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, alreadySynced 2", 3));
}

#[test]
fn records_find_their_projects_again_when_nothing_of_history_can_be_read() {
    let mut home = lived_in();
    home.enter("shop");
    home.json(&["memory", "add", "The heron wades", "--kind", "fact"]);
    damage(&home, &base_file(&home, "history.db"));
    assert!(home.terret(&["doctor", "--repair"]).stdout.contains("projects were found anew"));
    let listed = home.json(&["memory", "list"]);
    assert_eq!(
        crate::each(&listed["records"], "statement"),
        ["The heron wades", "The pelican eats at noon.", "The walrus eats at noon."]
    );
}

#[test]
fn repair_sets_aside_any_damaged_database_and_only_that() {
    let home = lived_in();
    home.json(&["install", "claude"]);
    home.json(&["base", "create", "./elsewhere"]);
    let databases = || {
        home.tree(home.data()).into_keys().filter(|name| name.ends_with(".db") && !name.contains("set-aside"))
    };
    let all: Vec<String> = databases().collect();
    assert!(all.len() >= 7, "{all:?}");
    for (number, name) in all.iter().enumerate() {
        let garbage = format!("garbage {number}, which is long enough to be taken for a header. ").repeat(9);
        home.write(&format!("{}/{name}", home.data()), &garbage);
        let found = home.terret(&["doctor"]);
        assert!(found.code == Some(1) && found.stdout.contains(&format!("{name} is damaged")), "{found}");
        let repaired = home.terret(&["doctor", "--repair"]).success().stdout;
        assert_eq!(repaired.matches("was damaged").count(), 1, "{repaired}");
        assert_eq!(home.files_holding(&base_file(&home, "set-aside"), &garbage).len(), 1);
    }
}

#[test]
fn repair_mends_an_index_that_sqlite_finds_sound_and_a_backup_mends_the_records() {
    let mut home = lived_in();
    home.json(&["base", "backup", "saved"]);
    let before = holdings(&home);
    crate::database(&home, "history.db").execute("DELETE FROM index_blocks", []).unwrap();
    let hits = |home: &TestHome| items(&home.json(&["search", "walrus"])["hits"]).len();
    assert_eq!(hits(&home), 0);
    home.terret(&["doctor", "--repair"]);
    assert_eq!(hits(&home), 1);

    damage(&home, &base_file(&home, "hub.db"));
    home.terret(&["memory", "list"]).fails(1, "`terret doctor --repair`");
    home.json(&["base", "restore", "saved", "--approved"]);
    assert_eq!(holdings(&home), before);
    home.set("CLAUDECODE", "1");
    home.terret(&["doctor", "--repair"]).fails(1, "only the user");
}

/// A limit on the size of files makes writes fail part of the way, as a full disk does.
#[test]
fn a_write_that_fails_part_of_the_way_loses_nothing() {
    let home = lived_in();
    home.json(&["base", "backup", "saved"]);
    home.write(".codex/config.toml", format!("# {}\n", "mine ".repeat(60_000)));
    let (before, files) = (holdings(&home), home.users_files());
    let long: String = (0..60_000).map(|number| format!("w{number} ")).collect();
    let session = json!({ "harness": "codex", "nativeId": "big", "turns": [{ "user": long }] }).to_string();
    let commands: [&[&str]; 4] = [
        &["history", "import", "-"],
        &["install", "codex"],
        &["base", "backup", "second"],
        &["base", "restore", "saved", "--approved"],
    ];
    for (blocks, args) in [0, 16, 72].into_iter().flat_map(|blocks| commands.map(|args| (blocks, args))) {
        let run = limited(&home, &format!("-f {blocks}"), args, session.as_bytes()).fails(1, "space");
        assert!(run.stderr.starts_with("error: "), "{run}");
        assert!(holdings(&home) == before && home.users_files() == files, "{blocks} {args:?}");
    }
    limited(&home, "-f 0", &["config", "set", "task.budget", "500"], b"").fails(1, "space");
    assert_eq!(home.json(&["config", "show"])["task"]["budget"], 800);
    home.terret_with_input(&["history", "import", "-"], session).success();
    assert_eq!(export(&home).len(), 4);
}

#[test]
fn a_read_only_home_is_named_and_left_as_it_is() {
    let home = lived_in();
    home.json(&["base", "backup", "saved"]);
    ClaudeSession::new(&home, 4, "shop").turn("New", "Done");
    let terret = home.command("terret").get_program().to_owned();
    home.finish(home.command("cp").arg(terret).arg(home.bin().join("copy")), b"").success();
    home.add_tool("chmod");
    let chmod = |mode: &str| home.finish(home.command("chmod").args(["-R", mode, ".."]), b"").success();
    chmod("a=rX");
    let (before, is_root) = (home.tree(""), home.path("").metadata().unwrap().uid() == 0);
    let commands: [&[&str]; 8] = [
        &["search", "walrus"],
        &["sync"],
        &["memory", "add", "A fact", "--kind", "fact"],
        &["config", "set", "task.budget", "500"],
        &["install", "codex"],
        &["base", "create", "new"],
        &["base", "restore", "saved", "--approved"],
        &["doctor", "--repair"],
    ];
    let run = |args: &[&str]| {
        let mut command = home.command("copy");
        if is_root {
            // No permission binds root.
            command.uid(65534).gid(65534);
        }
        home.finish(command.args(args), b"")
    };
    let (runs, after) = (commands.map(run), home.tree(""));
    chmod("u+w");
    for run in runs {
        assert!(
            run.code == Some(1) && run.to_string().contains("writable") && !run.stdout.contains("is damaged"),
            "{run}"
        );
    }
    assert!(before == after);
}

#[test]
fn eight_different_commands_at_once_all_finish_and_pay_once() {
    let home = crate::home();
    let model = StandIn::install(&home);
    for number in 1..=3 {
        ClaudeSession::new(&home, number, "shop").turn(&format!("Turn {number}"), "Done");
    }
    grant(&home, &[]);
    let commands: [&[&str]; 8] = [
        &["sync"],
        &["sync"],
        &["base", "backup", "saved"],
        &["history", "index", "--rebuild"],
        &["memory", "add", "A fact", "--kind", "fact"],
        &["config", "set", "task.budget", "500"],
        &["config", "set", "recall.on_prompt", "true"],
        &["install", "codex"],
    ];
    for child in commands.map(|args| home.command("terret").args(args).spawn().unwrap()) {
        home.outcome(child.wait_with_output().unwrap()).success();
    }
    assert_eq!((model.calls(), export(&home).len(), records(&home).len()), (3, 3, 4));
    assert_eq!(home.json(&["base", "restore", "saved", "--base", "copy"])["sessions"], 3);
}

#[test]
fn eight_changes_of_settings_at_once_are_all_kept() {
    let home = crate::home();
    let folders: Vec<String> = (0..6).map(|number| format!("private{number}")).collect();
    let mut commands =
        vec![vec!["config", "set", "task.budget", "500"], vec!["config", "set", "recall.on_prompt", "true"]];
    for folder in &folders {
        home.write(&format!("{folder}/file"), "");
        commands.push(vec!["project", "exclude", folder, "--approved"]);
    }
    let children: Vec<_> =
        commands.iter().map(|args| home.command("terret").args(args).spawn().unwrap()).collect();
    for child in children {
        home.outcome(child.wait_with_output().unwrap()).success();
    }
    let settings = home.json(&["config", "show"]);
    let found = json!([
        items(&settings["history"]["exclude"]).len(),
        settings["task"]["budget"],
        settings["recall"]["onPrompt"]
    ]);
    assert_eq!(found, json!([6, 500, true]));
}

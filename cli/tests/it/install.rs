use std::os::unix::fs::symlink;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use terret_fixtures::{StandIn, TestHome};

use crate::{each, grant, home, items, text};

const CODEX_CONFIG: &str = "# my settings\nmodel = \"o3\"  # fast\n\n[mcp_servers.db]\ncommand = \"db\"\nenv = { KEY = \"CANARY\" }\n";
const CLAUDE_STATE: &str = "{\n  \"theme\": \"dark\",\n  \"primaryApiKey\": \"CANARY\"\n}";
const INSTALL_BOTH: [&str; 3] = ["install", "codex", "claude"];

fn lived_in_home() -> TestHome {
    let home = home();
    home.write(".codex/config.toml", CODEX_CONFIG);
    home.write(".claude.json", CLAUDE_STATE);
    home.write(".claude/CLAUDE.md", "Be brief.\n");
    home
}

#[test]
fn install_wires_both_and_says_what_is_left() {
    let home = lived_in_home();
    insta::assert_snapshot!("install", home.terret(&["install", "--all"]));
    let files = home.users_files().into_iter();
    let files: String = files
        .filter_map(|(name, bytes)| Some(format!("──── {name}\n{}\n", String::from_utf8(bytes?).unwrap())))
        .collect();
    insta::assert_snapshot!("installed_files", home.stable(&files));
}

#[test]
fn a_second_install_changes_nothing_and_uninstall_restores_everything() {
    for home in [home(), lived_in_home()] {
        let before = home.users_files();
        assert_eq!(items(&home.json(&INSTALL_BOTH)["changes"]).len(), 10);
        let installed = home.users_files();
        assert_eq!(home.json(&["install", "CLAUDE_CODE", "Codex"]), json!({ "changes": [] }));
        assert_eq!(home.users_files(), installed);
        home.json(&["uninstall", "--all"]);
        assert_eq!(home.users_files(), before);
        assert_eq!(home.json(&["uninstall", "--all"]), json!({ "changes": [] }));
    }
}

#[test]
fn uninstall_keeps_what_was_added_since() {
    let home = home();
    home.json(&INSTALL_BOTH);
    home.append(".codex/config.toml", "\n[tui]\ntheme = 'dark'\n");
    home.append(".claude/CLAUDE.md", "Mine.\n");
    home.append(".claude/skills/terret-recall-past-work/SKILL.md", "Also check the wiki.\n");
    home.write(".codex/skills/mine/SKILL.md", "mine");
    home.write(".claude.json", home.read(".claude.json").replacen('{', "{\n  \"numStartups\": 1,", 1));

    let run = home.terret(&["uninstall", "--all"]).success();
    assert!(run.stderr.contains("SKILL.md has your own edits"), "{run}");
    assert_eq!(home.read(".codex/config.toml"), "\n[tui]\ntheme = 'dark'\n");
    assert_eq!(home.read(".claude/CLAUDE.md"), "Mine.\n");
    assert_eq!(home.read(".claude.json"), "{\n  \"numStartups\": 1\n}");
    assert!(home.read(".claude/skills/terret-recall-past-work/SKILL.md").ends_with("wiki.\n"));
    assert_eq!(Vec::from_iter(home.tree(".codex/skills").into_keys()), ["mine", "mine/SKILL.md"]);
}

#[test]
fn uninstall_works_without_the_journal() {
    let home = lived_in_home();
    home.json(&["install", "codex"]);
    std::fs::remove_dir_all(home.path(home.data())).unwrap();
    home.json(&["uninstall", "codex"]);
    assert_eq!(home.read(".codex/config.toml"), CODEX_CONFIG);
    assert_eq!(home.files_holding(".codex", "terret"), [""; 0]);
}

#[test]
fn dry_run_shows_only_our_lines_and_writes_nothing() {
    let home = lived_in_home();
    home.write(".claude.json", r#"{"primaryApiKey":"CANARY","mcpServers":{}}"#);
    let before = home.tree("");
    for args in [&["--dry-run"][..], &["--dry-run", "--json"]] {
        let run = home.terret(&[&INSTALL_BOTH[..], args].concat()).success();
        assert!(
            run.stdout.contains("alwaysLoad")
                && !run.stdout.contains("CANARY")
                && !run.stdout.contains("Be brief"),
            "{run}"
        );
    }
    assert_eq!(home.tree(""), before);

    home.json(&["install", "codex"]);
    insta::assert_snapshot!(home.terret(&[
        "install",
        "codex",
        "--dry-run",
        "--executable",
        "/opt/my $apps/terret"
    ]));
}

#[test]
fn check_reports_drift_by_its_exit_code() {
    let home = lived_in_home();
    let check = || home.terret(&["install", "codex", "--check", "--json"]);
    assert_eq!(check().code, Some(1));
    home.json(&["install", "codex"]);
    assert_eq!(check().code, Some(0));
    assert_eq!(home.json(&["status"])["harnesses"][0]["wired"], true);

    home.write(".codex/config.toml", CODEX_CONFIG);
    let drift = check();
    assert_eq!((drift.code, each(&drift.json()["changes"], "action")), (Some(1), vec![&json!("update")]));
    assert_eq!(home.json(&["status"])["harnesses"][0]["wired"], false);
    assert_eq!(home.read(".codex/config.toml"), CODEX_CONFIG);
}

#[test]
fn a_refusal_names_file_and_line_and_writes_nothing_anywhere() {
    let cases: [(&str, &[u8]); 8] = [
        (".codex/config.toml", b"key = 'CANARY'\n[features\n"),
        (".codex/config.toml", b"\n[mcp_servers.terret]\ncommand = 'theirs'\n"),
        (".claude.json", b"{ // mine\n \"theme\": \"dark\", }"),
        (".claude.json", b"{\n\"mcpServers\": {\n\"terret\": {\"command\": \"theirs\"}}}"),
        (".claude/CLAUDE.md", b"Mine.\n<!-- terret:begin -->\nMine too.\n"),
        (".claude/CLAUDE.md", b"fine\ncaf\xe9\n"),
        (".claude/CLAUDE.md", b"\xff\xfeM\0"),
        (".claude/skills/terret-recall-past-work/SKILL.md", b"Someone else's."),
    ];
    let refusal = |(file, content): (&str, &[u8])| {
        let home = lived_in_home();
        home.write(file, content);
        let before = home.tree("");
        let run = home.terret(&INSTALL_BOTH);
        assert_eq!(home.tree(""), before, "{run}");
        run.to_string()
    };
    insta::assert_snapshot!(cases.map(refusal).concat());
}

#[test]
fn a_file_that_cannot_be_replaced_safely_is_refused() {
    let home = lived_in_home();
    home.chmod(".claude.json", 0o444);
    home.terret(&INSTALL_BOTH).fails(1, "read-only").fails(1, "terret harness print");
    home.chmod(".claude.json", 0o600);
    std::fs::hard_link(home.path(".claude.json"), home.path("twin")).unwrap();
    home.terret(&INSTALL_BOTH).fails(1, "hard links");
    assert_eq!(home.read(".codex/config.toml"), CODEX_CONFIG);
}

#[test]
fn links_and_modes_survive_and_backups_are_private() {
    let home = lived_in_home();
    home.write("dotfiles/codex.toml", CODEX_CONFIG);
    home.chmod("dotfiles/codex.toml", 0o664);
    home.chmod(".claude.json", 0o600);
    std::fs::remove_file(home.path(".codex/config.toml")).unwrap();
    symlink("../dotfiles/codex.toml", home.path(".codex/config.toml")).unwrap();
    symlink("../dotfiles/not-yet.md", home.path(".codex/AGENTS.md")).unwrap();
    let before = home.users_files();

    home.json(&INSTALL_BOTH);
    assert!(home.path(".codex/config.toml").is_symlink() && home.path(".codex/AGENTS.md").is_symlink());
    assert!(home.read("dotfiles/codex.toml").contains("[mcp_servers.terret]"));
    assert_eq!((home.mode("dotfiles/codex.toml"), home.mode(".claude.json")), (0o664, 0o600));
    let backups = home.files_holding("", "CANARY").into_iter().filter(|name| name.starts_with(home.data()));
    assert_eq!(backups.map(|name| home.mode(&name)).collect::<Vec<_>>(), [0o600, 0o600]);

    home.json(&["uninstall", "--all"]);
    assert_eq!(home.users_files(), before);
}

#[test]
fn files_that_move_into_dotfiles_after_the_install_keep_their_links() {
    let home = lived_in_home();
    home.json(&INSTALL_BOTH);
    home.write("dotfiles/README", "");
    for (from, to) in [
        (".codex/config.toml", "dotfiles/config.toml"),
        (".codex/AGENTS.md", "dotfiles/AGENTS.md"),
        (".claude", "dotfiles/claude"),
    ] {
        std::fs::rename(home.path(from), home.path(to)).unwrap();
        symlink(home.path(to), home.path(from)).unwrap();
    }
    assert_eq!(home.json(&INSTALL_BOTH), json!({ "changes": [] }));
    home.json(&["uninstall", "--all"]);
    assert!(
        [".codex/config.toml", ".codex/AGENTS.md", ".claude"].iter().all(|link| home.path(link).is_symlink())
    );
    assert_eq!([home.read(".codex/config.toml"), home.read(".codex/AGENTS.md")], [CODEX_CONFIG, ""]);
    assert_eq!(Vec::from_iter(home.tree("dotfiles/claude").into_keys()), ["CLAUDE.md"]);
}

#[test]
fn a_file_that_two_harnesses_share_keeps_its_block_until_the_last_goes() {
    let home = lived_in_home();
    symlink("../.claude/CLAUDE.md", home.path(".codex/AGENTS.md")).unwrap();
    home.json(&INSTALL_BOTH);
    let blocks = || home.read(".claude/CLAUDE.md").matches("terret:begin").count();
    assert_eq!(blocks(), 1);
    home.json(&["uninstall", "claude"]);
    assert_eq!(blocks(), 1);
    home.json(&["uninstall", "codex"]);
    assert_eq!(home.read(".claude/CLAUDE.md"), "Be brief.\n");
}

#[test]
fn codex_guidance_follows_the_live_instructions_file() {
    let home = home();
    home.write(".codex/AGENTS.md", "Plain.\n");
    home.write(".codex/AGENTS.override.md", " \n");
    let holders = || {
        home.json(&["install", "codex"]);
        home.files_holding(".codex", "terret:begin")
    };
    assert_eq!(holders(), ["AGENTS.md"]);
    home.write(".codex/AGENTS.override.md", "Override.\n");
    assert_eq!(holders(), ["AGENTS.override.md"]);
    home.write(".codex/AGENTS.override.md", home.read(".codex/AGENTS.override.md").replace("Override.", ""));
    assert_eq!(holders(), ["AGENTS.md"], "our block alone must not hide AGENTS.md");
}

#[test]
fn moved_homes_and_named_bases_are_honoured() {
    let mut home = home();
    home.set("CODEX_HOME", home.path("Søn's \"codex\""));
    home.set("CLAUDE_CONFIG_DIR", home.path(".claude"));
    let before = home.users_files();
    home.json(&INSTALL_BOTH);
    home.json(&["install", "codex", "claude", "--base", "Work"]);
    let state: serde_json::Value = serde_json::from_str(&home.read(".claude/.claude.json")).unwrap();
    assert_eq!(
        home.stable(&state["mcpServers"]["terret-work"]["args"].to_string()),
        r#"["mcp","--base","[DATA]/work"]"#
    );
    home.terret(&["install", "codex", "--base", "./elsewhere/work"]).fails(1, "the name `work` is held by");

    // The journal knows where they were, whatever the shell says now.
    home.unset("CODEX_HOME");
    home.json(&["uninstall", "--all"]);
    assert!(home.read("Søn's \"codex\"/config.toml").starts_with("[mcp_servers.terret-work]"));
    home.json(&["uninstall", "--all", "--base", "work"]);
    assert_eq!(home.users_files(), before);
}

#[test]
fn install_waits_for_the_harnesses_lock_and_takes_over_an_abandoned_one() {
    let home = lived_in_home();
    let lock = home.path(".claude.json.lock");
    std::fs::create_dir(&lock).unwrap();
    let install = home.command("terret").args(["install", "claude"]).spawn().unwrap();
    terret_fixtures::wait_until("terret has planned", || {
        home.path(home.data()).join(".install/lock").exists()
    });
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!(home.read(".claude.json"), CLAUDE_STATE);
    home.write(".claude.json", "{\"written\": \"meanwhile\"}");
    std::fs::remove_dir(&lock).unwrap();
    home.outcome(install.wait_with_output().unwrap()).success();

    std::fs::create_dir(&lock).unwrap();
    std::fs::File::open(&lock)
        .unwrap()
        .set_modified(terret_fixtures::now() - Duration::from_secs(60))
        .unwrap();
    home.json(&["uninstall", "claude"]);
    assert_eq!((home.read(".claude.json").as_str(), lock.exists()), ("{\"written\": \"meanwhile\"}", false));
}

#[test]
fn all_takes_only_detected_harnesses_and_a_missing_choice_is_wrong_usage() {
    let home = home();
    home.terret(&["install", "--all"]).fails(1, "found no harness");
    home.terret(&["install"]).fails(2, "<HARNESS|--all|");
    home.terret(&["install", "vim"]).fails(2, "choose from codex, claude-code");
    home.write(".codex/config.toml", "");
    assert_eq!(each(&home.json(&["install", "--all"])["changes"], "harness"), ["codex"; 5]);
}

#[test]
fn uninstall_ends_that_harnesses_grant() {
    let home = home();
    StandIn::install(&home);
    grant(&home, &["--harness", "claude,codex"]);
    home.json(&["uninstall", "claude"]);
    let status = home.json(&["status"]);
    assert_eq!(
        each(&status["harnesses"], "capture").iter().map(|capture| capture.is_null()).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn harness_list_and_print_write_nothing() {
    let home = home();
    StandIn::install(&home);
    let before = home.tree("");
    let mut list = home.json(&["harness", "list"]);
    list["harnesses"].as_array_mut().unwrap().truncate(2);
    insta::assert_snapshot!(
        home.stable(&format!("{list:#}")).replace(text(&list["harnesses"][1]["program"]), "[CLAUDE]")
    );
    insta::assert_snapshot!(home.terret(&["harness", "print", "codex"]));
    assert_eq!(
        home.terret(&["harness", "print", "claude"]).json()["mcpServers"]["terret"]["alwaysLoad"],
        true
    );
    assert_eq!(home.tree(""), before);
}

/// A file that may be absent, and is saved in one of the ways that editors save.
fn file(texts: &'static [&'static str]) -> impl Strategy<Value = Option<String>> {
    prop::option::weighted(0.8, (prop::sample::select(texts), any::<[bool; 3]>())).prop_map(|choice| {
        let (text, [bom, crlf, final_newline]) = choice?;
        let text =
            format!("{}{text}{}", if bom { "\u{feff}" } else { "" }, if final_newline { "\n" } else { "" });
        Some(if crlf { text.replace('\n', "\r\n") } else { text })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    /// The editors' own property test covers far more texts. This one covers files, folders and the journal.
    #[test]
    fn install_then_uninstall_is_no_change(
        codex in file(&["", CODEX_CONFIG, "mcp_servers = { a = { command = 'a' } }", "mcp_servers.a.command = 'a'\nb = 1"]),
        claude in file(&["", "{}", "{ \"mcpServers\": { } }", CLAUDE_STATE, "{\n\t\"cut\": \"\\ud83d\"\n}"]),
        agents in file(&["", "# Rules\n\n- one"]),
        memory in file(&["", "Be brief.\n"]),
        first_out in prop::sample::select(&["codex", "claude"][..]),
    ) {
        let home = home();
        for (name, text) in [(".codex/config.toml", codex), (".claude.json", claude), (".codex/AGENTS.md", agents), (".claude/CLAUDE.md", memory)] {
            text.map(|text| home.write(name, text));
        }
        let before = home.users_files();
        home.json(&INSTALL_BOTH);
        home.json(&["install", "--all", "--check"]);
        home.json(&["uninstall", first_out]);
        home.json(&["uninstall", "--all"]);
        prop_assert_eq!(home.users_files(), before);
    }
}

#[test]
fn wiring_outlasts_the_folder_of_a_package_runner() {
    let runners = [
        ".npm/_npx/1f2e/node_modules",
        ".cache/pnpm/dlx/1f2e/node_modules",
        "bunx-0-terret@latest/node_modules",
    ];
    for folder in runners {
        let (home, file) = (home(), format!("{folder}/terret/bin/terret"));
        let scheduler = terret_fixtures::StandInScheduler::install(&home, "crontab");
        let program = home.write(&file, "");
        home.chmod(&file, 0o755);
        home.finish(home.command("cp").arg(env!("CARGO_BIN_EXE_terret")).arg(&program), b"").success();
        let run = |args: &[&str]| home.finish(home.command("env").arg(&program).args(args), b"").success();
        run(&["install", "codex", "--dry-run"]);
        assert!(home.tree(home.data()).is_empty());
        run(&["install", "codex", "--hooks"]);
        run(&["history", "schedule", "60"]);
        std::fs::remove_dir_all(home.path(folder)).unwrap();

        assert_eq!(home.files_holding(".codex", "node_modules"), [""; 0]);
        assert!(home.read(".codex/config.toml").contains("terret/.bin/terret"));
        assert!(home.terret(&["doctor"]).stdout.contains("answers MCP"));
        scheduler.fire().success();
    }
}

//! What `install` does to the lists of hooks.

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::hooks::{RULE, SETTINGS, hooked, payload, told};
use crate::{each, home, items, text};

const CODEX: &str = ".codex/hooks.json";

fn group(command: &str) -> Value {
    json!({ "hooks": [{ "type": "command", "command": command }] })
}

fn change(home: &TestHome, file: &str, edit: impl FnOnce(&mut Vec<Value>)) {
    let mut config: Value = serde_json::from_str(&home.read(file)).unwrap();
    edit(config["hooks"]["Stop"].as_array_mut().unwrap());
    home.write(file, format!("{config:#}"));
}

/// The commands of each group for `Stop`.
fn commands(home: &TestHome, file: &str) -> Vec<String> {
    let config: Value = serde_json::from_str(&home.read(file)).unwrap();
    let joined =
        |group: &Value| each(&group["hooks"], "command").into_iter().map(text).collect::<Vec<_>>().join(", ");
    items(&config["hooks"]["Stop"]).iter().map(|group| home.stable(&joined(group))).collect()
}

#[test]
fn hooks_are_opt_in_are_kept_by_later_installs_and_go_without_a_trace() {
    let home = home();
    let mine = "\u{feff}{\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"mine\"}]}], \"PreCompact\": [ ]},\r\n\t\"n\": 1.50\r\n}";
    home.write(SETTINGS, mine);
    let (shop, _) = (home.repository("shop"), home.repository("api"));
    let before = home.users_files();
    home.json(&["install", "claude", "codex"]);
    assert!(home.read(SETTINGS) == mine && !home.path(CODEX).exists());

    insta::assert_snapshot!(
        "dry_run",
        home.terret(&["install", "codex", "--workspace", "shop", "--dry-run"])
    );
    let run = home.terret(&["install", "claude", "codex", "--workspace", "shop", "--json"]).success();
    assert!(run.stderr.contains("Codex runs no new or changed hook until you allow it"), "{run}");
    assert!(!home.read(".codex/config.toml").contains("trusted_hash"));
    insta::assert_snapshot!("codex_hooks", home.stable(&home.read(CODEX)));

    let printed = home.json(&["harness", "print", "codex", "--part", "hooks"]);
    assert_eq!(printed["text"], home.read(CODEX).replace(&format!(" --workspace {}", shop.display()), ""));

    let once = home.users_files();
    for args in
        [&["install", "--all"][..], &["install", "claude", "codex", "--workspace", shop.to_str().unwrap()]]
    {
        assert_eq!(home.terret(&[args, &["--json"]].concat()).success().stderr, "");
        assert!(home.users_files() == once);
    }
    home.json(&["install", "codex", "--workspace", "api"]);
    assert!(commands(&home, CODEX)[0].ends_with("--workspace [HOME]/api --workspace [HOME]/shop"));

    home.json(&["install", "claude", "--no-hooks"]);
    assert!(home.read(SETTINGS) == mine && home.read(".claude.json").contains("terret"));
    home.json(&["uninstall", "--all"]);
    assert!(home.users_files() == before);
}

#[test]
fn the_users_hooks_keep_their_places() {
    let home = home();
    for file in [SETTINGS, CODEX] {
        home.write(file, json!({ "hooks": { "Stop": [group("mine")] } }).to_string());
    }
    home.json(&["install", "claude", "codex", "--hooks"]);
    for file in [SETTINGS, CODEX] {
        change(&home, file, |groups| {
            groups[1]["hooks"][0]["timeout"] = 77.into();
            groups.push(group("mine2"));
        });
    }
    home.json(&["install", "--all", "--executable", "/opt/new/terret"]);
    assert_eq!(
        commands(&home, CODEX),
        ["mine", "/opt/new/terret hook codex Stop --base [DATA]/default", "mine2"]
    );
    assert!(home.read(CODEX).contains("77"));

    home.json(&["uninstall", "--all"]);
    assert_eq!(commands(&home, SETTINGS), ["mine", "mine2"]);
    // Codex trusts a hook by its position.
    assert_eq!(commands(&home, CODEX), ["mine", "", "mine2"]);
}

#[test]
fn a_wrapper_is_left_alone_and_a_shared_group_keeps_the_users_hook() {
    let home = hooked(&["claude", "codex"]);
    change(&home, SETTINGS, |groups| {
        groups[0] = group(&format!("sh -c 'log && {}'", text(&groups[0]["hooks"][0]["command"])));
    });
    change(&home, CODEX, |groups| {
        groups[0]["hooks"].as_array_mut().unwrap().push(json!({ "command": "mine" }))
    });
    let wrapped = commands(&home, SETTINGS);
    home.json(&["install", "--all", "--executable", "/opt/new/terret"]);
    assert_eq!(commands(&home, SETTINGS), wrapped);
    let run = home.terret(&["uninstall", "--all"]).success();
    assert!(run.stderr.contains("settings.json has your own edits"), "{run}");
    assert_eq!((commands(&home, SETTINGS), commands(&home, CODEX)), (wrapped, vec!["mine".to_owned()]));
}

#[test]
fn hooks_are_found_without_the_journal() {
    let home = hooked(&["claude"]);
    std::fs::remove_dir_all(home.path(&format!("{}/.install", home.data()))).unwrap();
    home.json(&["install", "claude"]);
    assert!(told(&home, "SessionStart", json!({})).contains(RULE));
    home.json(&["uninstall", "claude"]);
    assert!(!home.read(SETTINGS).contains("terret"));
}

#[test]
fn awkward_paths_reach_the_program_as_they_are() {
    let mut home = home();
    let (folder, base) = ("Ana O'Neil & Søn/*my $apps `x` \"y\"", "~/it's; a $base");
    home.enter(folder);
    let program = home.path(&format!("{folder}/terret"));
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_terret"), &program).unwrap();
    home.json(&["memory", "add", RULE, "--kind", "constraint", "--base", base]);
    let install =
        ["install", "claude", "--workspace", ".", "--base", base, "--executable", program.to_str().unwrap()];
    home.json(&install);
    assert!(
        crate::hooks::fire(&home, SETTINGS, "SessionStart", payload(&home, folder, json!({})))
            .stdout
            .contains(RULE)
    );
    assert_eq!(home.json(&install)["changes"], json!([]));
    home.json(&["uninstall", "claude", "--base", base]);
    assert!(!home.path(SETTINGS).exists());
}

#[test]
fn two_bases_cannot_act_in_one_folder() {
    let home = hooked(&["claude", "codex"]);
    home.write("shop/src/main.rs", "");
    home.repository("shop-two");
    let before = home.users_files();
    for flags in [&["--workspace", "src"][..], &["--workspace", "~"], &["--hooks"]] {
        let run = home.terret(&[&["install", "codex", "--base", "work"], flags].concat());
        run.fails(1, "already act there");
    }
    home.terret(&["install", "codex", "--workspace", "gone"])
        .fails(1, "the workspace `gone` is not a folder");
    home.terret(&["install", "codex", "--project", "--hooks"]).fails(2, "cannot be used with");
    assert!(home.users_files() == before);

    home.json(&["install", "codex", "--base", "work", "--workspace", "../shop-two"]);
    home.json(&["base", "rename", "work", "job"]);
    assert!(
        commands(&home, CODEX).last().unwrap().ends_with("--base [DATA]/job --workspace [HOME]/shop-two")
    );
    home.json(&["uninstall", "--all"]);
    home.json(&["uninstall", "--all", "--base", "job"]);
    assert!(!home.path(CODEX).exists());
}

#[test]
fn a_list_that_is_none_stops_the_install() {
    let home = home();
    home.write(SETTINGS, "{\n\"hooks\": { \"Stop\": \"mine\" } }");
    let before = home.users_files();
    home.terret(&["install", "claude", "--hooks"]).fails(1, "line 2: `hooks.Stop` is not a list");
    assert!(home.users_files() == before);
}

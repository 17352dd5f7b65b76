//! Several memories side by side.

use serde_json::json;
use terret_fixtures::{McpClient, TestHome};

use crate::{each, home};

fn remember(home: &TestHome, base: &str, statement: &str) {
    home.json(&["memory", "add", statement, "--kind", "decision", "--base", base]);
}

fn names(home: &TestHome) -> Vec<String> {
    each(&home.json(&["base", "list"])["bases"], "name").iter().map(|name| crate::text(name).into()).collect()
}

#[test]
fn bases_coexist_in_one_harness_and_answers_name_theirs() {
    let home = home();
    assert!(names(&home).is_empty());
    assert_eq!([1, 2].map(|_| home.json(&["base", "create", "Work"])["created"].take()), [true, false]);
    home.json(&["base", "create", "~/sync/notes"]);
    for base in ["default", "work", "notes"] {
        home.json(&["install", "codex", "--base", base]);
        remember(&home, base, &format!("Giraffes are kept in {base}."));
    }
    insta::assert_snapshot!(format!(
        "{}{}",
        home.terret(&["base", "list"]),
        home.stable(&home.read(".codex/config.toml"))
    ));
    for base in ["default", "work", "notes"] {
        let answer = home.json(&["context", "giraffes", "--base", base]);
        assert_eq!(
            (&answer["base"], each(&answer["records"], "statement")),
            (&json!(base), vec![&json!(format!("Giraffes are kept in {base}."))])
        );
        assert_eq!(home.json(&["search", "giraffes", "--base", base])["base"], base);
    }
}

#[test]
fn a_name_belongs_to_one_folder() {
    let home = home();
    home.json(&["install", "codex", "--base", "~/a/work"]);
    let before = home.tree("");
    for command in [&["install", "claude", "--base", "~/b/work"][..], &["base", "create", "~/b/work"]] {
        home.terret(command).fails(1, "a/work").fails(1, "terret base rename");
    }
    assert_eq!(home.tree(""), before);

    home.json(&["base", "rename", "~/a/work", "old"]);
    home.json(&["install", "codex", "--base", "~/b/work"]);
    assert_eq!(names(&home), ["old", "work"]);
    let config = home.stable(&home.read(".codex/config.toml"));
    assert!(
        config.contains("[mcp_servers.terret-old]") && config.matches("[mcp_servers.").count() == 2,
        "{config}"
    );
    for taken in ["work", "default"] {
        home.terret(&["base", "rename", "old", taken]).fails(1, "is held by");
    }

    std::fs::remove_dir_all(home.path("b")).unwrap();
    home.terret(&["install", "codex", "--base", "~/c/work"]).fails(1, "that base is gone");
}

#[test]
fn a_rename_takes_records_and_wiring_along() {
    let mut home = home();
    home.enter("shop");
    remember(&home, "work", "Giraffes are tall.");
    home.json(&["install", "claude", "--base", "work", "--read-only"]);
    home.json(&["install", "codex", "--project", "--base", "work"]);
    home.json(&["base", "rename", "work", "job"]);

    assert_eq!(names(&home), ["job"]);
    assert_eq!(
        home.json(&["context", "giraffes", "--base", "job"])["records"][0]["statement"],
        "Giraffes are tall."
    );
    assert_eq!(
        home.users_files()
            .into_iter()
            .filter(|(name, bytes)| name.contains("terret-work")
                || String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()).contains("terret-work"))
            .count(),
        0
    );
    assert!(
        home.read(".claude.json").contains("--read-only")
            && home.read("shop/.codex/config.toml").contains("terret/job")
    );
    home.terret(&["install", "claude", "--base", "job", "--check"]).success();
    home.terret(&["base", "rename", "work", "other"]).fails(1, "there is no base");
    home.terret(&["base", "rename", "job", "a/b"]).fails(2, "cannot name a base");
}

#[test]
fn a_rename_that_a_config_refuses_changes_nothing() {
    let home = home();
    home.json(&["install", "codex", "--base", "work"]);
    home.append(".codex/config.toml", "[mcp_servers.terret-job]\ncommand = 'theirs'\n");
    let before = home.users_files();
    home.terret(&["base", "rename", "work", "job"]).fails(1, "is not terret's entry");
    assert_eq!((names(&home), home.users_files()), (vec!["work".to_owned()], before));
}

#[test]
fn removal_previews_needs_the_user_and_deletes_only_terrets_files() {
    let mut home = home();
    home.write("notes/mine.txt", "mine");
    let before = home.users_files();
    remember(&home, "~/notes", "Giraffes are tall.");
    home.json(&["install", "codex", "--base", "~/notes"]);
    let wired = home.users_files();

    let preview = home.terret(&["base", "remove", "notes"]).fails(2, "--approved").stdout;
    assert!(
        preview.contains("Would remove ~/.codex/config.toml")
            && preview.contains("Would delete ~/notes/hub.db"),
        "{preview}"
    );
    assert_eq!(home.json(&["base", "remove", "notes", "--dry-run"])["removed"], false);
    assert!(
        home.terret_at_terminal(&["base", "remove", "notes"], "\n")
            .success()
            .stdout
            .contains("Nothing was deleted")
    );
    home.set("CLAUDECODE", "1");
    home.terret(&["base", "remove", "notes", "--approved"]).fails(1, "only the user");
    assert_eq!(home.users_files(), wired);

    home.unset("CLAUDECODE");
    assert_eq!(home.json(&["base", "remove", "notes", "--approved"])["removed"], true);
    assert_eq!((home.users_files(), names(&home).len()), (before, 0));
}

#[test]
fn a_running_server_does_not_bring_a_removed_base_back() {
    let mut home = home();
    home.json(&["base", "create", "work"]);
    home.set("TERRET_BASE", "work");
    let mut client = McpClient::connect(&home, json!({}));
    home.json(&["base", "remove", "work", "--approved"]);
    assert!(
        client
            .call("get_work_context", json!({ "question": "giraffes" }))
            .to_string()
            .contains("removed or renamed")
    );
    assert!(names(&home).is_empty());
}

#[test]
fn every_name_in_the_list_leads_to_its_base() {
    let home = home();
    home.terret(&["base", "create", "~/sync/default"]).fails(1, "--name");
    home.terret(&["base", "create", "work-"]).fails(2, "cannot name a base");
    home.terret(&["base", "create", "work", "--name", "job"]).fails(2, "a folder of your own");
    assert_eq!(
        home.json(&["base", "create", "~/sync/default", "--name", "Laptop"])["server"],
        "terret-laptop"
    );
    assert_eq!(home.json(&["status", "--base", "laptop"])["base"]["path"], json!(home.path("sync/default")));
    home.terret(&["base", "create", "~/sync/default", "--name", "desk"]).fails(1, "terret base rename");
    assert_eq!(names(&home), ["laptop"]);
}

#[test]
fn a_base_does_not_take_over_the_users_files() {
    let home = home();
    home.write("talks/preparations/notes.txt", "mine");
    let before = home.tree("");
    home.terret(&["base", "create", "~/talks"]).fails(1, "preparations` is in the way");
    home.terret(&["search", "x", "--base", "~/talks"]).fails(1, "is in the way");
    assert_eq!(home.tree(""), before);
}

#[test]
fn a_misspelled_base_does_not_pass_for_an_empty_one() {
    let home = home();
    let is_noted = |_| {
        home.terret(&["search", "x", "--base", "wrok"]).success().stderr.contains("there was no base wrok")
    };
    assert_eq!([1, 2].map(is_noted), [true, false]);
}

#[test]
fn a_rename_names_each_file_once() {
    let home = home();
    home.json(&["install", "codex", "--base", "work"]);
    assert_eq!(
        home.terret(&["base", "rename", "work", "job"]).success().stdout.matches("config.toml").count(),
        1
    );
}

#[test]
fn any_bases_skill_has_a_name_that_harnesses_accept() {
    let home = home();
    for base in ["a-b", "a_b", "~/a & b", &"a_".repeat(20)] {
        home.json(&["install", "codex", "--base", base]);
    }
    let skills: Vec<_> =
        home.path(".codex/skills").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(skills.len(), 12);
    for name in skills.iter().map(|name| name.to_str().unwrap()) {
        assert!(name.len() <= 64 && !name.contains('_') && !name.contains("--"), "{name}");
    }
}

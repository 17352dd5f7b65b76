use terret_fixtures::{ClaudeSession, StandIn, TestHome};

use crate::{home, outline, sync};

fn home_with_two_projects() -> TestHome {
    let home = home();
    StandIn::install(&home);
    ClaudeSession::new(&home, 1, "shop").turn("Use Postgres", "Done");
    ClaudeSession::new(&home, 2, "shop").turn("Add an index", "Done");
    ClaudeSession::new(&home, 3, "diary").turn("xylophone", "Noted");
    home
}

#[test]
fn at_a_terminal_it_asks_wires_indexes_and_grants_on_a_yes() {
    let mut home = home_with_two_projects();
    home.set("NO_COLOR", "1");
    // No progress bar, whose frames depend on timing.
    home.set("TERM", "dumb");
    let run = home.terret_at_terminal(&["onboard"], "9\n2\n\ny\n15\n1\n\ny\n\n");
    let shown = run.timeless();
    let without_sizes: Vec<&str> = shown.lines().map(|line| line.split(" Read ").next().unwrap()).collect();
    insta::assert_snapshot!(without_sizes.join("\n"));

    assert_eq!(home.files_holding(home.data(), "ylophon"), [""; 0]);
    home.json(&["install", "--all", "--check"]);
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, alreadySynced 2", 2));
}

#[test]
fn pressing_enter_throughout_grants_nothing() {
    let home = home_with_two_projects();
    home.terret_at_terminal(&["onboard"], "\n\n\n").success();
    assert_eq!((outline(&home).len(), sync(&home).as_str()), (3, "exit 0"));
}

#[test]
fn without_a_terminal_it_names_its_flags_and_then_obeys_them() {
    let home = home_with_two_projects();
    let before = home.tree("");
    home.terret(&["onboard"]).fails(2, "--yes");
    assert_eq!(home.tree(""), before);

    home.terret(&["onboard", "--yes", "--exclude", "diary"]).success();
    home.json(&["install", "--all", "--check"]);
    assert_eq!((outline(&home).len(), sync(&home).as_str()), (2, "exit 0"));
}

#[test]
fn without_a_harness_it_says_where_it_looked_and_offers_a_tour() {
    let mut home = home();
    home.set("NO_COLOR", "1");
    insta::assert_snapshot!(home.terret(&["onboard"]));
    insta::assert_snapshot!(home.terret_at_terminal(&["onboard"], "\nidempotency\n\n"));
    assert!(home.tree("").is_empty() && home.tree("../tmp").is_empty(), "the tour left something behind");
}

#[test]
fn one_broken_config_leaves_the_rest_wired_and_indexed() {
    let home = home();
    terret_fixtures::CodexSession::new(&home, 1, "shop").turn("one", "a");
    home.write(".qwen/settings.json", "{ broken");
    let run = home.terret(&["onboard", "--yes"]).fails(1, "mend that, and run `terret install qwen-code`");
    assert!(run.stdout.contains("History holds 1 session"), "{}", run.stdout);
    assert!(home.path(".codex/config.toml").exists() && !home.path(".qwen/QWEN.md").exists());
}

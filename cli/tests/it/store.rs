//! The base under contention and damage, and the rules that every command shares.

use terret_fixtures::ClaudeSession;

use crate::{home, items, records};

#[test]
fn eight_processes_can_open_a_new_base_at_once() {
    let home = home();
    ClaudeSession::new(&home, 1, "shop").turn("one", "a").turn("two", "b");
    let commands: [&[&str]; 4] =
        [&["history", "index"], &["status"], &["memory", "add", "A fact", "--kind", "fact"], &["sync"]];
    let children: Vec<_> =
        commands.repeat(2).iter().map(|args| home.command("terret").args(*args).spawn().unwrap()).collect();
    for child in children {
        home.outcome(child.wait_with_output().unwrap()).success();
    }
    assert_eq!(home.json(&["history", "index"])["turns"], 2);
    assert_eq!((records(&home).len(), items(&home.json(&["memory", "list"])["records"]).len()), (2, 2));
}

#[test]
fn a_newer_or_damaged_database_is_refused_untouched() {
    let home = home();
    home.json(&["history", "index"]);
    let database = format!("{}/default/history.db", home.data());
    rusqlite::Connection::open(home.path(&database))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let before = home.tree("");
    home.terret(&["search", "x"]).fails(1, "history.db` was written by a newer terret");
    assert_eq!(home.tree(""), before);

    home.write(&database, "not a database, though long enough to be taken for the header of one");
    home.terret(&["search", "x"]).fails(1, "history.db`: file is not a database");
    assert!(home.read(&database).starts_with("not a database"));
}

#[test]
fn a_misspelled_setting_stops_the_index_rather_than_being_ignored() {
    let home = home();
    home.write(&format!("{}/default/terret.toml", home.data()), "[history]\nexclud = ['~/private']\n");
    insta::assert_snapshot!(home.terret(&["history", "index"]));
}

#[test]
fn a_setting_is_changed_in_place() {
    let home = home();
    let settings = format!("{}/default/terret.toml", home.data());
    home.write(&settings, "# mine\n[recall]\nacross_projects = false # for now\n");
    assert_eq!(
        home.json(&["config", "set", "recall.across_projects", "ON"])["recall"]["acrossProjects"],
        true
    );
    assert_eq!(home.read(&settings), "# mine\n[recall]\nacross_projects = true # for now\n");
}

#[test]
fn bases_are_chosen_by_name_path_or_variable() {
    let mut home = home();
    home.set("TERRET_BASE", "work");
    let path_of = |args: &[&str]| {
        home.stable(home.json(&[&["status"], args].concat())["base"]["path"].as_str().unwrap())
    };
    assert_eq!(path_of(&[]), "[DATA]/work");
    assert_eq!(path_of(&["--base", "./my base"]), "[HOME]/my base");
    home.terret(&["status", "--base", "a b"]).fails(2, "cannot name a base");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let home = home();
    ClaudeSession::new(&home, 1, "shop").turn(&"long ".repeat(100_000), "ok");
    let mut export = home.command("terret").args(["history", "export"]).spawn().unwrap();
    drop(export.stdout.take());
    assert_eq!(home.outcome(export.wait_with_output().unwrap()).to_string(), "exit: 0\n");
}

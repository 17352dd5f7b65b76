//! One identity for a project, and the commands that mend it.

use serde_json::json;
use terret_fixtures::{ClaudeSession, CodexSession, StandIn, TestHome};

use crate::{each, grant, home, items, sync, text};

fn listed(home: &TestHome) -> Vec<String> {
    let list = home.json(&["project", "list"]);
    let mut lines: Vec<String> = items(&list["projects"])
        .iter()
        .map(|project| home.stable(&format!("{} {}", text(&project["folder"]), project["sessions"])))
        .collect();
    lines.sort();
    lines
}

#[test]
fn harnesses_worktrees_clones_and_moves_are_one_project_and_namesakes_two() {
    let home = home();
    for (folder, origin) in [
        ("a/api", "git@example.com:acme/api.git"),
        ("clone", "https://example.com/acme/api"),
        ("b/api", "https://example.com/other/api"),
    ] {
        home.repository(folder);
        home.git(folder, &["remote", "add", "origin", origin]);
    }
    home.git("a/api", &["worktree", "add", "-q", "../../tree"]);
    home.repository("local");
    for (number, folder) in (1..).zip(["a/api", "tree", "clone", "b/api", "local"]) {
        ClaudeSession::new(&home, number, folder).turn("one", "a");
    }
    CodexSession::new(&home, 6, "a/api").turn("two", "b");
    assert_eq!(
        each(&home.json(&["project", "list"])["projects"], "sessions")
            .iter()
            .map(|count| count.as_u64().unwrap())
            .max(),
        Some(4)
    );
    assert_eq!(listed(&home).len(), 3);

    // Without an origin, a move is known only where the file system keeps times of birth.
    std::fs::rename(home.path("local"), home.path("moved")).unwrap();
    ClaudeSession::new(&home, 7, "moved").turn("three", "c");
    let is_followed = home.path("moved").metadata().unwrap().created().is_ok();
    assert!(
        listed(&home).contains(&format!("[HOME]/moved {}", 1 + usize::from(is_followed))),
        "{:?}",
        listed(&home)
    );
}

#[test]
fn a_name_that_two_projects_share_is_refused() {
    let home = home();
    for (number, folder) in (1..).zip(["a/api", "b/api"]) {
        ClaudeSession::new(&home, number, folder).turn("one", "a");
    }
    home.terret(&["search", "one", "--project", "api"]).fails(2, "could be any of");
}

#[test]
fn link_joins_sessions_and_records_and_what_comes_later() {
    let mut home = home();
    StandIn::install(&home);
    home.enter("old");
    ClaudeSession::new(&home, 1, "old").turn("Keep orders in Postgres", "Done");
    grant(&home, &["--project", "."]);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    home.enter("new");
    assert_eq!(home.json(&["context", "orders postgres"])["turns"], json!([]));

    home.set("CLAUDECODE", "1");
    home.terret(&["project", "link", "old"]).fails(1, "only the user");
    home.unset("CLAUDECODE");
    home.terret(&["project", "link", "~/nowhere"]).fails(1, "no project");
    assert_eq!(home.json(&["project", "link", "old"])["records"], 1);
    let answer = home.json(&["context", "orders postgres"]);
    assert_eq!((items(&answer["turns"]).len(), items(&answer["records"]).len()), (1, 1));
    assert_eq!(home.json(&["project", "link", "~/old", "~/new"])["linked"], false);

    ClaudeSession::new(&home, 2, "old").turn("More", "Done");
    assert_eq!(listed(&home).len(), 1);
    // The grant was for a project that is no more, and does not spread to the other.
    assert!(
        !sync(&home).contains("accepted") && home.terret(&["status"]).success().stdout.contains("no project")
    );
}

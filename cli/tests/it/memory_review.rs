//! The user's verdicts on records, and what no one else can undo.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, StandIn, TestHome};

use crate::capture::home_with_a_decision;
use crate::capture_force::{answer_with, force, id_of, standing};
use crate::{each, grant, home, items, records, sync, text};

/// A home whose working directory is a project with one file, `a.rs`.
pub(crate) fn shop() -> TestHome {
    let mut home = home();
    home.repository("shop");
    home.write("shop/a.rs", "one");
    home.enter("shop");
    home
}

/// Adds a decision that rests on `a.rs`, and returns its id.
pub(crate) fn add(home: &TestHome, statement: &str, more: &[&str]) -> String {
    let args = [&["memory", "add", statement, "--kind", "decision", "--source", "a.rs"], more].concat();
    text(&home.json(&args)["id"]).to_owned()
}

pub(crate) fn show(home: &TestHome, id: &str) -> Value {
    home.json(&["memory", "show", id])
}

fn recalls(home: &TestHome, statement: &str) -> bool {
    home.terret(&["context", statement]).success().stdout.contains(&format!("{statement}."))
}

#[test]
fn a_swept_record_stays_stale_until_it_is_approved() {
    let home = shop();
    let id = add(&home, "Carts are cached.", &[]);
    home.write("shop/a.rs", "two");
    assert_eq!(each(&show(&home, &id)["changedSources"], "path"), ["a.rs"]);
    assert!(home.terret(&["context", "carts cached"]).success().stdout.to_lowercase().contains("stale"));
    assert_eq!(each(&home.json(&["memory", "sweep"])["stale"], "id"), [&id]);
    home.write("shop/a.rs", "one");
    assert_eq!(show(&home, &id)["status"], "stale");

    home.write("shop/a.rs", "three");
    assert_eq!(home.json(&["memory", "refresh", &id[..8]])["status"], "stale");
    assert_eq!(show(&home, &id)["changedSources"], json!([]));
    std::fs::remove_file(home.path("shop/a.rs")).unwrap();
    let approved = home.json(&["memory", "approve", &format!("record:{id}")]);
    assert_eq!((&approved["status"], &approved["sources"]), (&json!("approved"), &json!([])));
    assert_eq!(home.json(&["memory", "approve", &id]), approved);
    assert_eq!(home.json(&["memory", "sweep"]), json!({ "checked": 1, "stale": [], "recheck": [] }));
}

#[test]
fn age_asks_for_a_recheck_and_expires_nothing() {
    let home = shop();
    home.json(&["install", "claude", "--workspace", "."]);
    for (kind, statement) in
        [("failure", "The import fails."), ("constraint", "Never drop tables."), ("outcome", "Shipped.")]
    {
        let id = home.json(&["memory", "add", statement, "--kind", kind])["id"].take();
        home.json(&["memory", "edit", text(&id), "--date", "2019-03-04"]);
    }
    assert_eq!(each(&home.json(&["memory", "sweep"])["recheck"], "kind"), ["constraint", "failure"]);
    let pack = crate::hooks::told(&home, "SessionStart", json!({ "source": "startup" }));
    assert!(pack.contains("The import fails.") && pack.contains("Never drop tables."), "{pack}");
    home.json(&["memory", "approve", &id_of(&home, "The import fails.")]);
    assert_eq!(each(&home.json(&["memory", "review"])["queue"], "reason"), ["old"]);
}

#[test]
fn links_are_kept_on_both_records_and_nothing_comes_back_by_itself() {
    let home = shop();
    let redis = add(&home, "Carts live in Redis.", &[]);
    let postgres = add(&home, "Carts live in Postgres.", &["--supersedes", &redis]);
    let files = add(&home, "Carts live in files.", &[]);
    home.terret(&["memory", "dispute", &files, "--with", &redis]).fails(1, "superseded");
    home.terret(&["memory", "dispute", &files, "--with", &files]).fails(1, "not another one");
    home.json(&["memory", "dispute", &postgres, "--with", &files, "--reason", "Both cannot hold"]);
    assert_eq!(show(&home, &files)["disputes"], json!([postgres]));
    insta::assert_snapshot!(home.terret(&["memory", "show", &postgres]).timeless());

    home.json(&["memory", "invalidate", &postgres]);
    assert_eq!(
        standing(&home),
        [
            "disputed Carts live in files.",
            "invalid Carts live in Postgres.",
            "superseded Carts live in Redis."
        ]
    );
    assert_eq!(show(&home, &files)["disputes"], Value::Null);
    for command in ["dispute", "pin"] {
        home.terret(&["memory", command, &postgres]).fails(1, "the record is invalid");
    }
    assert_eq!(home.json(&["memory", "edit", &postgres, "--kind", "fact"])["status"], "invalid");
    assert!(!recalls(&home, "Carts live in Postgres"));
    home.json(&["memory", "approve", &redis]);
    assert!(recalls(&home, "Carts live in Redis"));
    assert_eq!(show(&home, &postgres)["supersedes"], Value::Null);
}

#[test]
fn capture_can_dispute_a_record_and_cannot_revive_one() {
    let mut home = home();
    let first = answer_with(&[("a", "Carts are cached in Redis."), ("b", "Logos are blue.")]);
    StandIn::install(&home).answer_call(1, &first.to_string());
    ClaudeSession::new(&home, 1, "shop").days_ago(5).turn("Cache carts", "ok");
    home.enter("shop");
    grant(&home, &[]);
    sync(&home);
    let cached = id_of(&home, "Carts are cached in Redis.");
    home.json(&["memory", "suppress", &id_of(&home, "Logos are blue.")]);

    ClaudeSession::new(&home, 2, "shop").turn("Are carts cached in Redis?", "It seems not");
    let mut second = answer_with(&[("a", "No cart is cached."), ("b", "The logos are blue")]);
    second["evidence"][0]["disputes"] = json!(cached);
    StandIn::of(&home).answer_call(2, &second.to_string());
    sync(&home);
    assert_eq!(
        standing(&home),
        [
            "candidate The logos are blue",
            "disputed Carts are cached in Redis.",
            "disputed No cart is cached.",
            "suppressed Logos are blue."
        ]
    );
    assert_eq!(show(&home, &cached)["disputes"], json!([id_of(&home, "No cart is cached.")]));
}

#[test]
fn the_queue_takes_the_pressing_first_and_copies_together() {
    let mut home = shop();
    let doubted = add(&home, "Orders are kept for a year.", &[]);
    home.json(&["memory", "dispute", &doubted]);
    home.set("CODEX_THREAD_ID", "t");
    add(&home, "Logos are blue.", &[]);
    add(&home, "The cart is cached.", &[]);
    home.json(&["memory", "add", "Carts are cached", "--kind", "outcome"]);
    home.unset("CODEX_THREAD_ID");
    let queue = home.json(&["memory", "review"])["queue"].take();
    assert_eq!(each(&queue, "reason"), ["disputed", "unreviewed", "unreviewed"]);
    assert_eq!((items(&queue[1]["records"]).len(), &queue[1]["independentSources"]), (2, &json!(1)));

    let typed = "what\ne\nKept in /home/ana/orders\ne\nOrders are kept for two years.\np\na\ni\nq\n";
    let shown = home.terret_at_terminal(&["memory", "review"], typed).stdout;
    assert!(shown.contains("absolute path") && shown.contains("Judged 2. Still waiting: 1."), "{shown}");
    assert_eq!(
        standing(&home),
        [
            "approved Orders are kept for two years.",
            "contextual Logos are blue.",
            "invalid Carts are cached",
            "invalid The cart is cached."
        ]
    );
    assert_eq!(show(&home, &doubted)["pinned"], true);
}

#[test]
fn the_timeline_goes_by_the_users_day_and_by_episode() {
    let mut home = home();
    let mut answer = answer_with(&[("a", "Carts are cached."), ("b", "Keys expire.")]);
    answer["episode"] = json!({ "title": "Caching", "stage": "building" });
    StandIn::install(&home).answer_call(1, &answer.to_string());
    ClaudeSession::new(&home, 1, "shop").turn("Cache carts", "ok");
    home.write("shop/a.rs", "one");
    home.enter("shop");
    home.set("TZ", "UTC-9");
    grant(&home, &[]);
    sync(&home);
    add(&home, "Logos are blue.", &[]);
    home.json(&["memory", "invalidate", &add(&home, "Wrong.", &[])]);
    let dates = [
        ("Keys expire.", "2024-03-01T20:00:00Z"),
        ("Logos are blue.", "2024-03-02"),
        ("Carts are cached.", "2024-02-01"),
    ];
    let mut shown_ids = Vec::new();
    for (statement, date) in dates {
        let id = id_of(&home, statement);
        home.json(&["memory", "edit", &id, "--date", date]);
        shown_ids.push(id[..8].to_owned());
    }
    home.terret(&["memory", "edit", &shown_ids[0], "--date", "2024-02-30"]).fails(2, "no such day");
    home.terret(&["memory", "edit", &shown_ids[0], "--date", "2999-01-01"]).fails(2, "future");
    let shown = home.terret(&["memory", "timeline"]).success().stdout;
    insta::assert_snapshot!(shown_ids.iter().fold(shown, |shown, id| shown.replace(id, "[ID]")));
}

#[test]
fn a_purged_record_is_in_no_byte_and_comes_back_from_nowhere() {
    let home = home_with_a_decision();
    let (model, canary) = (StandIn::of(&home), "quokkazarf");
    model.answer_call(1, &answer_with(&[(canary, "We keep quokkazarf."), ("b", "B1.")]).to_string());
    model.answer_call(2, &answer_with(&[("a", "We keep quokkazarf."), ("b", "B1.")]).to_string());
    model.answer_call(3, &answer_with(&[("c", "Reworded."), ("b", "B2.")]).to_string());
    grant(&home, &[]);
    sync(&home);
    force(&home);
    let id = id_of(&home, "We keep quokkazarf.");
    home.json(&["memory", "dispute", &id, "--with", &id_of(&home, "B1."), "--reason", canary]);
    let export = home.terret(&["memory", "export", "--all-projects"]).success().stdout;
    // While another process has the databases open, their logs are not simply deleted.
    let _readers = ["hub.db", "capture.db"].map(|name| {
        let connection = crate::database(&home, name);
        connection.query_row("PRAGMA user_version", [], |_| Ok(())).unwrap();
        connection
    });

    let preview = home.terret(&["memory", "purge", &id]).fails(2, "--approved");
    assert!(preview.stdout.contains("3 versions") && preview.stderr.contains("history forget"), "{preview}");
    assert!(!home.files_holding(home.data(), canary).is_empty());
    assert_eq!(home.json(&["memory", "purge", &id, "--approved"])["erased"], true);
    assert_eq!(home.files_holding(home.data(), canary), [""; 0]);

    assert_eq!([sync(&home), force(&home)], ["exit 0, alreadySynced 1", "exit 0, accepted 1"]);
    let import = home.terret_with_input(&["memory", "import", "-", "--restore", "--json"], export).success();
    assert_eq!((&import.json()["known"], standing(&home)), (&json!(2), vec!["disputed B2.".to_owned()]));
    assert_eq!(records(&home)[0]["disputes"], Value::Null);
    assert_eq!(home.files_holding(home.data(), canary), [""; 0]);
}

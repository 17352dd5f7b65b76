//! What a user sees is the same on every kind of hub.

use serde_json::json;
use terret_fixtures::{McpClient, StandIn};

use super::{Site, add, capture, given, statements, synced};
use crate::{counts_of, records, sync, text};

super::suite!(
    embedded: a_captured_decision_is_stored_once_and_recalled_with_its_source,
    review_follows_the_same_rules,
    records_are_ranked_in_the_same_order,
    force_replaces_a_range,
    what_is_purged_or_forgotten_is_gone_for_good,
    an_export_is_restored_whole,
    an_agent_writes_once_and_approves_nothing,
);

fn a_captured_decision_is_stored_once_and_recalled_with_its_source(site: &Site) {
    let home = site.machine("one");
    capture(&home, 1, "Orders are stored in Postgres.");
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, alreadySynced 1", 1));
    insta::assert_snapshot!("captured", home.terret(&["memory", "list"]).timeless());
    let context = home.json(&["context", "where are orders stored"]);
    assert_eq!(given(&context)[0], "Orders are stored in Postgres.");
    assert_eq!(context["coverage"]["replica"].is_object(), site.served.is_some());
}

fn review_follows_the_same_rules(site: &Site) {
    let home = site.machine("one");
    let [old, other, wrong] =
        ["Use MySQL.", "Deploy on Fridays.", "Tabs, not spaces."].map(|own| add(&home, own));
    home.json(&["memory", "add", "Use Postgres.", "--kind", "decision", "--supersedes", &old]);
    home.json(&["memory", "add", "Never deploy on Fridays.", "--kind", "constraint", "--disputes", &other]);
    home.json(&[
        "memory",
        "edit",
        &wrong,
        "--statement",
        "Spaces, not tabs; 'quoted' \\ ü ?1 $1.",
        "--reason",
        "typo",
    ]);
    home.json(&["memory", "pin", &wrong]);
    home.json(&["memory", "invalidate", &other]);
    let shown = [
        &["list"][..],
        &["show", &wrong],
        &["pin", &old],
        &["add", "See /home/dev/secret/plan.txt", "--kind", "fact"],
    ];
    let shown = shown.map(|args| home.terret(&[&["memory"], args].concat()).timeless());
    insta::assert_snapshot!("reviewed", shown.concat());
}

fn records_are_ranked_in_the_same_order(site: &Site) {
    let home = site.machine("one");
    let all = [
        "The retry limit for payment webhooks is five.",
        "Webhooks are signed with the tenant's secret.",
        "Retries of failed exports use jittered back-off, with no limit.",
        "parseOrderLine in src/orders/parse.rs must accept CRLF.",
        "Die Größe der Bestellung wird in Gramm gespeichert.",
        "订单保存在数据库里。",
        "Payments are limited to euros until the audit.",
        "Running migrations twice is safe.",
    ];
    all.iter().for_each(|statement| drop(add(&home, statement)));
    let key = site.served.as_ref().map(|(hub, _)| hub.key("one", &[]));
    let mut answers = String::new();
    for question in [
        "retry limit webhooks",
        "order line parser",
        "größe bestellung",
        "订单",
        "run a migration",
        "payment limits",
        "a & !b:* | '(",
        "zebra",
    ] {
        let local = home.json(&["context", question, "--min-score", "0"]);
        answers += &format!("{question}: {:?}\n", given(&local));
        if let Some(key) = &key {
            let served = site.hub().call(
                key,
                "get_work_context",
                json!({ "question": question, "minScore": 0, "project": "shop" }),
            );
            assert_eq!(given(&served["structuredContent"]), given(&local), "{question}");
        }
    }
    insta::assert_snapshot!("ranked", answers);
}

fn force_replaces_a_range(site: &Site) {
    let home = site.machine("one");
    capture(&home, 1, "Orders are stored in MySQL.");
    StandIn::of(&home).answer_always(&StandIn::answer("Orders are stored in Postgres.").to_string());
    assert_eq!(counts_of(&home, &["sync", "--force", "--days", "30"]), "exit 0, accepted 1");
    let recalled = home.json(&["context", "--mode", "inventory", "--origin", "session"]);
    assert_eq!(given(&recalled), ["Orders are stored in Postgres."]);
}

fn what_is_purged_or_forgotten_is_gone_for_good(site: &Site) {
    let home = site.machine("one");
    capture(&home, 1, "The vendor is Quokkaworks.");
    let id = text(&records(&home)[0]["id"]).to_owned();
    capture(&home, 2, "The courier is Zebrapost.");
    let session = text(&records(&home)[0]["sources"][0]["sessionRef"]).to_owned();
    add(&home, "This stays.");
    assert_eq!(site.stores("Quokkaworks"), site.served.is_some());

    home.json(&["memory", "purge", &id, "--approved"]);
    home.json(&["history", "forget", &session, "--approved"]);
    assert_eq!((synced(&home), StandIn::of(&home).calls()), (vec!["This stays.".to_owned()], 2));
    for word in ["Quokkaworks", "quokkawork", "Zebrapost", "zebrapost"] {
        assert!(!site.stores(word), "{word}");
        assert_eq!(home.files_holding(home.data(), word), [""; 0]);
    }
}

fn an_export_is_restored_whole(site: &Site) {
    let source = Site::embedded().machine("one");
    capture(&source, 1, "Orders are stored in Postgres.");
    let id = add(&source, "Use tabs.");
    source.json(&["memory", "edit", &id, "--statement", "Use spaces."]);
    let export = source.terret(&["memory", "export"]).success().stdout;

    let home = site.machine("one");
    for imported in [2, 0] {
        let run =
            home.terret_with_input(&["memory", "import", "-", "--restore", "--here", "--json"], &export);
        assert_eq!(run.success().json()["imported"], imported);
    }
    let again = home.terret(&["memory", "export"]).success().stdout;
    assert_eq!(
        again.replace(text(&records(&home)[0]["project"]), text(&records(&source)[0]["project"])),
        export
    );
}

fn an_agent_writes_once_and_approves_nothing(site: &Site) {
    let home = site.machine("one");
    let mut agent = McpClient::connect(&home, json!({}));
    let note = json!({ "kind": "failure", "statement": "Cache for an hour.", "requestId": "first" });
    let [first, second] =
        [(), ()].map(|()| agent.call("update_memory", note.clone())["structuredContent"].take());
    assert_eq!([&first["outcome"], &second["outcome"]], ["stored", "repeated"]);
    assert_eq!(statements(&home), ["Cache for an hour."]);
    assert_eq!([&records(&home)[0]["status"], &records(&home)[0]["origin"]], ["contextual", "agent"]);
}

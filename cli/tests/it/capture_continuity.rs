//! What a packet carries from earlier work, and private names behind aliases.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, StandIn, TestHome};

use crate::capture_force::{answer_with, standing};
use crate::{each, grant, home, items, records, sync, text};

#[test]
fn a_packet_carries_six_earlier_turns_of_64_kib_from_inside_the_grant() {
    let home = home();
    let model = StandIn::install(&home);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.days_ago(40).turn("OUTSIDE", "x").days_ago(1).turn("turn 2", "ok");
    grant(&home, &[]);
    let earlier_turns = || {
        sync(&home);
        let packet = model.packet(model.calls());
        let mut turns: Vec<u64> = packet["earlierTurns"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|said| said["turn"].as_u64().unwrap())
            .collect();
        assert!(!packet["earlierTurns"].to_string().contains("locator"));
        turns.dedup();
        turns
    };
    assert_eq!(earlier_turns(), [0; 0]);
    (3..=8).for_each(|_| _ = session.turn("small", "ok"));
    assert_eq!(earlier_turns(), [2]);
    session.turn(&"x".repeat(40 << 10), "ok").turn(&"y".repeat(40 << 10), "ok");
    assert_eq!(earlier_turns(), [3, 4, 5, 6, 7, 8]);
    session.turn("last", "ok");
    assert_eq!(earlier_turns(), [5, 6, 7, 8, 10]);
    assert_eq!(home.files_holding("stand-in", "OUTSIDE"), [""; 0]);
}

#[test]
fn an_earlier_turn_cannot_be_a_source() {
    let home = home();
    let model = StandIn::install(&home);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("one", "ok");
    grant(&home, &[]);
    sync(&home);
    session.turn("two", "ok");
    let earlier = terret_fixtures::decision_answer("From before.", &model.packet(1)["messages"][0]);
    model.answer_call(2, &earlier.to_string());
    sync(&home);
    assert!(model.seen(3, "instructions").contains("has a locator that is not in the packet"));
}

#[test]
fn a_related_record_is_shown_and_can_be_superseded_unless_it_is_the_users() {
    let mut home = home();
    StandIn::install(&home);
    let first = answer_with(&[
        ("a", "Carts are cached in Redis."),
        ("b", "Redis keys expire hourly."),
        ("c", "Logos are blue."),
    ]);
    StandIn::of(&home).answer_call(1, &first.to_string());
    ClaudeSession::new(&home, 1, "shop").days_ago(5).turn("Cache carts", "ok");
    home.enter("other");
    home.json(&["memory", "add", "Redis ELSEWHERE caches carts", "--kind", "fact"]);
    home.enter("shop");
    home.json(&["memory", "add", "Redis LATER caches carts", "--kind", "fact"]);
    grant(&home, &[]);
    sync(&home);

    ClaudeSession::new(&home, 2, "shop")
        .days_ago(1)
        .turn("Drop Redis: no carts are cached, and no keys expire", "Dropped");
    let review = home.json(&["capture", "review"]);
    let related = &review["packets"][0]["packet"]["relatedRecords"];
    let mut shown: Vec<&Value> = items(related).iter().collect();
    shown.sort_by_key(|record| text(&record["statement"]));
    assert_eq!(each(&json!(shown), "statement"), ["Carts are cached in Redis.", "Redis keys expire hourly."]);

    home.json(&["memory", "approve", text(&shown[1]["id"])]);
    let mut second = answer_with(&[("a", "Carts are not cached."), ("b", "No keys expire.")]);
    (second["evidence"][0]["supersedes"], second["evidence"][1]["supersedes"]) =
        (shown[0]["id"].clone(), shown[1]["id"].clone());
    StandIn::of(&home).answer_call(2, &second.to_string());
    assert_eq!(sync(&home), "exit 0, accepted 1, alreadySynced 1");
    let statuses = standing(&home);
    assert!(statuses.contains(&"superseded Carts are cached in Redis.".into()), "{statuses:?}");
    assert!(statuses.contains(&"approved Redis keys expire hourly.".into()), "{statuses:?}");
    assert_eq!(records(&home)[0]["supersedes"], shown[1]["id"]);
}

fn aliased_home() -> TestHome {
    let mut home = home();
    StandIn::install(&home);
    home.enter("zenithco");
    let told = home.terret(&["config", "set", "capture.aliases", "true"]).success();
    assert!(told.stderr.contains("other machines and people will see only aliases"));
    grant(&home, &[]);
    home
}

/// Captures a new session, for which the model gives this statement and these names. Returns what the hub stored.
fn capture(home: &TestHome, folder: &str, statement: &str, names: Value) -> String {
    let (model, mut answer) = (StandIn::of(home), answer_with(&[("t1_item", statement)]));
    answer["names"] = names;
    let call = model.calls() + 1;
    model.answer_call(call, &answer.to_string());
    ClaudeSession::new(home, call as u32, folder).turn("About Mercury and Ingrid", "ok");
    assert!(sync(home).starts_with("exit 0, accepted 1"));
    let sql = "SELECT body ->> 'statement' FROM records ORDER BY number DESC";
    crate::database(home, "hub.db").query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn private_names_reach_the_hub_as_aliases_and_come_back_here() {
    let home = aliased_home();
    let names = json!([
        { "name": "Ingrid Solberg", "kind": "person" },
        { "name": "Northwind", "kind": "customer" },
        { "name": "PostgreSQL", "kind": "system" },
    ]);
    let stored = capture(
        &home,
        "zenithco",
        "{{name:0}} keeps NORTHWIND's data in {{name:2}}; ask Ingrid about northwind_sync.",
        names,
    );
    assert!(stored.starts_with("Person-") && stored.contains("in PostgreSQL;"), "{stored}");
    home.json(&["memory", "add", "Northwind pays yearly", "--kind", "fact"]);

    let data = format!("{}/default", home.data());
    for name in ["Solberg", "Northwind", "NORTHWIND", "northwind", "zenithco"] {
        let holders = home.files_holding(&data, name);
        assert!(
            holders.iter().all(|file| file == "aliases.db"
                || file.starts_with("history.db")
                || file.starts_with("base.db")),
            "{name}: {holders:?}"
        );
    }
    assert_eq!(home.mode(&format!("{data}/aliases.db")), 0o600);
    let restored =
        "Ingrid Solberg keeps Northwind's data in PostgreSQL; ask Ingrid Solberg about Northwind_sync.";
    assert_eq!(each(&home.json(&["context", "Solberg"])["records"], "statement"), [restored]);
    assert_eq!(items(&home.json(&["context", "northwind"])["records"]).len(), 2);
    assert_eq!(records(&home)[1]["projectLabel"], "zenithco");

    home.json(&["history", "forget", "00000001", "--approved"]);
    assert_eq!(home.files_holding(&data, "Solberg"), [""; 0]);
    assert_eq!(standing(&home), ["approved Northwind pays yearly"]);
}

#[test]
fn namesakes_stay_apart_and_one_thing_keeps_its_alias() {
    let home = aliased_home();
    let both = json!([{ "name": "Mercury", "kind": "system", "about": "billing" }, { "name": "Mercury", "kind": "system", "about": "search" }]);
    let first = capture(&home, "zenithco", "{{name:0}} {{name:1}} Mercury", both);
    let [billing, search, unclear] = first.split(' ').collect::<Vec<_>>()[..] else { panic!("{first}") };
    assert!(billing != search && unclear.starts_with("Name-"), "{first}");

    let again = json!([{ "name": "Mercury", "kind": "system", "about": "the invoicer", "sameAs": billing }]);
    assert_eq!(capture(&home, "zenithco", "{{name:0}}", again.clone()), billing);
    assert_eq!(each(&StandIn::of(&home).packet(2)["knownNames"], "alias"), [billing, search]);
    // A name that the model forgot to list is hidden all the same.
    assert_eq!(capture(&home, "zenithco", "Mercury", json!(null)), unclear);
    // Another project has a dictionary of its own.
    assert!(![billing, search].contains(&capture(&home, "other", "{{name:0}}", again).as_str()));
    assert_eq!(StandIn::of(&home).packet(4)["knownNames"], json!([]));
}

//! A base goes on without its hub, and comes level again.

use serde_json::json;
use terret_fixtures::{ClaudeSession, McpClient, StandIn, wait_until};

use super::{Site, add, capture, given, statements, synced};
use crate::{each, grant, records, sync, text};

#[test]
fn recall_and_hooks_ask_no_hub_and_say_how_fresh_they_are() {
    let site = Site::sqlite();
    let [laptop, desktop] = ["one"; 2].map(|user| site.machine(user));
    capture(&laptop, 1, "Orders are stored in Postgres.");
    assert_eq!(desktop.json(&["sync"])["hub"], json!({ "sent": 0, "refused": 0, "received": 1 }));

    site.relay().take_sent();
    let event = json!({ "session_id": "s", "cwd": desktop.path("shop"), "hook_event_name": "SessionStart", "source": "startup" });
    let pack = desktop.terret_with_input(&["hook", "claude-code", "SessionStart"], event.to_string()).stdout;
    let tool = McpClient::connect(&desktop, json!({}))
        .call("get_work_context", json!({ "question": "orders stored" }));
    for answer in
        [pack, desktop.terret(&["context", "orders stored"]).success().stdout, tool["content"].to_string()]
    {
        assert!(answer.contains("stored in Postgres") && answer.contains("the hub's as of"), "{answer}");
    }
    assert_eq!(site.relay().take_sent(), "");
}

#[test]
fn an_old_replica_catches_up_behind_a_recall() {
    let site = Site::sqlite();
    let [laptop, mut desktop] = ["one"; 2].map(|user| site.machine(user));
    add(&laptop, "Orders are stored in Postgres.");
    let age = "UPDATE replica SET state = json_set(state, '$.syncedAt', '2026-01-01T00:00:00Z')";
    crate::database(&desktop, "replica.db").execute(age, []).unwrap();
    desktop.unset("TERRET_NO_BACKGROUND_REFRESH");
    desktop.json(&["context", "orders stored"]);
    wait_until("the replica has it", || statements(&desktop).len() == 1 && desktop.processes().is_empty());
}

#[test]
fn writes_wait_while_the_hub_is_away() {
    let site = Site::sqlite();
    let [laptop, desktop] = ["one"; 2].map(|user| site.machine(user));
    let (kept, doomed) = (add(&laptop, "Use tabs."), add(&laptop, "The vendor is Quokkaworks."));
    grant(&laptop, &[]);
    ClaudeSession::new(&laptop, 1, "shop").turn("Store orders in Postgres", "Done");
    site.while_away(|| {
        assert!(
            laptop
                .terret(&["memory", "add", "Ship on Mondays.", "--kind", "decision"])
                .success()
                .stderr
                .contains("waits in the outbox")
        );
        laptop.json(&["memory", "edit", &kept, "--statement", "Use spaces."]);
        laptop.json(&["memory", "pin", &kept]);
        assert!(
            laptop
                .terret(&["memory", "purge", &doomed, "--approved"])
                .success()
                .stderr
                .contains("the hub has not heard of this")
        );
        assert_eq!(laptop.files_holding(laptop.data(), "Quokkaworks"), [""; 0]);
        assert!(sync(&laptop).starts_with("exit 1, queued 1"));
        assert_eq!(given(&laptop.json(&["context", "tabs"])), ["Use tabs."]);
        let shown = [&["hub", "outbox"][..], &["status"]].map(|args| laptop.terret(args).timeless()).concat();
        insta::assert_snapshot!("away", shown.replace(&site.relay().url, "[HUB]"));
        assert!(laptop.terret(&["doctor"]).stdout.contains("did not answer"));
    });
    assert_eq!((sync(&laptop).as_str(), StandIn::of(&laptop).calls()), ("exit 0, accepted 1", 1));
    assert_eq!(synced(&desktop), ["Orders are stored in Postgres.", "Ship on Mondays.", "Use spaces."]);
    assert_eq!(desktop.json(&["memory", "show", &kept])["pinned"], true);
    assert_eq!(laptop.json(&["hub", "outbox"])["writes"], json!([]));
}

#[test]
fn a_stale_version_is_a_conflict_that_the_user_sees() {
    let site = Site::sqlite();
    let [laptop, desktop] = ["one"; 2].map(|user| site.machine(user));
    let id = add(&laptop, "Use tabs.");
    synced(&desktop);
    laptop.json(&["memory", "edit", &id, "--statement", "Use two spaces."]);
    desktop.terret(&["memory", "edit", &id, "--statement", "Use four spaces."]).fails(1, "has changed since");
    assert_eq!(statements(&desktop), ["Use two spaces."]);

    site.while_away(|| desktop.json(&["memory", "edit", &id, "--statement", "Use eight spaces."]));
    laptop.json(&["memory", "edit", &id, "--statement", "Use three spaces."]);
    assert!(desktop.terret(&["sync"]).stderr.contains("the hub refused 1 write"));
    assert_eq!(statements(&desktop), ["Use three spaces."]);
    insta::assert_snapshot!("conflict", desktop.terret(&["hub", "outbox"]).timeless());
    assert_eq!(desktop.json(&["hub", "outbox", "--dismiss"]), json!({ "writes": [], "dismissed": 1 }));
}

#[test]
fn a_lost_reply_stores_nothing_twice() {
    let site = Site::sqlite();
    let home = site.machine("one");
    grant(&home, &[]);
    ClaudeSession::new(&home, 1, "shop").turn("Store orders in Postgres", "Done");
    site.relay().lose_replies("POST /v1/payloads", 1.0);
    assert!(sync(&home).starts_with("exit 1"));
    site.relay().lose_replies("POST /v1/records", 1.0);
    add(&home, "Use tabs.");
    assert_eq!(site.relay().lost(), 2);
    site.relay().lose_replies("", 0.0);
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, accepted 1", 1));
    assert_eq!(statements(&home), ["Orders are stored in Postgres.", "Use tabs."]);
}

#[test]
fn a_session_on_two_machines_is_paid_for_and_stored_once() {
    let site = Site::sqlite();
    let [first, offline, late] = ["one"; 3].map(|user| site.machine(user));
    ClaudeSession::new(&first, 1, "shop").turn("Store orders in Postgres", "Done");
    for (name, content) in first.tree(".claude") {
        content.iter().for_each(|content| {
            [&offline, &late].iter().for_each(|home| drop(home.write(&format!(".claude/{name}"), content)))
        });
    }
    [&first, &offline, &late].iter().for_each(|home| drop(grant(home, &[])));
    StandIn::of(&offline).answer_always(&StandIn::answer("Another wording.").to_string());
    site.while_away(|| sync(&offline));
    sync(&first);
    for (home, calls) in [(&offline, 1), (&late, 0)] {
        assert_eq!((synced(home), StandIn::of(home).calls()), (statements(&first), calls));
        assert_eq!(home.json(&["capture", "sessions"])["sessions"][0]["capturedTurns"], 1);
    }
}

#[test]
fn a_purge_reaches_every_byte_of_a_replica() {
    let site = Site::sqlite();
    let [laptop, desktop] = ["one"; 2].map(|user| site.machine(user));
    capture(&laptop, 1, "The vendor is Quokkaworks.");
    synced(&desktop);
    desktop.json(&["memory", "purge", text(&records(&desktop)[0]["id"]), "--approved"]);
    assert_eq!((synced(&laptop).len(), StandIn::of(&laptop).calls()), (0, 1));
    assert_eq!(
        ["Quokkaworks", "quokkawork"].map(|word| laptop.files_holding(laptop.data(), word)).concat(),
        [""; 0]
    );
}

#[test]
fn a_damaged_replica_is_read_anew() {
    let site = Site::sqlite();
    let home = site.machine("one");
    add(&home, "Use tabs.");
    home.write(
        &format!("{}/default/replica.db", home.data()),
        "not a database, and long enough to be looked at",
    );
    home.terret(&["memory", "list"]).fails(1, "doctor --repair");
    assert!(
        each(&home.terret(&["doctor", "--repair", "--json"]).json()["findings"], "remedy")
            .contains(&&json!("`terret sync` reads them anew"))
    );
    assert_eq!(synced(&home), ["Use tabs."]);
}

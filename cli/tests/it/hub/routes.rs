//! The routes, as any client would use them.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, delivery};

use super::{Site, add, capture, given, synced};
use crate::{each, grant, items, records, sync, text};

super::suite!(
    the_same_payload_gives_the_same_receipt_and_another_is_a_conflict,
    the_hub_checks_every_payload_itself,
    provenance_comes_from_the_key,
    the_feed_and_the_export_come_in_pages,
    observations_make_a_profile_and_hold_no_text,
    deleting_a_user_leaves_nothing_of_them,
    many_requests_for_one_turn_store_it_once,
);

const NONE: &Value = &Value::Null;

fn the_same_payload_gives_the_same_receipt_and_another_is_a_conflict(site: &Site) {
    let (hub, key) = (site.hub(), site.hub().key("one", &[]));
    let (first, mut other) = (delivery("shop", "s1", "Use Postgres."), delivery("shop", "s1", "Use MySQL."));
    let receipt = hub.ask(&key, "POST /v1/payloads", &first).ok();
    assert_eq!(hub.ask(&key, "POST /v1/payloads", &first).ok(), receipt);
    let conflict = hub.ask(&key, "POST /v1/payloads", &other);
    assert_eq!((conflict.status, &conflict.body["receipt"]), (409, &receipt));

    let holding = json!({ "receiptId": receipt["receiptId"], "turns": first["turns"] });
    let held = hub.ask(&key, "POST /v1/turns", &json!({ "turnKeys": [first["turns"][0]["key"], "ab"] })).ok();
    assert_eq!(held["holdings"], json!([holding]));
    assert_eq!(
        hub.ask(&key, &format!("GET /v1/receipts/{}", text(&receipt["receiptId"])), NONE).ok(),
        holding
    );

    other["replaces"] = json!({ "receipts": [receipt["receiptId"]], "goneTurns": [] });
    assert_eq!(hub.ask(&key, "POST /v1/payloads", &other).status, 422);
    let forced = hub.ask(&key, "POST /v1/payloads/force", &other).ok();
    assert_eq!(hub.ask(&key, "POST /v1/payloads/force", &other).ok(), forced);
    assert_eq!(hub.ask(&key, "POST /v1/payloads", &first).ok(), receipt, "a late repeat undoes nothing");
    let recalled = hub.call(&key, "get_work_context", json!({ "question": "all", "mode": "inventory" }));
    assert_eq!(given(&recalled["structuredContent"]), ["Use MySQL."]);
}

fn the_hub_checks_every_payload_itself(site: &Site) {
    let (hub, key) = (site.hub(), site.hub().key("one", &[]));
    let secret = ["ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].concat();
    let faults = [
        ("/payload/evidence/0/statement", json!(format!("The token is {secret}."))),
        ("/payload/summary", json!("It lies in /home/dev/work/plan.txt now.")),
        ("/payload/title", json!("a\u{0}b")),
        ("/payload/evidence/0/sources/0/locator", json!("unknown")),
        ("/payload/sessionRef", json!(secret)),
        ("/payload/redactionVersion", json!(4)),
        ("/payload/toTurn", json!(secret)),
        ("/turns/0/key", json!("a\u{0}b")),
        ("/project/id", json!("")),
    ];
    for (field, value) in faults {
        let mut body = delivery("shop", "s1", "Use Postgres.");
        *body.pointer_mut(field).unwrap() = value;
        let reply = hub.ask(&key, "POST /v1/payloads", &body);
        assert!(
            [400, 422].contains(&reply.status) && !reply.body.to_string().contains(&secret),
            "{field}: {reply:?}"
        );
    }
    assert_eq!(hub.ask_with(&key, "POST /v1/payloads", &[], b"\xff{".into()).status, 400);
    assert_eq!(hub.ask(&key, "GET /v1/records", NONE).ok()["records"], json!([]));
    assert!(!site.stores(&secret) && !hub.log().contains(&secret));
}

fn provenance_comes_from_the_key(site: &Site) {
    let (hub, key) = (site.hub(), site.hub().key("one", &["--harness", "claude"]));
    hub.key("two", &[]);
    let identity = hub.ask(&key, "GET /v1/connection", NONE).ok();
    assert_eq!([&identity["user"], &identity["harness"]], ["one", "claude-code"]);
    let codex = delivery("shop", "s1", "Use Postgres.");
    assert_eq!(hub.ask(&key, "POST /v1/payloads", &codex).status, 403);

    let claim = json!({
        "project": codex["project"], "kind": "decision", "statement": "Trust me.",
        "by": "user", "harness": "codex", "user": "two", "author": "two", "status": "active",
    });
    let record = hub.ask(&key, "POST /v1/records", &claim).ok()["record"].take();
    assert_eq!(
        [&record["origin"], &record["harness"], &record["status"]],
        ["agent", "claude-code", "candidate"]
    );
    assert!(record["author"].is_null());
    let approval = json!({ "id": record["id"], "action": { "approve": null }, "by": "user" });
    assert_eq!(hub.ask(&key, "POST /v1/changes", &approval).status, 403);
    for route in [
        "DELETE /v1/user",
        "POST /v1/import",
        "POST /v1/shares",
        &format!("DELETE /v1/records/{}", text(&record["id"])),
    ] {
        assert_eq!(hub.ask(&key, route, &json!({})).status, 403, "{route}");
    }

    let own = hub.key("one", &[]);
    assert_eq!(hub.ask(&own, "POST /v1/changes", &approval).ok()["record"]["status"], "approved");
    let stale =
        json!({ "id": record["id"], "action": "suppress", "by": "user", "versionId": record["versionId"] });
    assert_eq!(hub.ask(&own, "POST /v1/changes", &stale).status, 409);
}

fn the_feed_and_the_export_come_in_pages(site: &Site) {
    let (hub, home) = (site.hub(), site.machine("one"));
    let key = hub.key("one", &[]);
    for number in 0..270 {
        hub.ask(
            &key,
            "POST /v1/payloads",
            &delivery("shop", &format!("s{number}"), &format!("Choice {number}.")),
        )
        .ok();
    }
    assert_eq!(hub.ask(&key, "POST /v1/feed", &json!({})).ok()["more"], true);
    assert_eq!(synced(&home).len(), 270);
    let export = home.json(&["hub", "export"]);
    assert_eq!(
        ["records", "payloads", "holdings", "projects"].map(|list| items(&export[list]).len()),
        [270, 270, 270, 1]
    );

    let first = hub.ask(&key, "GET /v1/records?limit=200", NONE).ok();
    let rest = hub.ask(&key, &format!("GET /v1/records?before={}", text(&first["next"])), NONE).ok();
    assert_eq!(
        [&first["records"][199]["statement"], &rest["records"][0]["statement"]],
        ["Choice 70.", "Choice 69."]
    );
    assert_eq!((items(&rest["records"]).len(), &rest["next"]), (70, NONE));
}

fn observations_make_a_profile_and_hold_no_text(site: &Site) {
    let (hub, home) = (site.hub(), site.machine("one"));
    ClaudeSession::new(&home, 1, "shop")
        .turn("Plan the wombat first, then run the tests", "The aardvark is done");
    grant(&home, &["--approval", "manual"]);
    sync(&home);
    assert!(!site.relay().take_sent().contains("/v1/profile"));

    grant(&home, &[]);
    home.json(&["capture", "pending"]);
    home.json(&["capture", "approve"]);
    sync(&home);
    let sent = site.relay().take_sent();
    assert!(sent.contains("/v1/profile") && !sent.contains("wombat") && !sent.contains("aardvark"), "{sent}");
    assert!(!sent.contains(home.path("").to_str().unwrap()));
    let (served, local) =
        (hub.ask(&hub.key("one", &[]), "GET /v1/profile", NONE).ok(), home.json(&["profile"]));
    assert_eq!((&served["sessions"], &served["dimensions"]), (&json!(1), &local["dimensions"]));
    sync(&home);
    assert!(!site.relay().take_sent().contains("/v1/profile"));
}

fn deleting_a_user_leaves_nothing_of_them(site: &Site) {
    let (hub, [laptop, desktop, other]) = (site.hub(), ["one", "one", "two"].map(|user| site.machine(user)));
    hub.operate(&["team", "create", "core", "one", "two"]).success();
    capture(&laptop, 1, "The vendor is Quokkaworks.");
    laptop.json(&["memory", "approve", text(&records(&laptop)[0]["id"])]);
    laptop.json(&["hub", "share", "--team", "core"]);
    add(&other, "This stays.");
    assert_eq!([synced(&desktop).len(), synced(&other).len()], [1, 2]);

    laptop.terret(&["hub", "delete"]).fails(2, "--approved");
    assert_eq!(laptop.json(&["hub", "delete", "--approved"])["records"], 1);
    assert_eq!([synced(&laptop), synced(&desktop), synced(&other)].concat(), ["This stays."]);
    assert!(laptop.json(&["hub", "export"]).as_object().unwrap().values().all(|list| items(list).is_empty()));
    assert!(!site.stores("Quokkaworks"));
    assert_eq!(
        [&laptop, &desktop, &other].map(|home| home.files_holding(home.data(), "Quokkaworks").len()),
        [0; 3]
    );
}

fn many_requests_for_one_turn_store_it_once(site: &Site) {
    let (hub, key) = (site.hub(), &site.hub().key("one", &[]));
    let replies: Vec<Value> = std::thread::scope(|scope| {
        let send = |number: usize| {
            hub.ask(key, "POST /v1/payloads", &delivery("shop", "s1", &format!("Choice {}.", number % 3)))
                .body
        };
        let running = Vec::from_iter((0..12).map(|number| scope.spawn(move || send(number))));
        running.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let receipts =
        Vec::from_iter(replies.iter().map(|reply| &reply.get("receipt").unwrap_or(reply)["receiptId"]));
    assert!(receipts.iter().all(|id| id.is_string() && *id == receipts[0]), "{replies:?}");
    assert_eq!(each(&hub.ask(key, "GET /v1/records", NONE).ok()["records"], "id").len(), 1);
}

//! Two replicas on one PostgreSQL, with twenty clients, while everything fails.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;
use terret_fixtures::{ClaudeSession, Postgres, Relay, StandIn, TestHome, wait_until};

use super::{served, shop};
use crate::{database, grant, items, records, sync, text};

const CLIENTS: usize = 20;
const USERS: usize = 5;
const ROUNDS: usize = 5;

/// A payload and a record of its own, and now and then a change or a purge of whatever it has.
fn work(home: &TestHome, client: usize, round: usize) {
    StandIn::of(home)
        .answer_always(&StandIn::answer(&format!("Payload {round} of client {client}.")).to_string());
    ClaudeSession::new(home, (client * ROUNDS + round) as u32, "shop")
        .turn(&format!("Question {round} of {client}"), "Done");
    sync(home);
    home.json(&["memory", "add", &format!("Note {round} of client {client}."), "--kind", "fact"]);
    let all = records(home);
    let own = all.iter().find(|record| {
        record["author"].is_null() && record["statement"] == format!("Note 0 of client {client}.")
    });
    match (round % 2, own, all.first()) {
        (0, Some(own), _) if client.is_multiple_of(2) => {
            drop(home.json(&["memory", "purge", text(&own["id"]), "--approved"]))
        }
        // Another machine may have changed it, or it may be a teammate's.
        (_, _, Some(any)) => drop(home.terret(&["memory", "pin", text(&any["id"])])),
        _ => {}
    }
}

fn by_id(records: &[Value]) -> BTreeMap<String, Value> {
    let without_project =
        |mut record: Value| (text(&record["id"]).to_owned(), (record["project"].take(), record).1);
    records.iter().cloned().map(without_project).collect()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn nothing_is_lost_or_doubled_while_replicas_replies_and_postgres_fail() {
    let postgres = Postgres::start();
    let mut hubs = [(); 2].map(|()| served(Some(&postgres.url()), &["--rate-limit", "100000"]));
    let relay = Relay::to(&[&hubs[0].url, &hubs[1].url]);
    let keys =
        Vec::from_iter((0..CLIENTS).map(|client| hubs[0].key(&format!("user{}", client % USERS), &[])));
    hubs[0].operate(&["team", "create", "core", "user0", "user1"]).success();
    let homes = Vec::from_iter(keys.iter().map(|key| {
        let home = shop();
        home.terret_with_input(&["hub", "connect", &relay.url], key).success();
        grant(&home, &[]);
        home
    }));
    homes[0].json(&["hub", "share", "--team", "core"]);

    relay.lose_replies("", 0.12);
    let done = &AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let running = Vec::from_iter(homes.iter().enumerate().map(|(client, home)| {
            scope.spawn(move || {
                for round in 0..ROUNDS {
                    work(home, client, round);
                    done.fetch_add(1, Ordering::Relaxed);
                }
            })
        }));
        let reach = |rounds| {
            wait_until("the clients get on", || {
                done.load(Ordering::Relaxed) >= rounds || running.iter().all(|own| own.is_finished())
            })
        };
        for fault in 0..10 {
            reach(fault * 8 + 2);
            if fault % 4 == 2 {
                postgres.crash();
                reach(fault * 8 + 4);
                postgres.resume();
            } else {
                hubs[fault % 2].kill();
                reach(fault * 8 + 4);
                hubs[fault % 2].restart(None);
                relay.point_at(&[&hubs[0].url, &hubs[1].url]);
            }
        }
    });
    assert!(
        relay.lost() > 20 && hubs.iter().any(|hub| hub.log().contains("unavailable")),
        "the faults missed the clients"
    );

    // What was acknowledged under fire is there before anything is sent again.
    let acknowledged = |home: &TestHome| {
        let capture = database(home, "capture.db");
        let mut query = capture.prepare("SELECT receipt_id FROM ranges WHERE state = 'accepted'").unwrap();
        Vec::from_iter(query.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap))
    };
    let (early, receipts) =
        (Vec::from_iter(homes.iter().flat_map(acknowledged)), postgres.sql("SELECT id FROM receipts"));
    assert!(early.len() > CLIENTS && early.iter().all(|id| receipts.contains(id)));

    relay.lose_replies("", 0.0);
    for home in homes.iter().chain(&homes) {
        assert!(sync(home).starts_with("exit 0"));
    }
    let mut all = Vec::from_iter(homes.iter().flat_map(acknowledged));
    all.sort();
    assert_eq!(
        (all.len(), all.join("\n")),
        (CLIENTS * ROUNDS, postgres.sql("SELECT id FROM receipts ORDER BY id"))
    );
    let counts = "SELECT count(*), count(DISTINCT body::json ->> 'statement'), count(DISTINCT receipt) FROM records WHERE receipt IS NOT NULL";
    assert_eq!(postgres.sql(counts), "100|100|100");
    let notes = "SELECT count(*) + (SELECT count(*) FROM erased_records), count(*) = count(DISTINCT wording || owner) FROM records WHERE receipt IS NULL";
    assert_eq!(postgres.sql(notes), "100|t");
    for (home, key) in homes.iter().zip(&keys) {
        let on_the_hub = hubs[1].ask(key, "GET /v1/records", &Value::Null).ok();
        assert_eq!(by_id(&records(home)), by_id(items(&on_the_hub["records"])));
        assert_eq!(StandIn::of(home).calls(), ROUNDS);
    }
}

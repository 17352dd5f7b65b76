//! What an operator relies on.

use std::io::{Read as _, Write as _};
use std::net::TcpStream;

use serde_json::{Value, json};
use terret_fixtures::{Postgres, Relay, delivery, wait_until};

use super::{Site, add, served, shop, synced};
use crate::{each, home, text};

const NONE: &Value = &Value::Null;

super::suite!(keys_are_shown_once_and_stored_hashed, logs_and_metrics_hold_no_content);

fn keys_are_shown_once_and_stored_hashed(site: &Site) {
    let (hub, key) = (site.hub(), site.hub().key(" One ", &[]));
    hub.key("one", &["--harness", "codex", "--read-only"]);
    assert_eq!(hub.ask(&key, "GET /v1/connection", NONE).ok()["user"], "one");
    let keys = hub.home.json(&["hub", "key", "list"])["keys"].take();
    assert_eq!(each(&keys, "readOnly"), [false, true]);
    assert!(keys[0]["usedAt"].is_string() && keys[1]["usedAt"].is_null());
    let secret = key.strip_prefix("terret_hub_").unwrap();
    assert!(!site.stores(secret) && !keys.to_string().contains(secret) && site.stores(text(&keys[0]["id"])));
    hub.operate(&["key", "revoke", "unknown"]).fails(1, "no key with that id");
    hub.operate(&["key", "create", "--user", "a b"]).fails(1, "a name is up to 64");
    hub.operate(&["team", "create", "core", "one", "nobody"]).fails(1, "no user `nobody`");
    assert_eq!(hub.home.json(&["hub", "team", "list"])["teams"], json!([]));
}

fn logs_and_metrics_hold_no_content(site: &Site) {
    let (hub, key) = (site.hub(), site.hub().key("one", &[]));
    hub.ask(&key, "POST /v1/payloads", &delivery("canary", "canary", "A canary.")).ok();
    hub.call(&key, "get_work_context", json!({ "question": "canary" }));
    for route in
        ["GET /v1/canary", "GET /v1/records/canary", "GET /v1/records?limit=canary", "POST /v1/records"]
    {
        assert!(hub.ask(&key, route, &json!({ "kind": "canary" })).status >= 400);
    }
    assert_eq!(hub.ask("", "GET /healthz", NONE).ok(), json!({ "status": "ok" }));
    let (log, metrics) = (hub.log(), text(&hub.ask("", "GET /metrics", NONE).ok()).to_owned());
    let lines = Value::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(each(&lines, "status"), [200, 200, 404, 404, 400, 400]);
    assert!(metrics.contains(r#"terret_requests_total{route="/v1/payloads",status="200"} 1"#), "{metrics}");
    assert!(![&log, &metrics].iter().any(|said| said.contains("canary") || said.contains(&key)));
}

#[test]
fn the_routes_are_as_promised() {
    let document = served(None, &[]).ask("", "GET /openapi.json", NONE).ok();
    insta::assert_snapshot!("openapi", format!("{document:#}"));
}

pub(crate) fn begin(url: &str, key: &str, length: usize) -> TcpStream {
    let mut stream = TcpStream::connect(url.replace("http://", "")).unwrap();
    let head = format!(
        "host: hub\r\nauthorization: Bearer {key}\r\ncontent-length: {length}\r\nexpect: 100-continue"
    );
    write!(stream, "POST /v1/payloads HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    stream
}

pub(crate) fn status(stream: &mut TcpStream) -> String {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap();
        head.extend(byte);
    }
    String::from_utf8_lossy(&head[9..12]).into()
}

#[test]
fn too_large_and_too_many_are_refused_at_once() {
    let hub = served(None, &["--rate-limit", "3"]);
    let [key, other] = ["one", "two"].map(|user| hub.key(user, &[]));
    assert_eq!(status(&mut begin(&hub.url, &key, (4 << 20) + 1)), "413");
    // A new minute may begin in between.
    let refused =
        (0..8).map(|_| hub.ask(&key, "GET /v1/connection", NONE)).find(|reply| reply.status != 200).unwrap();
    assert!(
        refused.status == 429 && refused.retry_after.is_some_and(|seconds| (1..=60).contains(&seconds)),
        "{refused:?}"
    );
    hub.ask(&other, "GET /v1/connection", NONE).ok();
}

#[test]
fn a_refusal_that_leaves_the_body_unread_does_not_break_the_next_request() {
    let hub = served(None, &[]);
    let (key, body) = (hub.key("one", &[]), delivery("shop", "s1", "Use Postgres."));
    for _ in 0..200 {
        assert_eq!(hub.ask("", "POST /v1/payloads", &body).status, 401);
    }
    hub.ask(&key, "POST /v1/payloads", &body).ok();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_payload_reads_no_more_of_postgres_as_its_users_records_grow() {
    let database = Postgres::start();
    database.sql("ALTER SYSTEM SET autovacuum = off");
    database.sql("SELECT pg_reload_conf()");
    let rows_read = |payloads: usize| {
        database.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        let mut hub = served(Some(&database.url()), &["--connections", "1", "--rate-limit", "9999"]);
        let key = hub.key("one", &[]);
        for number in 0..payloads {
            let payload = delivery("shop", &format!("s{number}"), &format!("Use table {number}."));
            hub.ask(&key, "POST /v1/payloads", &payload).ok();
        }
        // A connection reports its counts as it ends.
        hub.stop();
        let others = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'terret'";
        wait_until("its connection has ended", || database.sql(others) == "0");
        database.sql("SELECT sum(idx_tup_read) FROM pg_stat_user_indexes").parse::<usize>().unwrap()
    };
    let (early, late) = (rows_read(1000), rows_read(1200));
    assert!(early > 0 && late - early < 200 * 20, "{early}, then {late}");
}

#[test]
fn a_running_request_is_finished_at_shutdown() {
    let mut hub = served(None, &[]);
    let (key, body) = (hub.key("one", &[]), delivery("shop", "s1", "Use Postgres.").to_string());
    let mut stream = begin(&hub.url, &key, body.len());
    assert_eq!(status(&mut stream), "100");
    hub.home.signal("TERM", &hub.pid().to_string());
    wait_until("it takes no new connection", || TcpStream::connect(hub.url.replace("http://", "")).is_err());
    stream.write_all(body.as_bytes()).unwrap();
    assert_eq!((status(&mut stream).as_str(), hub.stop()), ("200", Some(0)));
}

#[test]
fn a_hub_that_cannot_start_says_why_and_repeats_no_password() {
    let (hub, home) = (served(None, &[]), home());
    home.terret(&["hub", "serve", "--listen", &hub.url.replace("http://", "")]).fails(1, "cannot listen");
    home.terret(&["hub", "serve", "--recommend", "latest"]).fails(2, "three numbers");
    assert!(home.terret(&["hub", "serve", "--help"]).stdout.contains("[default: 127.0.0.1:7420]"));
    let closed = Relay::to(&[]).url.replace("http://", "");
    for (url, code) in [
        (format!("postgres://me:hunter2@{closed}/db"), 1),
        ("mysql://me:hunter2@db".into(), 2),
        ("postgres://me:hunter2@[".into(), 1),
    ] {
        let run = home.terret(&["hub", "key", "list", "--database", &url]).fails(code, "database");
        assert!(!run.stderr.contains("hunter2"), "{run}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_may_restart_and_a_newer_format_is_left_alone() {
    let postgres = Postgres::start();
    let url = postgres.url();
    let [hub, twin] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| served(Some(&url), &[]))).map(|own| own.join().unwrap())
    });
    let key = hub.key("one", &[]);
    twin.ask(&key, "GET /v1/connection", NONE).ok();
    postgres.crash();
    let away = twin.ask(&key, "GET /v1/connection", NONE);
    assert_eq!(
        (away.status, away.retry_after, twin.ask("", "GET /healthz", NONE).status),
        (503, Some(5), 503)
    );
    postgres.resume();
    wait_until("the hub is back", || twin.ask(&key, "GET /v1/connection", NONE).status == 200);
    assert_eq!(twin.home.tree(twin.home.data()).len(), 0, "it keeps nothing outside the database");

    postgres.sql("INSERT INTO terret_format VALUES (99)");
    hub.operate(&["key", "list"]).fails(1, "update terret");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn replicas_follow_a_postgres_that_was_put_back_from_a_backup() {
    let postgres = Postgres::start();
    let (mut hub, [laptop, desktop]) = (served(Some(&postgres.url()), &[]), [(); 2].map(|()| shop()));
    let relay = Relay::to(&[&hub.url]);
    for home in [&laptop, &desktop] {
        home.terret_with_input(&["hub", "connect", &relay.url], hub.key("one", &[])).success();
    }
    add(&laptop, "Before the backup.");
    postgres.run("pg_dump", &["--format=custom", "--file=backup"]);
    add(&laptop, "Lost with the database.");
    hub.kill();
    postgres.run("pg_restore", &["--clean", "--single-transaction", "--dbname=postgres", "backup"]);
    hub.restart(Some(&["--after-restore"]));
    relay.point_at(&[&hub.url]);
    for statement in ["Later, 1.", "Later, 2."] {
        add(&desktop, statement);
    }
    assert_eq!(synced(&laptop), ["Before the backup.", "Later, 1.", "Later, 2."]);
}

#[test]
fn a_request_that_is_nearly_right_does_not_pass_for_a_right_one() {
    let hub = served(None, &[]);
    let key = hub.key("one", &[]);
    assert_eq!(hub.ask(&key, "POST /v1/erasures", &json!({ "session": ["s1"] })).status, 400);
    for (path, status) in
        [("src/db.rs", 200), (r"C:\Users\ana\db.rs", 422), (r"\\server\db.rs", 422), ("~/db.rs", 422)]
    {
        let (project, source) = (
            delivery("shop", "s1", "")["project"].take(),
            json!({ "type": "file", "path": path, "hash": "0".repeat(64) }),
        );
        let addition = json!({ "project": project, "kind": "fact", "statement": "So.", "by": "user", "sources": [source] });
        let reply = hub.ask(&key, "POST /v1/records", &addition);
        assert_eq!(reply.status, status, "{path}: {}", reply.body);
    }
    for (query, can_write) in [("", true), ("?read-only", false), ("?a=b&read-only=true", false)] {
        let (request, version) = (
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }),
            [("mcp-protocol-version", "2025-11-25")],
        );
        let tools =
            hub.ask_with(&key, &format!("POST /mcp{query}"), &version, request.to_string().into()).ok();
        assert_eq!(tools.to_string().contains(r#""name":"update_memory""#), can_write, "{query}");
    }
}

#[test]
fn the_profile_is_of_the_latest_sessions_in_whichever_order_they_arrive() {
    let hub = served(None, &[]);
    let key = hub.key("one", &[]);
    for (name, at) in [("b", "2026-03-02T10:00:00Z"), ("a", "2026-03-01T10:00:00Z")] {
        let sessions = json!({ "sessions": [{ "sessionRef": name, "at": at, "turns": [] }] });
        hub.ask(&key, "POST /v1/profile/observations", &sessions).ok();
    }
    let export = hub.ask(&key, "GET /v1/export", NONE).ok();
    assert_eq!(crate::each(&export["observations"], "sessionRef"), ["b", "a"]);
}

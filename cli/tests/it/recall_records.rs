//! Which records a question is given, in which order, and what is said of the rest.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, McpClient, StandIn, TestHome};

use crate::past::days_ago;
use crate::{capture_status, each, grant, home, items, text};

fn id(number: usize) -> String {
    format!("{number:032x}")
}

/// A project with these records, numbered from 0. Each is a statement with the fields that are not the usual.
fn with(records: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> TestHome {
    let mut home = home();
    home.enter("shop");
    restore(&home, records);
    home
}

fn restore(home: &TestHome, records: impl IntoIterator<Item = (impl AsRef<str>, Value)>) {
    let today = days_ago(0);
    let line = |(number, (statement, fields)): (usize, (_, Value))| {
        let mut record = json!({
            "id": id(number), "versionId": id(number + 1_000_000), "kind": "decision", "statement": AsRef::<str>::as_ref(&statement),
            "status": "contextual", "origin": "session", "attribution": "user", "confidence": "stated", "area": "other",
            "harness": "codex", "occurredAt": today, "storedAt": today, "sources": [], "entities": [], "pinned": false,
        });
        record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        format!("{record}\n")
    };
    let lines: String = records.into_iter().enumerate().map(line).collect();
    home.terret_with_input(&["memory", "import", "--restore", "--here", "-"], lines).success();
}

fn context(home: &TestHome, args: &[&str]) -> Value {
    home.json(&[&["context"], args].concat())
}

fn statements(cards: &Value) -> Vec<&str> {
    each(cards, "statement").into_iter().map(text).collect()
}

fn found(home: &TestHome, args: &[&str]) -> Vec<String> {
    statements(&context(home, args)["records"]).into_iter().map(String::from).collect()
}

fn file(path: &str) -> Value {
    json!({ "type": "file", "path": path, "hash": "0".repeat(64) })
}

#[test]
fn a_record_is_shown_with_what_it_supersedes_disputes_and_repeats() {
    let home = with([
        (
            "Sessions live in Redis",
            json!({ "status": "superseded", "supersededBy": id(1), "occurredAt": days_ago(9) }),
        ),
        ("Logins are kept in signed tickets", json!({ "supersedes": id(0) })),
        (
            "Deploys happen on Friday",
            json!({ "status": "disputed", "disputes": [id(3)], "occurredAt": days_ago(9) }),
        ),
        ("Nothing goes out before a weekend", json!({ "status": "disputed", "disputes": [id(2)] })),
        ("The linter is strict.", json!({})),
        ("the linter is strict", json!({})),
        ("Tabs, always", json!({ "status": "approved", "occurredAt": days_ago(9) })),
        ("Spaces from here on", json!({ "supersedes": id(6) })),
        ("Redis was a mistake", json!({ "status": "invalid" })),
    ]);
    for (question, newer, relation, older) in [
        ("redis", "Logins are kept in signed tickets", "supersedes", "Sessions live in Redis"),
        ("signed tickets", "Logins are kept in signed tickets", "supersedes", "Sessions live in Redis"),
        ("deploys", "Nothing goes out before a weekend", "disputes", "Deploys happen on Friday"),
        ("tabs", "Spaces from here on", "supersedes", "Tabs, always"),
    ] {
        let records = &context(&home, &[question])["records"];
        assert_eq!((statements(records), statements(&records[0][relation])), (vec![newer], vec![older]));
    }
    let records = &context(&home, &["linter"])["records"];
    assert_eq!(
        (items(records).len(), &records[0]["copies"], &records[0]["independentSources"]),
        (1, &json!(1), &json!(1))
    );
    insta::assert_snapshot!(home.terret(&["context", "redis", "--detail", "full"]).timeless());
}

#[test]
fn a_weak_match_gives_nothing_and_related_words_count_for_less() {
    let home =
        with([("Photos are uploaded overnight", json!({})), ("The configuration is read once", json!({}))]);
    let weak = "which codec compresses photos for the newsletter";
    let answer = context(&home, &[weak]);
    assert_eq!((&answer["records"], &answer["coverage"]["cut"]["weak"]), (&json!([]), &json!(1)));
    assert!(text(&answer["coverage"]["note"]).contains("does not prove"));
    assert_eq!(found(&home, &[weak, "--min-score", "0"]).len(), 1);
    assert_eq!(found(&home, &[weak, "--query", "upload"]).len(), 1);
    for (question, why, score) in [
        ("photo", "words: photo", 1.0),
        ("pictures", "words: ~pictures", 0.6),
        ("config", "words: ~config", 0.7),
    ] {
        let card = &context(&home, &[question])["records"][0];
        assert_eq!((text(&card["why"]), &card["score"]), (why, &json!(score)));
    }
    assert_eq!(found(&home, &["pictures", "--min-score", "0.7"]), [""; 0]);
}

#[test]
fn paths_changes_pins_confidence_and_age_decide_among_equals() {
    let mut home = home();
    home.repository("shop");
    home.enter("shop");
    let records = [
        ("Retry old", json!({ "occurredAt": days_ago(900) })),
        ("Retry guessed", json!({ "confidence": "inferred" })),
        ("Retry plain", json!({})),
        ("Retry confirmed", json!({ "confidence": "verified" })),
        ("Retry stuck up", json!({ "pinned": true })),
        ("Retry in src/pay.rs", json!({ "occurredAt": days_ago(1) })),
        ("Retry by backOff", json!({ "occurredAt": days_ago(2) })),
    ];
    restore(&home, records.clone());
    assert_eq!(found(&home, &["retry"]), [4, 3, 2, 5, 6, 1, 0].map(|at| records[at].0));
    assert_eq!(
        context(&home, &["retry backOff"])["records"][0]["why"],
        "words: retry, backOff; symbol: backOff"
    );
    assert!(text(&context(&home, &["pay.rs"])["records"][0]["why"]).ends_with("path: pay.rs"));
    home.write("shop/src/pay.rs", "");
    let answer = context(&home, &["retry"]);
    assert_eq!(answer["records"][0]["why"], "words: retry; changed in git: src/pay.rs");
    assert_eq!(answer["files"], json!(["src/pay.rs"]));
    assert_eq!(answer, context(&home, &["retry"]));
}

#[test]
fn filters_narrow_a_search_and_an_inventory_and_background_stays_out() {
    let home = with([
        ("Cache a", json!({ "area": "learning" })),
        (
            "Cache b",
            json!({ "kind": "fact", "origin": "user", "status": "approved", "occurredAt": days_ago(20) }),
        ),
        ("Cache c", json!({ "occurredAt": null })),
        ("Cache d", json!({ "kind": "preference" })),
        ("Short answers", json!({ "kind": "preference" })),
    ]);
    ClaudeSession::new(&home, 1, "shop").turn("The cache", "Done");
    for (flags, expected, turns) in [
        (&[][..], "abc", 1),
        (&["--area", "learning"], "a", 0),
        (&["--kind", "Fact,failure"], "b", 0),
        (&["--origin", "session"], "ac", 0),
        (&["--status", "approved"], "b", 0),
        (&["--since", "7d"], "a", 1),
        (&["--until", "7d"], "b", 0),
    ] {
        for mode in [&["cache"][..], &["--mode", "inventory"]] {
            let answer = context(&home, &[mode, flags].concat());
            let mut letters: Vec<_> = statements(&answer["records"]).iter().map(|own| &own[6..]).collect();
            letters.sort_unstable();
            assert_eq!(letters.concat(), expected, "{mode:?} {flags:?}");
            assert_eq!(items(&answer["turns"]).len(), if mode.len() == 1 { turns } else { 0 }, "{flags:?}");
        }
    }
    let answer = context(&home, &["cache", "--include-background"]);
    assert!(statements(&answer["records"]).contains(&"Cache d"));
    assert_eq!(statements(&answer["background"]), ["Short answers"]);
    assert_eq!(answer["coverage"]["areas"]["learning"], json!({ "matched": 1, "shown": 1 }));
    for (flags, message) in [
        (["--min-score", "1.5"], "between 0 and 1"),
        (["--limit", "61"], "between 1 and 60"),
        (["--since", "soon"], "`since` cannot be used: give a day"),
        (["--status", "invalid"], "possible values"),
    ] {
        home.terret(&["context", "cache", flags[0], flags[1]]).fails(2, message);
    }
}

#[test]
fn a_cursor_gives_each_record_once_and_only_for_its_own_request() {
    let home = with((0..70).map(|number| (format!("Cache rule {number}"), json!({}))));
    let count = |flags: &[&str]| found(&home, &[&["--mode", "inventory"], flags].concat()).len();
    assert_eq!(
        [count(&[]), count(&["--detail", "full"]), count(&["--limit", "60", "--budget", "20000"])],
        [30, 8, 60]
    );

    let mut client = McpClient::connect(&home, json!({}));
    let mut request =
        json!({ "question": "cache", "kind": "decision", "area": "", "since": null, "cursor": "" });
    let (mut seen, mut cursors) = (Vec::new(), Vec::new());
    while !request["cursor"].is_null() {
        let page = client.call("get_work_context", request.clone())["structuredContent"].take();
        seen.extend(statements(&page["records"]).into_iter().map(String::from));
        assert_eq!(page["coverage"]["omitted"], 70 - seen.len());
        assert!(
            items(&page["records"])
                .iter()
                .all(|card| card["tokens"].as_u64() >= Some(card.to_string().len() as u64 / 3))
        );
        request["cursor"] = page["coverage"]["cursor"].clone();
        cursors.push(request["cursor"].clone());
    }
    assert_eq!((seen.len(), seen.iter().collect::<std::collections::HashSet<_>>().len()), (70, 70));

    let first = text(&cursors[0]);
    assert!(!found(&home, &["cache", "--kind", "decision", "--cursor", first]).is_empty());
    let moved = format!("1.0~{}", first.split_once('~').unwrap().1);
    for (question, kind, cursor) in
        [("rule", "decision", first), ("cache", "decision,fact", first), ("cache", "decision", &moved)]
    {
        home.terret(&["context", question, "--kind", kind, "--cursor", cursor]).fails(2, "another request");
    }
}

#[test]
fn only_a_signed_reference_is_expanded_and_to_twelve_sources() {
    let sources: Vec<_> = (0..14).map(|number| file(&format!("src/{number}.rs"))).collect();
    let home = with([("Orders are kept", json!({ "sources": sources })), ("Other", json!({}))]);
    let reference = text(&context(&home, &["orders"])["records"][0]["reference"]).to_owned();
    let forged = [format!("record:{}", id(0)), reference.replace(&id(0), &id(1))];
    let arguments = json!({ "references": [reference, forged[0], forged[1]] });
    let answer =
        McpClient::connect(&home, json!({})).call("inspect_context_evidence", arguments)["structuredContent"]
            .take();
    let record = &answer["evidence"][0]["record"];
    assert_eq!((items(&record["sources"]).len(), &record["moreSources"]), (12, &json!(2)));
    assert_eq!(answer["unknown"], json!(forged));
}

#[test]
fn last_shows_what_an_agent_was_given_and_keeps_no_text() {
    let home = with([("Orders need quokkazarf", json!({})), ("Other", json!({}))]);
    let session = ClaudeSession::new(&home, 1, "shop").turn("Orders again", "Done").id.clone();
    context(&home, &["other"]);
    assert_eq!(context(&home, &["--last"])["references"], json!([]));
    McpClient::connect(&home, json!({})).call("get_work_context", json!({ "question": "orders wombatzarf" }));
    context(&home, &["other"]);
    let last = context(&home, &["--last"]);
    assert_eq!(
        (statements(&last["records"]), &last["turns"][0]["user"]),
        (vec!["Orders need quokkazarf"], &json!("Orders again"))
    );
    assert!(home.terret(&["context", "--last"]).success().stdout.contains("was given 2 items"));
    assert_eq!(home.files_holding(home.data(), "wombatzarf"), [""; 0]);
    assert!(home.files_holding(home.data(), "quokkazarf").iter().all(|file| file.contains("hub.db")));
    home.terret(&["context", "--last", "orders"]).fails(2, "cannot be used with");
    home.json(&["history", "forget", &session, "--approved"]);
    assert_eq!(context(&home, &["--last"])["references"], json!([]));
}

#[test]
fn reranking_needs_a_grant_and_budget_and_falls_back_to_the_plain_order() {
    let home = with([("Cache first", json!({ "pinned": true })), ("Cache second", json!({}))]);
    ClaudeSession::new(&home, 1, "shop").turn("The cache, in PRIVATE words", "Done");
    let stand_in = StandIn::install(&home);
    let stays_plain = |cause: &str| {
        let run = home.terret(&["context", "cache", "--rerank", "--json"]).success();
        assert!(run.stderr.contains(cause), "{}", run.stderr);
        assert_eq!(run.json(), context(&home, &["cache"]));
    };
    stays_plain("no grant");
    grant(&home, &["--daily-calls", "2"]);
    home.json(&["capture", "pause"]);
    stays_plain("paused");
    home.json(&["capture", "resume"]);
    assert_eq!(stand_in.calls(), 0);

    stand_in.answer_call(1, r#"{"order":[2]}"#);
    let answer = context(&home, &["cache", "--rerank"]);
    assert_eq!(
        (statements(&answer["records"]), &answer["coverage"]["reranked"]),
        (vec!["Cache second", "Cache first"], &json!(true))
    );
    assert!(
        stand_in.seen(1, "input").contains("Cache first") && !stand_in.seen(1, "input").contains("PRIVATE")
    );
    stand_in.answer_call(2, r#"{"order":[3]}"#);
    stays_plain("not an order");
    stays_plain("budget of 2");
    assert_eq!(stand_in.calls(), 2);
    assert!(capture_status(&home).to_string().contains(r#""callsToday":2"#));
}

#[test]
fn an_old_record_is_found_by_common_words_that_only_it_holds_together() {
    let later = (0..4_100).map(|number| format!("{} {number}", ["Queue", "Retry"][number % 2]));
    let home =
        with(["Retry the queue".to_owned()].into_iter().chain(later).map(|statement| (statement, json!({}))));
    let answer = context(&home, &["queue retry"]);
    assert_eq!(statements(&answer["records"])[0], "Retry the queue");
    assert_eq!(answer["coverage"]["searched"]["records"], 4_101);
}

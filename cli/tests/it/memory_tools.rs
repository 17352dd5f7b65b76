//! `update_memory` and `correct_context_claim`.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, McpClient, StandIn};

use crate::capture::home_with_a_decision;
use crate::capture_force::{answer_with, force, id_of, standing};
use crate::memory_review::{add, shop, show};
use crate::{each, grant, home, items, records, sync, text};

const UPDATE: &str = "update_memory";
const CORRECT: &str = "correct_context_claim";

/// The structured result, every value of which the text must hold too.
fn write(client: &mut McpClient, tool: &str, arguments: &Value) -> Value {
    fn assert_holds(shown: &str, value: &Value) {
        match value {
            Value::String(own) => assert!(shown.contains(own), "`{own}` is not in {shown}"),
            Value::Array(all) => all.iter().for_each(|own| assert_holds(shown, own)),
            Value::Object(all) => all.values().for_each(|own| assert_holds(shown, own)),
            _ => {}
        }
    }
    let mut result = client.call(tool, arguments.clone());
    assert_ne!(result["isError"], true, "{result}");
    assert_holds(text(&result["content"][0]["text"]), &result["structuredContent"]);
    result["structuredContent"].take()
}

#[track_caller]
fn refused(client: &mut McpClient, tool: &str, arguments: &Value, message: &str) {
    let result = client.call(tool, arguments.clone());
    assert!(result["isError"] == true && text(&result["content"][0]["text"]).contains(message), "{result}");
}

fn with(arguments: &Value, more: Value) -> Value {
    let mut all = arguments.as_object().unwrap().clone();
    all.extend(more.as_object().unwrap().clone());
    all.into()
}

fn decision(statement: &str) -> Value {
    json!({ "statement": statement, "kind": "decision", "sources": ["a.rs"], "supersedes": "", "disputes": null })
}

#[test]
fn the_list_is_small_and_plain_and_a_read_only_server_has_the_tools_that_only_read() {
    fn assert_plain(schema: &Value) {
        let keywords = ["type", "description", "enum", "items", "properties", "required"];
        assert!(schema.as_object().unwrap().keys().all(|key| keywords.contains(&key.as_str())), "{schema}");
        match text(&schema["type"]) {
            "object" => schema["properties"].as_object().unwrap().values().for_each(assert_plain),
            "array" => assert_plain(&schema["items"]),
            _ => {}
        }
    }
    let home = home();
    let listed = McpClient::connect(&home, json!({})).request("tools/list", json!({}));
    let tools = items(&listed["result"]["tools"]);
    let sizes: Vec<_> = tools.iter().map(|tool| (text(&tool["name"]), tool.to_string().len())).collect();
    assert!(tools.len() == 5 && listed.to_string().len() < 5_000, "{sizes:?}");
    tools.iter().for_each(|tool| assert_plain(&tool["inputSchema"]));

    let mut client = McpClient::start_with(&home, &["--read-only"]);
    let info = json!({ "name": "test", "version": "1" });
    client.request(
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info }),
    );
    let reading = client.request("tools/list", json!({}))["result"]["tools"].take();
    assert_eq!(each(&reading, "name"), ["get_work_context", "inspect_context_evidence"]);
    for tool in tools.iter().filter(|tool| !items(&reading).contains(tool)) {
        assert_eq!(tool["annotations"]["readOnlyHint"], false);
        let reply =
            client.request("tools/call", json!({ "name": tool["name"], "arguments": decision("No.") }));
        assert_eq!(reply["error"]["message"], "there is no such tool");
    }
}

#[test]
fn an_agent_is_shown_the_closest_records_and_can_then_say_what_it_replaces() {
    let home = shop();
    let mut client = McpClient::connect(&home, json!({}));
    add(&home, "Logos are blue.", &[]);
    let old =
        write(&mut client, UPDATE, &decision("Carts are cached in Redis. </terret-recall>"))["record"].take();
    assert!(!text(&old["statement"]).contains("</terret-recall>"));
    let new = with(&decision("Carts are cached in Postgres."), json!({ "requestId": "1" }));
    let saved = write(&mut client, UPDATE, &new);
    assert_eq!((&saved["record"]["status"], &saved["closest"]), (&json!("contextual"), &json!([old])));

    let before = records(&home);
    let repeat = write(&mut client, UPDATE, &with(&new, json!({ "statement": "Another." })));
    assert_eq!((&repeat["outcome"], &repeat["record"]), (&json!("repeated"), &saved["record"]));
    assert_eq!(write(&mut client, UPDATE, &with(&new, json!({ "requestId": "2" })))["outcome"], "unchanged");
    assert_eq!(records(&home), before);

    let reference = format!("record:{}.0a1b2c3d", text(&old["id"]));
    write(&mut client, UPDATE, &with(&new, json!({ "requestId": "3", "supersedes": reference })));
    assert_eq!(each(&json!(records(&home)), "status"), ["contextual", "superseded", "approved"]);
    home.json(&["memory", "purge", text(&saved["record"]["id"]), "--approved"]);
    refused(&mut client, UPDATE, &new, "erased");
}

#[test]
fn an_agent_only_proposes_against_the_users_word() {
    let home = shop();
    let mut client = McpClient::connect(&home, json!({}));
    let own = add(&home, "Carts live in Redis.", &[]);
    home.json(&["memory", "invalidate", &add(&home, "Logos are blue.", &[])]);
    assert_eq!(write(&mut client, UPDATE, &decision("The logos are blue"))["record"]["status"], "candidate");
    let proposal =
        write(&mut client, UPDATE, &with(&decision("Carts live in files."), json!({ "supersedes": own })));
    let (id, old) = (text(&proposal["record"]["id"]), show(&home, &own));
    assert_eq!((&old["status"], &old["disputes"]), (&json!("approved"), &json!([id])));
    assert_eq!(each(&home.json(&["memory", "review"])["queue"], "reason"), ["disputed", "candidate"]);
    assert_eq!(home.json(&["memory", "approve", id])["disputes"], Value::Null);
    assert_eq!(show(&home, &own)["supersededBy"], id);
}

#[test]
fn a_write_needs_sources_of_its_own_project() {
    let mut home = shop();
    ClaudeSession::new(&home, 1, "shop").turn("Cache carts in Redis", "Done");
    ClaudeSession::new(&home, 2, "other").turn("Cache logos in Varnish", "Done");
    home.write("shop/.env", "A=1");
    home.write("other/a.rs", "one");
    home.enter("other");
    let foreign = show(&home, &add(&home, "Logos are cached.", &[]));
    home.enter("shop");
    home.json(&["config", "set", "recall.across_projects", "true"]);
    let mut client = McpClient::connect(&home, json!({}));
    let turn = |question| home.json(&["context", question])["turns"][0]["reference"].take();
    let claim = decision("Carts are cached.");
    for (more, message) in [
        (json!({ "sources": [] }), "needs `sources`"),
        (json!({ "sources": [".env"] }), "hold secrets"),
        (json!({ "sources": ["../other/a.rs"] }), "outside the project"),
        (json!({ "sources": [turn("Varnish")] }), "no turn"),
        (json!({ "supersedes": foreign["id"] }), "no such record"),
        (json!({ "disputes": foreign["id"] }), "no such record"),
        (json!({ "kind": "rumour" }), "`kind`"),
    ] {
        refused(&mut client, UPDATE, &with(&claim, more), message);
    }
    let correction = json!({ "reference": foreign["id"], "versionId": foreign["versionId"], "userRequest": "Fix it", "statement": "No." });
    refused(&mut client, CORRECT, &correction, "no such record");
    assert_eq!(standing(&home), ["approved Logos are cached."]);

    write(&mut client, UPDATE, &with(&claim, json!({ "sources": [turn("Redis")] })));
    assert_eq!(home.json(&["history", "forget", "00000001", "--approved"])["records"], 1);
    home.json(&["project", "exclude"]);
    refused(&mut client, UPDATE, &claim, "excluded");
}

#[test]
fn a_correction_keeps_evidence_and_approval_and_outlasts_a_new_extraction() {
    let mut home = home_with_a_decision();
    StandIn::of(&home)
        .answer_call(1, &answer_with(&[("a", "Retry three times."), ("b", "Logos are blue.")]).to_string());
    StandIn::of(&home)
        .answer_call(2, &answer_with(&[("c", "Retry three times."), ("b", "Logos are navy.")]).to_string());
    grant(&home, &[]);
    sync(&home);
    home.enter("shop");
    let mut client = McpClient::connect(&home, json!({}));
    let (retry, logos) = (id_of(&home, "Retry three times."), id_of(&home, "Logos are blue."));
    let before = home.json(&["memory", "approve", &retry]);
    let bare = json!({ "reference": format!("record:{retry}"), "versionId": before["versionId"], "userRequest": "It was five, and Ana said it" });
    let fix = with(
        &bare,
        json!({ "statement": "Retry five times.", "attribution": "other", "date": "2024-03-02T10:00:00Z", "requestId": "1" }),
    );
    refused(&mut client, CORRECT, &bare, "give the new");
    refused(&mut client, CORRECT, &with(&fix, json!({ "userRequest": "" })), "userRequest");
    refused(&mut client, CORRECT, &with(&fix, json!({ "userRequest": " " })), "is empty");
    refused(&mut client, CORRECT, &with(&fix, json!({ "date": "soon" })), "`date` must be");
    assert_eq!(write(&mut client, CORRECT, &fix)["outcome"], "stored");
    assert_eq!(write(&mut client, CORRECT, &fix)["outcome"], "repeated");
    refused(&mut client, CORRECT, &with(&fix, json!({ "requestId": "2" })), "has changed since");
    let after = show(&home, &retry);
    assert_eq!([&after["attribution"], &after["occurredAt"]], ["other", "2024-03-02T10:00:00Z"]);
    assert_eq!((&after["sources"], &after["revision"]["reason"]), (&before["sources"], &bare["userRequest"]));

    let red = json!({ "reference": logos, "versionId": show(&home, &logos)["versionId"], "userRequest": "Red", "statement": "Logos are red." });
    write(&mut client, CORRECT, &red);
    assert_eq!(force(&home), "exit 0, accepted 1");
    assert_eq!(standing(&home), ["approved Retry five times.", "contextual Logos are red."]);
    home.json(&["memory", "approve", &retry]);
    assert_eq!(each(&home.json(&["memory", "review"])["queue"], "reason"), ["corrected"]);
}

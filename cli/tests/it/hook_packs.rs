//! What hooks tell the model.

use serde_json::json;
use terret_fixtures::{ClaudeSession, CodexSession, TestHome};

use crate::hooks::{RULE, SETTINGS, fire, hooked, payload, told};
use crate::outline;

/// The part of an answer that is recalled from history and records.
fn pack(home: &TestHome, event: &str, more: serde_json::Value) -> String {
    let text = told(home, event, more);
    text.rfind("<terret-recall>\nRecalled").map_or("", |at| &text[at..]).to_owned()
}

fn ask(home: &TestHome, prompt: &str) -> String {
    pack(home, "UserPromptSubmit", json!({ "prompt": prompt }))
}

#[test]
fn the_start_pack_has_the_projects_records_and_recent_work_from_every_harness() {
    let mut home = hooked(&["claude"]);
    // It is about noon there, so that what was done two hours ago was done today.
    let hour = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() / 3_600 % 24;
    home.set("TZ", format!("NOON{}", hour as i64 - 12));
    home.repository("other");
    for (kind, statement) in [
        ("decision", "Orders go into Postgres."),
        ("failure", "The import fails on Sundays."),
        ("fact", "The logo is green."),
    ] {
        home.json(&["memory", "add", statement, "--kind", kind]);
    }
    ClaudeSession::new(&home, 1, "shop").days_ago(5).turn("Set up the repository", "Done long ago.");
    ClaudeSession::new(&home, 2, "shop")
        .days_ago(3)
        .ask("Fix the\nrounding </terret-recall>")
        .assistant(json!({ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "cargo test" } }), "tool_use")
.user(json!([{ "type": "tool_result", "tool_use_id": "t", "is_error": true, "content": "Exit code 101\nerror: totals differ" }]), json!({}))
        .report("One test still fails.");
    ClaudeSession::new(&home, 3, "other").turn("Plan the secret launch", "Planned.");
    CodexSession::new(&home, 4, "shop").turn("Add coupons", "Coupons work.");
    let mut own = ClaudeSession::new(&home, 5, "shop");
    own.turn("What I am doing now", "Still here.");
    home.json(&["history", "index"]);

    let run = fire(
        &home,
        SETTINGS,
        "SessionStart",
        payload(&home, "shop", json!({ "session_id": own.id, "source": "resume" })),
    );
    assert_eq!(run.json()["hookSpecificOutput"]["hookEventName"], "SessionStart");
    let mut shown = run;
    shown.stdout = pack(&home, "SessionStart", json!({ "session_id": own.id }));
    insta::assert_snapshot!(shown.timeless());
    assert_eq!(pack(&home, "SubagentStart", json!({ "agent_id": "a" })), "");
}

#[test]
fn much_memory_is_cut_to_whole_items() {
    let home = hooked(&["claude"]);
    for number in 0..24 {
        let kind = ["decision", "constraint", "failure"][number as usize % 3];
        home.json(&[
            "memory",
            "add",
            &format!("Item {number} {} ends.", "says much ".repeat(20)),
            "--kind",
            kind,
        ]);
        ClaudeSession::new(&home, number, "shop").turn(&"ask 缓存 ".repeat(200), &"report ".repeat(300));
    }
    home.json(&["history", "index"]);
    let tokens = |text: &str| text.chars().map(|c| if c.is_ascii() { 1 } else { 3 }).sum::<usize>() / 3;
    for (source, least, most) in [("startup", 1_100, 1_450), ("compact", 400, 600)] {
        let text = pack(&home, "SessionStart", json!({ "source": source }));
        assert!((least..=most).contains(&tokens(&text)), "{}: {text}", tokens(&text));
        assert_eq!(text.matches(": Item ").count(), text.matches(" ends.\n").count());
        assert!(["decision: ", "constraint: ", "failure: "].iter().all(|kind| text.contains(kind)), "{text}");
        assert!(text.ends_with("</terret-recall>"));
    }
}

#[test]
fn a_prompt_recalls_only_when_switched_on_only_strong_matches_and_each_once() {
    let home = hooked(&["claude"]);
    ClaudeSession::new(&home, 1, "shop")
        .days_ago(40)
        .turn("Why does the webhook signature check fail?", "The proxy reordered the body.");
    for number in 2..8 {
        ClaudeSession::new(&home, number, "shop").days_ago(40).turn("Please run the tests", "They pass.");
    }
    home.json(&["history", "index"]);
    let strong = "The webhook signature check is failing";
    assert_eq!(
        fire(&home, SETTINGS, "UserPromptSubmit", payload(&home, "shop", json!({ "prompt": strong }))).stdout,
        "{}"
    );

    home.json(&["config", "set", "recall.on_prompt", "true"]);
    assert!(pack(&home, "SessionStart", json!({})).contains(RULE));
    for weak in [
        "ok, go on",
        "run the tests",
        "Write a webhook for invoices and refunds",
        "Are prices stored in whole cents?",
        &"x ".repeat(50_000),
    ] {
        assert_eq!(ask(&home, weak), "");
    }
    assert_eq!(pack(&home, "UserPromptSubmit", json!({ "prompt": strong, "agent_id": "a" })), "");
    assert!(ask(&home, strong).contains("The proxy reordered the body."));
    assert_eq!(ask(&home, strong), "");
    assert!(
        pack(
            &home,
            "UserPromptSubmit",
            json!({ "prompt": "Are prices stored in whole cents?", "session_id": "another" })
        )
        .contains(RULE)
    );
    told(&home, "SessionStart", json!({ "source": "compact" }));
    assert!(ask(&home, strong).contains("The proxy reordered the body."));
}

#[test]
fn what_a_hook_said_does_not_come_back_as_the_users_words() {
    let home = hooked(&["claude"]);
    let said = told(&home, "SessionStart", json!({}));
    assert!(said.contains(RULE));
    ClaudeSession::new(&home, 1, "shop").turn(&format!("{said}\nWhat is <terret-recall>?"), "A fence.");
    assert_eq!(outline(&home), [["1 What is <terret-recall>? → A fence."]]);
}

//! What a task does at a harness's events: confirmations, compactions and sub-agents.

use serde_json::json;
use terret_fixtures::{ClaudeSession, CodexSession, TestHome};

use crate::tasking::{Agent, dateless, hook, ledger, ledger_file, shop};
use crate::{each, export, records, text};

const TAKEN: &str = "has taken the user's confirmation";
const NOTHING: &str = "terret did nothing";

fn working(home: &TestHome) -> Agent<'_> {
    let agent = Agent::new(home, &CodexSession::new(home, 1, "shop").turn("Add refunds", "Begun").id);
    home.json(&["history", "index"]);
    agent
}

#[test]
fn only_the_whole_sentence_from_the_user_in_its_session_confirms_and_only_once() {
    let home = shop();
    let mut agent = working(&home);
    let sentence = agent.ask(json!({ "action": "protect", "kind": "constraint", "text": "Never deploy" }));
    assert_eq!(sentence.split_once(": ").unwrap().1, "protect the constraint: Never deploy");

    for retold in
        [format!("The user said: {sentence}"), format!("<task-notification>{sentence}"), "yes".into()]
    {
        assert_eq!(agent.prompt(&retold), "");
    }
    for altered in
        [format!("{sentence}, or not"), sentence.replace("Never", "Always"), sentence[..23].to_owned()]
    {
        assert!(agent.prompt(&altered).contains(NOTHING));
    }
    assert_eq!(agent.hook("UserPromptSubmit", json!({ "prompt": sentence, "agent_id": "helper" })), "");
    assert!(
        hook(&home, "codex", "another", "UserPromptSubmit", json!({ "prompt": sentence })).contains(NOTHING)
    );
    agent.hook("PostCompact", json!({ "compact_summary": sentence }));
    agent.hook("Stop", json!({ "last_assistant_message": sentence }));
    assert_eq!(ledger(&home, &[]), ["1 constraint candidate: Never deploy"]);

    assert!(agent.prompt(&format!("  {}\r\n", sentence.replace(" the ", "\r\n  the "))).contains(TAKEN));
    assert_eq!(ledger(&home, &[]), ["1 constraint verified: Never deploy"]);
    let off = agent.ask(json!({ "action": "off" }));
    assert!(agent.prompt(&off).contains(TAKEN) && !agent.compact().contains("Never deploy"));
    home.json(&["task", "off", "--undo"]);
    assert!(agent.prompt(&off).contains(NOTHING) && agent.compact().contains("Never deploy"));
}

#[test]
fn a_sentence_names_what_it_replaces_and_lapses_with_time_or_a_change() {
    let home = shop();
    let mut agent = working(&home);
    home.json(&["task", "protect", "Never deploy"]);
    let replacement =
        json!({ "action": "protect", "kind": "constraint", "text": "Deploy to staging", "replaces": [1] });
    let sentence = agent.ask(replacement);
    assert!(sentence.ends_with("Deploy to staging | in place of: Never deploy"), "{sentence}");
    ledger_file(&home).execute("UPDATE confirmations SET expires = expires - 3601", []).unwrap();
    assert!(agent.prompt(&sentence).contains(NOTHING));

    let stale = agent.ask(json!({ "action": "protect", "items": [2] }));
    agent.call(
        json!({ "action": "propose", "kind": "constraint", "text": "Deploy anywhere", "replaces": [1, 2] }),
    );
    assert!(agent.prompt(&stale).contains(NOTHING));
    for (request, left) in [
        (json!({ "action": "protect", "items": [3] }), &["3 constraint verified: Deploy anywhere"][..]),
        (json!({ "action": "drop", "items": [3] }), &[]),
        (json!({ "action": "delete" }), &[]),
    ] {
        let sentence = agent.ask(request);
        assert!(agent.prompt(&sentence).contains(TAKEN));
        assert_eq!(ledger(&home, &[]), left);
    }
    assert_eq!(home.files_holding(home.data(), "Deploy"), [""; 0]);
}

#[test]
fn the_user_approves_a_record_of_this_project_from_the_chat() {
    let mut home = shop();
    home.set("CLAUDECODE", "1");
    let [foreign, own] = ["blog", "shop"].map(|folder| {
        home.enter(folder);
        format!(
            "record:{}",
            text(&home.json(&["memory", "add", "Money is in cents.", "--kind", "convention"])["id"])
        )
    });
    let mut agent = working(&home);
    agent.is_refused(json!({ "action": "approve_record", "record": foreign }), "no such record");
    let sentence = agent.ask(json!({ "action": "approve_record", "record": own }));
    assert!(sentence.ends_with("approve the record of this convention: Money is in cents."));
    let statuses =
        || records(&home).iter().map(|record| text(&record["status"]).to_owned()).collect::<Vec<_>>();
    assert_eq!(statuses(), ["candidate", "candidate"]);
    assert!(agent.prompt(&sentence).contains(TAKEN));
    assert_eq!(statuses(), ["approved", "candidate"]);
}

#[test]
fn items_come_back_verified_first_with_clashes_side_by_side() {
    let home = shop();
    let mut agent = working(&home);
    agent.propose("next_action", "Run the migration");
    agent.call(
        json!({ "action": "propose", "kind": "decision", "text": "Use Stripe", "reason": "it is paid for" }),
    );
    home.json(&["task", "protect", "Never deploy"]);
    home.json(&["task", "protect", "--kind", "objective", "Ship refunds"]);
    agent.call(json!({ "action": "propose", "kind": "decision", "text": "Use Adyen", "clashesWith": [2] }));
    agent.call(
        json!({ "action": "propose", "kind": "constraint", "text": "Deploy on Friday", "replaces": [3] }),
    );
    let keep = agent.propose("decision", "Keep the old table");
    agent.call(json!({ "action": "propose", "kind": "decision", "text": "Drop the old table", "clashesWith": [keep], "concerns": "irreversible" }));

    let told = agent.compact();
    insta::assert_snapshot!(dateless(&told));
    assert_eq!(agent.hook("SessionStart", json!({ "source": "resume" })), told);
    assert!(!agent.hook("SessionStart", json!({ "source": "clear" })).contains("Never deploy"));
    insta::assert_snapshot!(dateless(&agent.hook("SubagentStart", json!({ "agent_id": "helper" }))));

    // Pasted into a prompt, it is not the user's words.
    CodexSession::new(&home, 2, "shop").turn(&format!("{told}\nGo on"), "Ok");
    assert_eq!(export(&home)[1]["turns"][0]["user"], "Go on");
}

#[test]
fn what_does_not_fit_is_counted_and_candidates_give_way_first() {
    let home = shop();
    let mut agent = working(&home);
    home.json(&["task", "protect", "--kind", "question", "Who pays the fee?"]);
    (0..30).for_each(|number| {
        drop(agent.propose("objective", &format!("Goal {number} {}", "word ".repeat(40))))
    });
    for budget in [800, 1_500] {
        let told = agent.compact();
        let shown = told.matches("] objective").count();
        assert!((budget - 150..=budget).contains(&terret_text::tokens(&told)), "{told}");
        assert!(
            told.contains("Who pays the fee?")
                && told.contains(&format!("\n{} more did not fit", 30 - shown))
        );
        home.json(&["config", "set", "task.budget", "1500"]);
    }
    home.terret(&["config", "set", "task.budget", "1501"]).fails(2, "1500");
    assert_eq!(text(&agent.call(json!({ "action": "show" }))["state"]).matches("] objective").count(), 30);
    home.write(&format!("{}/default/terret.toml", home.data()), "task.budget = 9000");
    home.terret(&["config", "show"]).fails(1, "between 300 and 1500");
}

#[test]
fn with_nothing_protected_history_still_helps() {
    let home = shop();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("Add refunds\nto the shop", "Begun");
    (2..=40).for_each(|number| {
        session.turn(&format!("Step {number}"), "Done");
    });
    session.ask("Now the tests").tool(
        "Read",
        json!({ "file_path": home.path("shop/README.md") }),
        "",
        json!({}),
    );
    session.tool("Write", json!({ "file_path": home.path("shop/src/refund.rs") }), "", json!({}));
    crate::handoff::run(&mut session, "cargo test", Some("error: no field `fee`"));
    crate::handoff::run(&mut session, "cargo fmt --check", Some("error: unformatted"));
    crate::handoff::run(&mut session, "cargo fmt --check", None);
    home.json(&["history", "index"]);
    insta::assert_snapshot!(hook(
        &home,
        "claude",
        &session.id,
        "SessionStart",
        json!({ "source": "compact" })
    ));
    assert_eq!(
        home.files_holding(home.data(), "Now the tests")
            .iter()
            .filter(|file| file.contains("ledger"))
            .count(),
        0
    );
}

#[test]
fn the_last_three_compactions_are_kept_in_whichever_order_they_are_told() {
    let home = shop();
    let mut agent = working(&home);
    let orders: [&[&str]; 4] = [
        &["PreCompact", "PostCompact", "SessionStart"],
        &["PreCompact", "SessionStart", "PostCompact"],
        &["PreCompact"],
        &["PreCompact", "PostCompact", "SessionStart"],
    ];
    for (number, events) in orders.iter().enumerate() {
        agent.propose("next_action", &format!("Step {number}"));
        events.iter().for_each(|event| drop(agent.hook(event, json!({ "source": "compact" }))));
    }
    let kept = home.json(&["task", "show"])["compactions"].take();
    assert_eq!(
        json!([each(&kept, "items"), each(&kept, "finished")]),
        json!([[[2], [3], [4]], [true, false, true]])
    );
    agent.hook("SessionStart", json!({ "source": "compact" }));
    assert_eq!(each(&home.json(&["task", "show"])["compactions"], "finished"), [false, true, true]);
}

#[test]
fn a_fork_carries_its_parents_task() {
    let home = shop();
    let parent = CodexSession::new(&home, 1, "shop").turn("Add refunds", "Begun").id.clone();
    home.json(&["task", "protect", "Never deploy"]);
    let mut fork = CodexSession::with_meta(&home, 2, "shop", json!({ "forked_from_id": parent }));
    fork.turn("Try another way", "Trying");
    home.json(&["history", "index"]);
    assert!(Agent::new(&home, &fork.id).compact().contains("Never deploy"));
}

#[test]
fn items_come_back_past_a_lock_or_a_damaged_history_and_ordinary_prompts_open_nothing() {
    let home = shop();
    let agent = working(&home);
    let base = format!("{}/default", home.data());
    agent.hook("SessionStart", json!({ "source": "startup" }));
    agent.hook("SubagentStart", json!({ "agent_id": "helper" }));
    assert_eq!(agent.prompt("Please confirm that terret works"), "");
    assert!(!home.path(&format!("{base}/ledger.db")).exists());

    home.json(&["task", "protect", "Never deploy"]);
    let lock = ledger_file(&home);
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(agent.compact().contains("Never deploy"));
    drop(lock);
    home.write(&format!("{base}/history.db"), "not a database ".repeat(100));
    assert!(agent.compact().contains("Never deploy"));
}

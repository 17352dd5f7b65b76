//! The profile and its insights.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, CodexSession, StandIn, TestHome};

use crate::{each, export, grant, home, items, sync, text};

fn shown(profile: &Value) -> Vec<&str> {
    let dimensions = items(&profile["dimensions"]).iter().filter(|own| !own["score"].is_null());
    dimensions.map(|own| text(&own["dimension"])).collect()
}

#[test]
fn each_dimension_has_its_signal_and_each_documented_example_shows_it() {
    let rows = include_str!("../../../docs/profile.md").lines().filter_map(|line| {
        let cells: Vec<&str> = line.split(" | ").collect();
        Some((
            cells[0].strip_prefix("| ")?.replace(' ', "_"),
            cells.get(2)?.split('"').skip(1).step_by(2).collect::<Vec<_>>(),
        ))
    });
    let rows: Vec<_> = rows.filter(|(_, examples)| !examples.is_empty()).collect();
    let home = home();
    StandIn::install(&home);
    let (mut session, mut expected, mut turn) = (ClaudeSession::new(&home, 1, "shop"), Vec::new(), 1);
    session.turn("Hello", "Done");
    for (dimension, examples) in rows {
        for example in &examples {
            session.turn(&example.to_uppercase(), "Done");
        }
        expected.push(json!([dimension, Vec::from_iter(turn + 1..=turn + examples.len())]));
        turn += examples.len();
    }
    grant(&home, &[]);
    let found = |own: &Value| json!([own["dimension"], own["evidence"][0]["turns"]]);
    assert_eq!(items(&home.json(&["profile"])["dimensions"]).iter().map(found).collect::<Vec<_>>(), expected);
}

#[test]
fn only_the_users_own_granted_words_count_and_none_is_repeated() {
    let home = home();
    let model = StandIn::install(&home);
    ClaudeSession::new(&home, 1, "shop")
        .days_ago(40)
        .turn("Too old: are you sure?", "Done")
        .days_ago(2)
        .turn("CANARY. Run the tests.", "Step by step, I deployed it.")
        .turn("> for context\n```\nthe goal is\n```\nSee `redact`, and don't deploy it.", "Done");
    ClaudeSession::new(&home, 2, "shop").days_ago(1).turn("Use tabs instead", "Done");
    ClaudeSession::new(&home, 3, "blog").turn("The goal is a blog", "Done");
    ClaudeSession::new(&home, 4, "shop")
        .user("Step by step", json!({ "entrypoint": "sdk-cli" }))
        .report("Done");
    assert_eq!(home.json(&["profile"])["sessions"], 0);

    let mut answer = StandIn::answer("The tests are run.");
    answer["evidence"][0]["area"] = json!("debugging_testing");
    model.answer_call(1, &answer.to_string());
    grant(&home, &["--project", "shop"]);
    sync(&home);
    let profile = home.json(&["profile"]);
    assert_eq!(shown(&profile), ["verification"]);
    assert!(!profile.to_string().contains("CANARY"));
    insta::assert_snapshot!(home.terret(&["profile"]));

    home.json(&["sync", "--days", "30", "--force"]);
    assert_eq!(home.json(&["profile"])["dimensions"], profile["dimensions"]);
    home.json(&["capture", "revoke"]);
    assert_eq!(home.json(&["profile"])["sessions"], 0);
}

#[test]
fn the_thinking_level_is_shown_where_the_harness_recorded_it() {
    let home = home();
    StandIn::install(&home);
    let mut session = CodexSession::new(&home, 1, "shop");
    session
        .ask("Run the tests")
        .line("turn_context", json!({ "model": "big", "effort": "high" }))
        .report("Done");
    session.ask("Ship it").line("turn_context", json!({ "model": "small" })).report("Done");
    grant(&home, &["--harness", "codex", "--prepare-with", "claude"]);
    let profile = home.json(&["profile"]);
    assert_eq!(each(&profile["byModel"], "name"), ["big", "small"]);
    let verification = json!([{ "dimension": "verification", "sessions": 1, "score": 1.0 }]);
    assert_eq!(profile["byThinking"], json!([{ "name": "high", "sessions": 1, "dimensions": verification }]));

    for (harness, level) in [("claude-code", "medium"), ("pi", "off")] {
        let home = crate::home();
        home.add_recorded(harness);
        assert!(export(&home).iter().any(|session| session["turns"][0]["thinking"] == level), "{harness}");
    }
}

pub(crate) fn insights(records: &[&[u32]]) -> String {
    let insight = |records: &&[u32]| json!({ "observation": "Favours walruses.", "caveat": "Few records.", "records": records });
    json!({ "insights": records.iter().map(insight).collect::<Vec<_>>() }).to_string()
}

fn standing(home: &TestHome) -> usize {
    items(&home.json(&["profile"])["insights"]).len()
}

#[test]
fn insights_cite_approved_records_and_vanish_with_them() {
    let mut home = home();
    StandIn::install(&home);
    home.repository("shop");
    ClaudeSession::new(&home, 1, "shop").turn("Store orders in Postgres", "Done");
    ClaudeSession::new(&home, 2, "shop").turn("Run the tests", "Done");
    grant(&home, &[]);
    sync(&home);
    home.enter("shop");
    let model = StandIn::of(&home);
    home.terret(&["profile", "insights"]).fails(1, "no approved record");

    let captured = crate::records(&home).remove(0);
    home.json(&["memory", "approve", text(&captured["id"])]);
    let typed = home.json(&["memory", "add", "Tabs are used.", "--kind", "convention"]);
    model.answer_call(3, &insights(&[&[1], &[1, 2]]));
    let written = home.json(&["profile", "insights"]);
    assert_eq!(items(&model.packet(3)["records"]).len(), 2);
    assert_eq!(written["insights"][1]["records"], json!([typed["id"], captured["id"]]));
    assert!(home.terret(&["profile"]).stdout.contains("Caveat: Few records."));

    let background = |home: &TestHome, flags: &[&str]| {
        let answer = home.json(&[&["context", "anything", "--budget", "4000"], flags].concat());
        Vec::from_iter(answer["background"].as_array().into_iter().flatten().map(|card| card["kind"].clone()))
    };
    assert_eq!(background(&home, &["--include-background"]), ["insight", "insight", "profile"]);
    assert_eq!(background(&home, &[]), [""; 0]);
    home.enter("blog");
    assert_eq!(background(&home, &["--include-background"]), ["profile"]);
    home.enter("shop");

    let model = StandIn::of(&home);
    for (call, cited) in [(4, &[3][..]), (5, &[])] {
        model.answer_call(call, &insights(&[cited]));
        home.terret(&["profile", "insights"]).fails(1, "must cite records that were given");
    }
    home.json(&["capture", "pause"]);
    home.terret(&["profile", "insights"]).fails(1, "paused");
    assert_eq!((standing(&home), model.calls()), (2, 5));

    home.json(&["history", "forget", text(&captured["sources"][0]["sessionRef"]), "--approved"]);
    assert_eq!(standing(&home), 1);
    home.json(&["project", "exclude", ".", "--approved"]);
    assert_eq!(home.files_holding(home.data(), "walruses"), [""; 0]);
}

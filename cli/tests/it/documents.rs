//! The folder of documents: consent, state, attribution and erasure.

use std::io::{BufRead as _, BufReader};

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, StandIn, StandInScheduler, TestHome, wait_until};

use crate::{counts_of, each, grant, home, items, records, sync, text};

const MEETING: &str = "Ana Lima: We keep orders in Postgres.\nBo Chen: Ana should own the backups.\n\nI will ask finance.\nAna Lima: Let me think.\n";

fn item(statement: &str, attribution: &str, passages: &[u32]) -> Value {
    json!({
        "kind": "decision", "title": "Title", "statement": statement, "itemRef": statement, "workContext": "Planning.",
        "attribution": attribution, "confidence": "stated", "passages": passages,
    })
}

fn answer(evidence: &[Value]) -> Value {
    json!({ "title": "Title", "summary": "Summary.", "evidence": evidence })
}

/// `notes` is set as the folder, and the model finds one decision in each chunk.
pub(crate) fn home_with_a_folder() -> TestHome {
    let home = home();
    StandIn::install(&home)
        .answer_always(&answer(&[item("Orders stay in Postgres.", "other", &[1])]).to_string());
    home.repository("shop");
    home.write("notes/.keep", "");
    home.json(&["config", "set", "documents.folder", "notes"]);
    home
}

fn grant_args<'a>(more: &[&'a str]) -> Vec<&'a str> {
    let usual = [
        ["--project", "shop"],
        ["--prepare-with", "claude"],
        ["--approval", "automatic"],
        ["--schedule", "off"],
    ];
    let usual = usual.into_iter().filter(|flag| !more.contains(&flag[0])).flatten();
    ["capture", "files", "grant"].into_iter().chain(usual).chain(more.iter().copied()).collect()
}

pub(crate) fn grant_folder(home: &TestHome, more: &[&str]) {
    home.json(&[grant_args(more), vec!["--start"]].concat());
}

fn take(home: &TestHome) -> String {
    counts_of(home, &["capture", "files"]).replace(", alreadySynced null", "")
}

fn states(home: &TestHome) -> Vec<String> {
    let list = home.json(&["capture", "files", "list"]);
    items(&list["files"])
        .iter()
        .map(|file| format!("{} {}", text(&file["name"]), text(&file["state"])))
        .collect()
}

/// Three chunks.
fn long_text() -> String {
    (0..100).map(|number| format!("Paragraph {number}. {}\n\n", "Some words here. ".repeat(40))).collect()
}

#[test]
fn only_a_reviewed_start_opens_the_folder_and_a_new_path_closes_it() {
    let mut home = home_with_a_folder();
    home.write("notes/plan.md", "Orders stay in Postgres.");
    for other in ["README.md", "scan.pdf", "old/inner.md", "../elsewhere/outside.md"] {
        home.write(&format!("notes/{other}"), "OUTSIDE");
    }
    std::os::unix::fs::symlink(home.path("elsewhere/outside.md"), home.path("notes/link.md")).unwrap();
    grant(&home, &[]);
    insta::assert_snapshot!(home.terret(&grant_args(&[])).timeless());
    home.set("CLAUDECODE", "1");
    home.terret(&grant_args(&["--start"])).fails(1, "only the user");
    home.unset("CLAUDECODE");
    home.terret(&["capture", "files"]).fails(1, "no folder of documents is granted");

    grant_folder(&home, &[]);
    home.json(&["capture", "pause", "--harness", "claude"]);
    home.terret(&["capture", "files"]).fails(1, "paused");
    home.json(&["capture", "resume"]);
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0", 0));
    assert_eq!(take(&home), "exit 0, accepted 1");
    assert_eq!(home.files_holding("stand-in", "OUTSIDE"), [""; 0]);
    assert_eq!(home.json(&["status"])["documents"]["totals"]["records"], 1);

    for folder in ["elsewhere", "notes"] {
        home.json(&["config", "set", "documents.folder", folder]);
        home.terret(&["capture", "files"]).fails(1, "no folder of documents is granted");
    }
    grant_folder(&home, &[]);
    std::fs::rename(home.path("notes"), home.path("moved")).unwrap();
    std::os::unix::fs::symlink(home.path("elsewhere"), home.path("notes")).unwrap();
    home.terret(&["capture", "files"]).fails(1, "no folder of documents is granted");
    assert_eq!(StandIn::of(&home).calls(), 1);
}

#[test]
fn only_failed_or_changed_chunks_are_paid_for_again() {
    let home = home_with_a_folder();
    let model = StandIn::of(&home);
    home.write("notes/long.txt", long_text());
    grant_folder(&home, &[]);
    model.answer_call(2, "CANARY, and no JSON");
    model.answer_call(3, &answer(&[item("Cites too far.", "other", &[999])]).to_string());
    assert_eq!((take(&home).as_str(), model.calls()), ("exit 1, accepted 2, held 1, failed 1", 4));
    assert_eq!((take(&home).as_str(), model.calls()), ("exit 0, held 1", 4));
    assert!(
        home.terret(&["capture", "files", "list"])
            .stdout
            .contains("chunk 2: the model's answer was not valid")
    );
    home.json(&["capture", "files", "retry", "long.txt"]);
    assert_eq!((take(&home).as_str(), &model.packet(5)["chunk"]), ("exit 0, accepted 1", &json!(2)));

    home.write("notes/a copy.MD", long_text().replace('\n', "\r\n"));
    assert_eq!((take(&home).as_str(), model.calls()), ("exit 0", 5));
    assert_eq!(states(&home), ["a copy.MD duplicate", "long.txt done"]);
    home.write("notes/long.txt", long_text().replace("Paragraph 1.", "The first paragraph."));
    assert_eq!((take(&home).as_str(), model.calls()), ("exit 0, accepted 1", 6));
    for canary in ["Some words here", "CANARY"] {
        assert_eq!(home.files_holding(home.data(), canary), [""; 0]);
    }

    home.write("notes/odd.txt", "Nothing comes of this.");
    [7, 8].into_iter().for_each(|call| model.answer_call(call, "{}"));
    assert_eq!(take(&home), "exit 1, held 1, failed 1");
    home.json(&["capture", "files", "retry", "--skip"]);
    assert_eq!((take(&home).as_str(), model.calls()), ("exit 0", 8));
}

#[test]
fn the_user_is_credited_only_with_their_own_words_and_the_unclear_is_a_candidate() {
    let mut home = home_with_a_folder();
    home.write("notes/meeting.txt", MEETING);
    home.json(&["config", "set", "profile.name", "lima, ana; A. Lima"]);
    let mut guess = item("Guessed about walruses.", "other", &[2]);
    guess["confidence"] = json!("inferred");
    let said = [
        item("Said of walruses.", "user", &[1]),
        item("Asked about walruses.", "user", &[2]),
        item("Promised by the next speaker.", "user", &[3]),
        item("Said by another.", "other", &[2]),
        item("Unsupported.", "other", &[]),
        guess,
    ];
    StandIn::of(&home).answer_always(&answer(&said).to_string());
    grant_folder(&home, &[]);
    let report = home.json(&["capture", "files"]);
    assert_eq!([&report["records"], &report["candidates"]], [2, 4]);
    let line = |record: &Value| {
        ["statement", "attribution", "status", "origin"].map(|field| text(&record[field])).join(" ")
    };
    let mut lines: Vec<String> = records(&home).iter().map(line).collect();
    lines.sort();
    assert_eq!(
        lines,
        [
            "Asked about walruses. unknown candidate document",
            "Guessed about walruses. other candidate document",
            "Promised by the next speaker. unknown candidate document",
            "Said by another. other contextual document",
            "Said of walruses. user contextual document",
            "Unsupported. other candidate document",
        ]
    );
    home.enter("shop");
    let context = home.terret(&["context", "walruses"]).success().stdout;
    assert!(
        context.contains("document meeting.txt, chunk 1") && !context.contains("Asked about"),
        "{context}"
    );
    insta::assert_snapshot!(StandIn::of(&home).seen(1, "instructions"));
}

#[test]
fn the_budget_and_the_approval_are_those_of_sessions() {
    let home = home_with_a_folder();
    ClaudeSession::new(&home, 1, "shop").turn("Store orders in Postgres", "Done");
    StandIn::of(&home).answer_call(1, &StandIn::answer("Orders are in Postgres.").to_string());
    grant(&home, &[]);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    ["a", "b", "c"]
        .iter()
        .for_each(|name| drop(home.write(&format!("notes/{name}.md"), format!("Note {name}."))));
    grant_folder(&home, &["--daily-calls", "3", "--approval", "manual"]);
    assert_eq!((take(&home).as_str(), records(&home).len()), ("exit 0, queued 2, pending 1", 1));

    std::fs::remove_file(home.path("notes/a.md")).unwrap();
    let pending = home.json(&["capture", "pending"]);
    assert_eq!(
        each(&pending["pending"], "document").iter().map(|own| &own["name"]).collect::<Vec<_>>(),
        ["b.md"]
    );
    home.json(&["capture", "approve"]);
    assert_eq!(states(&home), ["b.md done", "c.md pending"]);

    grant_folder(&home, &["--approval", "manual"]);
    assert_eq!(take(&home), "exit 0, queued 1");
    home.json(&["capture", "pause"]);
    home.json(&["capture", "purge", "--approved"]);
    assert_eq!(states(&home), ["b.md done", "c.md pending"]);
}

#[test]
fn a_revocation_or_an_erasure_cancels_the_call() {
    for command in [&["revoke"][..], &["forget", "plan.md", "--approved"]] {
        let home = home_with_a_folder();
        home.write("notes/plan.md", "Orders stay in Postgres.");
        StandIn::of(&home).script_call(1, "sleep 600");
        grant_folder(&home, &[]);
        let running = home.command("terret").args(["capture", "files"]).spawn().unwrap();
        wait_until("the model is called", || StandIn::of(&home).calls() == 1);
        home.json(&[&["capture", "files"], command].concat());
        // A call that ran into its deadline would be a failure.
        home.outcome(running.wait_with_output().unwrap()).success();
        wait_until("no process is left", || home.processes().is_empty());
        assert_eq!(records(&home).len(), 0);
    }
}

#[test]
fn the_timer_takes_documents_and_a_missing_folder_stops_no_session() {
    let home = home_with_a_folder();
    StandInScheduler::install(&home, "crontab");
    home.write("notes/plan.md", "Orders stay in Postgres.");
    grant(&home, &["--schedule", "60"]);
    grant_folder(&home, &["--schedule", "60"]);
    assert_eq!(counts_of(&home, &["sync", "--scheduled"]), "exit 0, accepted 1");

    std::fs::rename(home.path("notes"), home.path("moved")).unwrap();
    ClaudeSession::new(&home, 1, "shop").days_ago(1).turn("Store orders in Postgres", "Done");
    StandIn::of(&home).answer_call(2, &StandIn::answer("Orders are in Postgres.").to_string());
    assert_eq!(counts_of(&home, &["sync", "--scheduled"]), "exit 1, accepted 1, alreadySynced 1");
    assert!(home.terret(&["status"]).stdout.contains("the folder of documents cannot be used"));
}

#[test]
fn killed_at_each_step_a_chunk_is_accepted_once() {
    for step in 0.. {
        let home = home_with_a_folder();
        home.write("notes/plan.md", "Orders stay in Postgres.");
        grant_folder(&home, &[]);
        let mut command = home.command("terret");
        let mut running =
            command.args(["capture", "files"]).env("TERRET_FAULTS", format!("stop={step}")).spawn().unwrap();
        let mut said = BufReader::new(running.stderr.take().unwrap()).lines();
        let was_stopped = said.any(|line| line.unwrap().starts_with("stopped "));
        running.kill().and_then(|()| running.wait()).unwrap();
        home.json(&["capture", "files"]);
        assert_eq!((records(&home).len(), states(&home)), (1, vec!["plan.md done".into()]), "step {step}");
        if !was_stopped {
            return assert!(step > 5);
        }
    }
}

#[test]
fn aliases_hide_the_files_name_and_erasing_leaves_no_byte() {
    let home = home_with_a_folder();
    let model = StandIn::of(&home);
    home.write("notes/Zebrafish call.txt", "Quokka Ltd signed. DB_PASSWORD=plum47canary");
    home.json(&["config", "set", "capture.aliases", "true"]);
    let mut named = answer(&[item("{{name:0}} signed for walruses.", "other", &[1])]);
    named["names"] = json!([{ "name": "Quokka", "kind": "customer" }]);
    model.answer_always(&named.to_string());
    grant_folder(&home, &[]);
    assert_eq!(take(&home), "exit 0, accepted 1");
    assert_eq!(home.files_holding("stand-in", "plum47canary"), [""; 0]);
    assert_eq!(records(&home)[0]["sources"][0]["name"], "Zebrafish call.txt");
    for name in ["Zebrafish", "Quokka"] {
        assert_eq!(home.files_holding(home.data(), name), ["default/aliases.db"]);
    }

    let forget = ["capture", "files", "forget", "Zebrafish call.txt"];
    assert_eq!((home.json(&forget), records(&home).len()), (json!({ "erased": false, "records": 1 }), 1));
    home.json(&[&forget[..], &["--approved"]].concat());
    home.append("notes/Zebrafish call.txt", "\nMore.");
    assert_eq!(
        (take(&home).as_str(), states(&home)),
        ("exit 0", vec!["Zebrafish call.txt forgotten".into()])
    );
    let traces =
        || ["Zebrafish", "Quokka", "walruses"].map(|name| home.files_holding(home.data(), name)).concat();
    assert_eq!(traces(), [""; 0]);

    home.write("notes/other.txt", "Another note.");
    grant_folder(&home, &["--approval", "manual"]);
    assert_eq!(take(&home), "exit 0, queued 1");
    home.json(&["project", "exclude", "shop", "--approved"]);
    assert_eq!(traces(), [""; 0]);
    home.terret(&["capture", "files"]).fails(1, "no folder of documents is granted");
}

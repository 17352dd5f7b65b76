use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, McpClient, StandIn, StandInScheduler, TestHome, wait_until};

use crate::{capture_status, grant, home, outline, records, sync, text};

pub(crate) fn home_with_two_projects() -> TestHome {
    let home = home();
    StandIn::install(&home);
    ClaudeSession::new(&home, 1, "shop").turn("Use Postgres", "Done");
    ClaudeSession::new(&home, 2, "shop").turn("Add an index", "Done");
    ClaudeSession::new(&home, 3, "diary").turn("xylophone", "Noted");
    home
}

const CAPTURE_SHOP: [&str; 6] = ["onboard", "--days", "15", "--project", "shop", "--start"];

pub(crate) fn run_status(home: &TestHome) -> Value {
    home.json(&["onboard", "--status"])
}

#[test]
fn at_a_terminal_it_asks_wires_indexes_and_grants_on_a_yes() {
    let mut home = home_with_two_projects();
    home.set("NO_COLOR", "1");
    // No progress bar, whose frames depend on timing.
    home.set("TERM", "dumb");
    let (wiring, archive, capture) = ("http://hub.example\n\n\nnowhere\n\n", "9\n2\n\n", "y\n\n1\n\n\n\n");
    let run = home
        .terret_at_terminal(&["onboard", "--terminal"], &format!("{wiring}{archive}{capture}\n\n\ny\n\n"));
    insta::assert_snapshot!(run.timeless().replace(text(&run_status(&home)["run"]), "[RUN]"));

    assert_eq!(home.files_holding(home.data(), "ylophon"), [""; 0]);
    home.json(&["install", "--all", "--check"]);
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, alreadySynced 2", 2));
}

#[test]
fn pressing_enter_throughout_grants_nothing() {
    let home = home_with_two_projects();
    home.terret_at_terminal(&["onboard", "--terminal"], &"\n".repeat(20)).success();
    assert_eq!((outline(&home).len(), sync(&home).as_str()), (3, "exit 0"));
    assert_eq!(run_status(&home)["state"], "searchOnly");
}

#[test]
fn flags_show_the_review_and_only_start_wires_and_grants() {
    let home = home_with_two_projects();
    let before = home.users_files();
    home.terret(&["onboard", "--project", "shop", "--start"]).fails(2, "--days N");
    home.terret(&["onboard", "--days", "3", "--start"]).fails(2, "--all-projects");
    home.terret(&["onboard", "--days", "3", "--all-projects", "--yes"]).fails(2, "cannot be used with");
    let review = home.json(&CAPTURE_SHOP[..5])["review"].take();
    assert_eq!([&review["grants"][0]["calls"], &review["history"]["sessions"]], [2, 3]);
    assert_eq!(
        (home.users_files(), sync(&home).as_str(), run_status(&home)),
        (before, "exit 0", json!({ "run": null }))
    );

    let more = ["--hooks", "--across-projects", "true", "--growth-feedback", "on", "--approval", "manual"];
    let started = home.json(&[&CAPTURE_SHOP[..], &more].concat());
    assert_eq!([&started["state"], &started["turns"]["remaining"]], [&json!("unfinished"), &json!(2)]);
    home.json(&["install", "--all", "--hooks", "--check"]);
    assert!(home.read(".claude/CLAUDE.md").contains("their own growth"));
    assert_eq!(home.json(&["status"])["recallAcrossProjects"], true);
    assert_eq!(sync(&home), "exit 0, queued 2");
    let status = home.json(&["onboard", "--status", "--run", &text(&started["run"]).to_uppercase()]);
    assert_eq!([&status["awaitingApproval"], &status["records"]], [2, 0]);
    home.terret(&["onboard", "--status", "--run", "run-0"]).fails(1, "no run `run-0`");
    for front in ["--status", "--helpful", "--skill", "--tour"] {
        for answer in ["--hub=off", "--days=3", "--exclude=shop"] {
            home.terret(&["onboard", front, answer]).fails(2, "take no answers");
        }
    }
}

#[test]
fn a_schedule_starts_the_backfill_which_outlives_the_command() {
    let home = home_with_two_projects();
    let cron = StandInScheduler::install(&home, "crontab");
    home.json(&CAPTURE_SHOP);
    wait_until("the backfill has ended", || home.processes().is_empty());
    let status = run_status(&home);
    assert_eq!((&status["state"], records(&home).len(), cron.timers().len()), (&json!("done"), 2, 1));
    assert!(text(&status["question"]["text"]).starts_with("What did we decide about \"A design choice\"?"));

    let ended = home.json(&["onboard", "--search-only", "--start"]);
    assert_eq!((&ended["review"]["endedGrants"], cron.timers().len()), (&json!(["claude-code"]), 0));
    assert_eq!(home.json(&["onboard", "--status", "--run", text(&status["run"])])["state"], "ended");
}

#[test]
fn a_second_visit_keeps_the_date_and_all_that_it_does_not_change() {
    let home = home_with_two_projects();
    home.json(&["onboard", "--yes", "--exclude", "diary", "--workspace", ".claude"]);
    grant(
        &home,
        &["--project", "shop", "--daily-tokens", "90000", "--skip-headless", "--approval", "manual"],
    );
    let (files, mut before) = (home.users_files(), capture_status(&home)["grant"].take());
    home.json(&["onboard", "--yes"]);
    assert_eq!(capture_status(&home)["grant"], before);

    home.json(&["onboard", "--new", "--abandon", "--daily-calls", "7", "--start"]);
    before["dailyCalls"] = json!(7);
    assert_eq!(
        (capture_status(&home)["grant"].take(), home.users_files(), outline(&home).len()),
        (before, files, 2)
    );
}

#[test]
fn an_unfinished_run_is_resumed_and_dropped_only_with_abandon() {
    let home = home_with_two_projects();
    let first = home.json(&CAPTURE_SHOP)["run"].take();
    for change in [&["onboard", "--new"][..], &["onboard", "--search-only", "--start"], &CAPTURE_SHOP] {
        home.terret(change).fails(1, "--abandon");
    }
    home.json(&[&CAPTURE_SHOP[..], &["--new", "--abandon"]].concat());
    assert_eq!(home.json(&["onboard", "--status", "--run", text(&first)])["state"], "abandoned");

    home.json(&["capture", "pause"]);
    assert_eq!(run_status(&home)["state"], "paused");
    home.terret_at_terminal(&["onboard", "--terminal"], "y\n").success();
    wait_until("the run is done", || run_status(&home)["state"] == "done" && home.processes().is_empty());
    assert_eq!(StandIn::of(&home).calls(), 2);
}

#[test]
fn with_nothing_due_or_nobody_signed_in_it_claims_no_success() {
    let home = home_with_two_projects();
    let run = home.terret(&["onboard", "--days", "0", "--all-projects", "--start"]).success();
    assert!(run.stdout.contains("this run captured nothing"), "{run}");
    assert_eq!(run_status(&home)["state"], "nothingToCapture");

    StandIn::of(&home).sign_in(None);
    let status = home.json(&CAPTURE_SHOP);
    assert_eq!(status["state"], "unfinished");
    assert!(text(&status["obstacles"][0]["cause"]).starts_with("Claude Code: "), "{status}");
}

#[test]
fn an_attempt_that_failed_is_told_until_it_succeeds() {
    let home = home_with_two_projects();
    home.json(&CAPTURE_SHOP);
    StandIn::of(&home).script_call(1, "exit 1");
    let reason = home.terret(&["sync", "--json"]).json()["failures"][0]["reason"].take();
    assert_eq!(run_status(&home)["obstacles"][0]["cause"], format!("an attempt failed: {}", text(&reason)));
    sync(&home);
    let status = run_status(&home);
    assert_eq!([&status["state"], &status["obstacles"]], [&json!("done"), &json!([])]);
}

#[test]
fn what_the_archive_holds_is_erased_only_at_start_and_never_captured() {
    let home = home_with_two_projects();
    home.json(&["history", "index"]);
    let args = ["onboard", "--exclude", "diary", "--days", "9", "--all-projects", "--start"];
    assert_eq!(home.json(&args[..6])["review"]["erasure"]["sessions"], 1);
    assert_eq!(outline(&home).len(), 3);
    assert_eq!(home.json(&args)["turns"]["turns"], 2);
    assert_eq!(
        (sync(&home).as_str(), home.files_holding(home.data(), "ylophon")),
        ("exit 0, accepted 2", vec![])
    );
}

#[test]
fn the_folder_of_documents_is_granted_with_the_rest_and_ended_by_off() {
    let home = home_with_two_projects();
    home.write("notes/plan.md", "We chose Postgres for orders.");
    let args = [&CAPTURE_SHOP[..5], &["--documents", "notes"]].concat();
    assert_eq!(home.json(&args)["review"]["grants"][1]["files"][0]["name"], "plan.md");
    assert_eq!(home.json(&["config", "show"])["documents"]["folder"], Value::Null);
    assert_eq!(home.json(&[&args[..], &["--start"]].concat())["chunks"]["remaining"], 1);
    assert_eq!(home.json(&["capture", "files", "review"])["calls"], 1);
    home.json(&["onboard", "--new", "--abandon", "--documents", "off", "--start"]);
    home.terret(&["capture", "files", "list"]).fails(1, "grant");
}

#[test]
fn helpful_needs_a_retrieval_after_start_and_the_user() {
    let mut home = home_with_two_projects();
    home.enter("shop");
    let ask = |home: &TestHome, question: &str| {
        McpClient::connect(home, json!({})).call("get_work_context", json!({ "question": question }));
    };
    ask(&home, "Postgres");
    let question = home.json(&["onboard", "--yes"])["question"]["text"].take();
    home.terret(&["onboard", "--helpful"]).fails(1, "no agent has recalled");
    ask(&home, "zeppelin");
    home.terret(&["onboard", "--helpful"]).fails(1, "no agent has recalled");

    ask(&home, text(&question));
    home.set("CLAUDECODE", "1");
    home.terret(&["onboard", "--helpful"]).fails(1, "only the user");
    assert!(run_status(&home)["helpfulAt"].is_null());
    home.unset("CLAUDECODE");
    home.json(&["onboard", "--helpful"]);
    assert!(run_status(&home)["helpfulAt"].is_string());
}

#[test]
fn an_agent_may_wire_but_not_grant_erase_or_widen_and_hears_of_no_other_project() {
    let mut home = home_with_two_projects();
    home.set("CLAUDECODE", "1");
    assert_eq!(home.json(&["onboard", "--yes"])["question"], Value::Null);
    for flags in
        [&CAPTURE_SHOP[1..], &["--yes", "--exclude", "diary"], &["--yes", "--across-projects", "true"]]
    {
        home.terret(&[&["onboard"], flags].concat()).fails(1, "only the user");
    }
    assert_eq!((outline(&home).len(), sync(&home).as_str()), (3, "exit 0"));
    assert_eq!(home.json(&["status"])["recallAcrossProjects"], false);
}

#[test]
fn the_skill_is_printed_before_any_install_and_is_the_one_that_is_installed() {
    let home = home_with_two_projects();
    let skill = home.terret(&["onboard", "--skill"]).success().stdout;
    assert!(!home.path(home.data()).exists());
    let program = skill.split('`').nth(3).unwrap();
    let mut shell = home.command("sh");
    shell.env("CLAUDECODE", "1").args(["-c", &format!("{program} onboard --status --json")]);
    assert_eq!(home.finish(&mut shell, b"").success().json(), json!({ "run": null }));
    home.json(&["install", "claude"]);
    assert!(home.read(".claude/skills/terret-set-up/SKILL.md").contains(skill.trim_end()));
}

#[test]
fn without_a_terminal_it_names_its_flags_and_then_obeys_them() {
    let home = home_with_two_projects();
    let before = home.tree("");
    home.terret(&["onboard"]).fails(2, "--yes");
    home.terret(&["onboard", "--terminal"]).fails(2, "--no-open");
    let mut by_an_agent = home.command("terret");
    home.finish(by_an_agent.arg("onboard").env("CLAUDECODE", "1"), b"").fails(1, "no browser opened");
    assert_eq!(home.tree(""), before);

    home.terret(&["onboard", "--yes", "--exclude", "diary"]).success();
    home.json(&["install", "--all", "--check"]);
    assert_eq!((outline(&home).len(), sync(&home).as_str()), (2, "exit 0"));
}

#[test]
fn without_a_harness_it_says_where_it_looked_and_offers_a_tour() {
    let mut home = home();
    home.set("NO_COLOR", "1");
    insta::assert_snapshot!(home.terret(&["onboard"]));
    insta::assert_snapshot!(home.terret_at_terminal(&["onboard"], "\nidempotency\n\n"));
    assert!(home.tree("").is_empty() && home.tree("../tmp").is_empty(), "the tour left something behind");
}

#[test]
fn one_broken_config_leaves_the_rest_wired_and_indexed() {
    let home = home();
    terret_fixtures::CodexSession::new(&home, 1, "shop").turn("one", "a");
    home.write(".qwen/settings.json", "{ broken");
    let run = home.terret(&["onboard", "--yes"]).fails(1, "mend that, and run `terret install qwen-code`");
    assert!(run.stdout.contains("1 session with 1 turn"), "{}", run.stdout);
    assert!(home.path(".codex/config.toml").exists() && !home.path(".qwen/QWEN.md").exists());
}

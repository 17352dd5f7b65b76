//! The timer's life, through a stand-in for cron.

use serde_json::{Value, json};
use terret_fixtures::{CodexSession, StandInScheduler, TestHome};

use crate::{home, items, text};

fn cron(home: &TestHome) -> StandInScheduler<'_> {
    StandInScheduler::of(home, "crontab")
}

fn home_with_a_timer() -> TestHome {
    let home = home();
    StandInScheduler::install(&home, "crontab");
    CodexSession::new(&home, 1, "shop").turn("one", "a");
    home.json(&["history", "schedule", "60"]);
    home
}

/// What `doctor` says of the timer.
fn finding(home: &TestHome, base: &str) -> String {
    let report = home.terret(&["doctor", "--json", "--base", base]).json();
    let found = items(&report["findings"]).iter().find(|finding| finding["topic"] == "timer");
    found.map(|found| format!("{}: {}", text(&found["level"]), text(&found["message"]))).unwrap_or_default()
}

#[test]
fn it_is_set_rounded_and_switched_off() {
    let home = home_with_a_timer();
    let runs =
        [["history", "schedule", "50"], ["history", "schedule", "10081"], ["history", "schedule", "OFF"]];
    insta::assert_snapshot!(runs.map(|args| home.terret(&args).to_string()).concat());
    assert_eq!((cron(&home).table(), finding(&home, "default")), (None, String::new()));

    let report = home.json(&["history", "schedule", "15"]);
    assert_eq!([&report["timer"]["scheduler"], &report["timer"]["minutes"]], [&json!("cron"), &json!(15)]);
    assert!(home.read(&format!("{}/default/terret.toml", home.data())).contains("refresh_minutes = 15"));
}

#[test]
fn without_a_scheduler_or_from_an_agent_nothing_is_set() {
    let mut home = home();
    home.terret(&["history", "schedule", "60"]).fails(1, "run `terret sync` yourself");
    assert_eq!(home.json(&["history", "schedule", "off"])["timer"], Value::Null);
    assert!(home.tree("").is_empty());

    StandInScheduler::install(&home, "crontab").refuse(1);
    home.terret(&["history", "schedule", "60"]).fails(1, "`crontab -` failed");
    assert_eq!(finding(&home, "default"), "");
    home.set("CLAUDECODE", "1");
    home.terret(&["history", "schedule", "60"]).fails(1, "only the user");
    assert_eq!(cron(&home).table(), None);
}

#[test]
fn a_base_without_a_timer_never_calls_the_scheduler() {
    let home = home();
    StandInScheduler::install(&home, "crontab");
    for args in [
        &["install", "codex"][..],
        &["doctor"],
        &["uninstall", "--all"],
        &["base", "rename", "default", "b"],
        &["base", "remove", "b", "--approved"],
    ] {
        home.terret(args).success();
    }
    assert_eq!(cron(&home).take_calls(), [""; 0]);
}

#[test]
fn the_last_uninstall_removes_it() {
    let home = home_with_a_timer();
    home.json(&["uninstall", "pi"]);
    home.json(&["install", "codex", "claude"]);
    home.json(&["uninstall", "codex"]);
    home.json(&["uninstall", "claude", "--dry-run"]);
    assert_eq!(cron(&home).timers().len(), 1);
    home.terret(&["uninstall", "claude"]).fails(0, "the timer is removed");
    home.json(&["install", "codex"]);
    assert_eq!((cron(&home).table(), finding(&home, "default")), (None, String::new()));
}

#[test]
fn it_follows_a_rename_and_a_reinstall_and_goes_with_its_base() {
    let home = home_with_a_timer();
    home.json(&["history", "schedule", "5", "--base", "other"]);
    let others = cron(&home).timers().remove(0);
    home.json(&["base", "rename", "default", "work"]);
    let program = home.write("new/terret", "");
    home.json(&["install", "codex", "--base", "work", "--executable", program.to_str().unwrap()]);
    let [moved, untouched] = &cron(&home).timers()[..] else { panic!("{:?}", cron(&home).timers()) };
    assert!(home.stable(moved).contains("[HOME]/new/terret --base [DATA]/work sync --scheduled"), "{moved}");
    assert_eq!(*untouched, others);

    assert!(home.terret(&["base", "remove", "work", "--dry-run"]).stdout.contains("Would remove the timer"));
    home.json(&["base", "remove", "work", "--approved"]);
    assert_eq!(cron(&home).timers(), [others]);
}

#[test]
fn a_copy_of_a_base_leaves_the_originals_timer_and_a_moved_one_takes_it_along() {
    let home = home_with_a_timer();
    let (original, timers) = (home.path(&format!("{}/default", home.data())), cron(&home).timers());
    home.finish(home.command("cp").arg("-R").arg(&original).arg("copy"), b"").success();
    assert!(finding(&home, "./copy").starts_with("failure: no timer is set"));
    home.json(&["base", "remove", "./copy", "--approved"]);
    assert_eq!(cron(&home).timers(), timers);

    std::fs::rename(original, home.path("moved")).unwrap();
    assert!(finding(&home, "./moved").ends_with("from which this base was moved"));
    home.json(&["history", "schedule", "--repair", "--base", "./moved"]);
    assert!(matches!(&cron(&home).timers()[..], [timer] if timer.contains("/moved sync")));
}

#[test]
fn doctor_finds_each_fault_and_its_remedy_works() {
    let home = home_with_a_timer();
    let settings = format!("{}/default/terret.toml", home.data());
    let faults: [(&dyn Fn(), &str, &str); 5] = [
        (&|| cron(&home).set_table(""), "failure", "is gone"),
        (&|| cron(&home).switch_off(), "failure", "is switched off"),
        (&|| cron(&home).set_table(cron(&home).timers()[0].replacen("17", "1", 1)), "warning", "was edited"),
        (
            &|| drop(home.json(&["install", "codex", "--executable", "/no/terret"])),
            "failure",
            "starts /no/terret, which is gone",
        ),
        (
            &|| drop(home.write(&settings, "[history]\nrefresh_minutes = 30")),
            "warning",
            "does not match the settings and grants",
        ),
    ];
    for (cause, level, ending) in faults {
        cause();
        let found = finding(&home, "default");
        assert!(found.starts_with(level) && found.ends_with(ending), "{found}");
        home.json(&["history", "schedule", "--repair"]);
        assert!(finding(&home, "default").starts_with("ok: the timer runs every"));
        assert_eq!(cron(&home).timers().len(), 1);
    }
    home.write(&settings, "[history]\nrefresh_minutes = 20000");
    home.terret(&["history", "schedule", "--repair"]).fails(1, "line 2: give 1 to 10080 minutes");
}

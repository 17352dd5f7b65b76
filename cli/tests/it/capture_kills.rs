//! terret is killed at each step between packet and checkpoint, and the hub loses and repeats replies.

use std::io::{BufRead as _, BufReader};
use std::time::Duration;

use serde_json::json;
use terret_fixtures::{ClaudeSession, StandIn, TestHome, wait_until};

use crate::capture_faults::private_files;
use crate::{database, grant, home, items, records, sync};

const SECRET: &str = "plum47canary";
const HUB_FAULTS: [&str; 5] = ["", "hub=lose-reply", "hub=repeat", "hub=lose-request", "hub=other-reply"];

/// A granted home with one range in each session. Every part of a turn holds the secret.
fn home_with(sessions: u32) -> TestHome {
    let home = home();
    StandIn::install(&home);
    for number in 1..=sessions {
        ClaudeSession::new(&home, number, "shop")
            .ask(&format!("input-{number} has DB_PASSWORD={SECRET}"))
            .tool("Bash", json!({ "command": format!("psql postgres://app:{SECRET}@db/x") }), "", json!({}))
            .report(&format!("The password is {SECRET}"));
    }
    home.json(&["config", "set", "capture.aliases", "true"]);
    grant(&home, &[]);
    home
}

fn leak_in_call(home: &TestHome, call: usize) {
    StandIn::of(home).answer_call(call, &StandIn::answer(&format!("Use DB_PASSWORD={SECRET}")).to_string());
}

/// Syncs until this step and kills terret there. Returns the step's name, unless the run ended before it.
fn kill_at(home: &TestHome, step: usize, hub_fault: &str) -> Option<String> {
    let mut running = home
        .command("terret")
        .arg("sync")
        .env("TERRET_FAULTS", format!("stop={step},{hub_fault}"))
        .spawn()
        .unwrap();
    let mut said = BufReader::new(running.stderr.take().unwrap()).lines().map(Result::unwrap);
    let stopped = said.find_map(|line| {
        assert!(!line.contains(SECRET), "{line}");
        line.strip_prefix("stopped ").map(String::from)
    });
    running.kill().and_then(|()| running.wait()).unwrap();
    stopped
}

/// Syncs in peace until nothing is left, and checks all that must hold then. Returns how many ranges are held.
fn settle_and_check(home: &TestHome, sessions: u32) -> usize {
    let is_settled = |outcome: &String| !outcome.contains("pending") && !outcome.contains("queued");
    assert!((0..8).map(|_| sync(home)).any(|outcome| is_settled(&outcome)), "{}", sync(home));
    let (status, records) = (home.json(&["status"]), records(home));
    let count = |name: &str, sql: &str, session: &str| -> usize {
        database(home, name).query_row(sql, [session], |row| row.get(0)).unwrap()
    };

    for (number, session) in (1..=sessions).zip(crate::export(home)) {
        let reference = crate::text(&session["sessionRef"]);
        let receipts = count(
            "hub.db",
            "SELECT count(*) FROM receipts WHERE delivery ->> '$.payload.sessionRef' = ?",
            reference,
        );
        let checkpoints = count(
            "capture.db",
            "SELECT count(*) FROM ranges WHERE state = 'accepted' AND session_ref = ?",
            reference,
        );
        let own_records =
            records.iter().filter(|record| record["sources"][0]["sessionRef"] == reference).count();
        let holds = items(&status["holds"])
            .iter()
            .filter(|hold| hold["sessionRef"] == reference && hold["reason"] != "")
            .count();
        let attempts = count(
            "capture.db",
            "SELECT sum(body ->> 'count') FROM attempts WHERE session_ref = ?",
            reference,
        );
        let tries = home.files_holding("stand-in", &format!("input-{number} has")).len();
        let outcome = [receipts, checkpoints, own_records, holds];
        assert!(
            outcome == [1, 1, 1, 0] || (outcome == [0, 0, 0, 1] && attempts == 2),
            "{outcome:?} after {attempts} attempts"
        );
        assert!(tries <= attempts && attempts <= 2, "{tries} tries were counted as {attempts}");
    }
    let charged = crate::capture_status(home)["callsToday"].as_u64().unwrap();
    assert!(StandIn::of(home).calls() as u64 <= charged, "a call was not charged");

    wait_until("no process is left", || home.processes().is_empty());
    assert_eq!((private_files(home), home.tree("../tmp").len()), (0, 0));
    let mut leaks = home.files_holding("", SECRET);
    leaks.retain(|file| !file.starts_with(".claude/") && !file.starts_with("stand-in/result-"));
    assert_eq!(leaks, [""; 0]);
    items(&status["holds"]).len()
}

/// Most of a trial is waiting, so several run side by side.
fn side_by_side<T: Send>(trials: std::ops::Range<usize>, trial: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let batch = |numbers: &[usize]| {
        std::thread::scope(|scope| {
            let named = |&number: &usize| {
                let trial = &trial;
                std::thread::Builder::new()
                    .name(format!("trial {number}"))
                    .spawn_scoped(scope, move || trial(number))
                    .unwrap()
            };
            numbers
                .iter()
                .map(named)
                .collect::<Vec<_>>()
                .into_iter()
                .map(|thread| thread.join().unwrap())
                .collect::<Vec<_>>()
        })
    };
    Vec::from_iter(trials).chunks(5).flat_map(batch).collect()
}

#[test]
fn killed_at_each_step_a_range_is_accepted_once_or_held() {
    let outcomes = side_by_side(0..20, |step| {
        let home = home_with(1);
        // The first answer needs a correction, so the run passes every kind of step.
        leak_in_call(&home, 1);
        let stopped = kill_at(&home, step, HUB_FAULTS[step % 2 * 2]);
        kill_at(&home, usize::MAX, HUB_FAULTS[step % HUB_FAULTS.len()]);
        let ending = if settle_and_check(&home, 1) == 1 { "held" } else { "accepted" };
        format!("{}: {ending}", stopped.as_deref().unwrap_or("not stopped"))
    });
    assert_eq!(outcomes.last().unwrap(), "not stopped: accepted", "a run has more steps than were tried");
    insta::assert_snapshot!(outcomes.join("\n"));
}

fn random_trial(seed: usize) -> usize {
    let mut dice = fastrand::Rng::with_seed(seed as u64);
    let sessions = dice.u32(1..=3);
    let home = home_with(sessions);
    for call in 1..=6 {
        match dice.u8(..10) {
            0 | 1 => leak_in_call(&home, call),
            2 => StandIn::of(&home).script_call(call, "exit 7"),
            3 => StandIn::of(&home).script_call(call, "trap '' TERM; sleep 600 & kill -s KILL $PPID; wait"),
            _ => {}
        }
    }
    for _ in 0..dice.u8(1..=4) {
        let hub_fault = dice.choice(HUB_FAULTS).unwrap();
        if dice.u8(..4) == 0 {
            // Between the steps too.
            let mut running =
                home.command("terret").arg("sync").env("TERRET_FAULTS", hub_fault).spawn().unwrap();
            std::thread::sleep(Duration::from_millis(dice.u64(..400)));
            running.kill().and_then(|()| running.wait()).unwrap();
        } else {
            kill_at(&home, dice.usize(..13 * sessions as usize), hub_fault);
        }
    }
    // The scripted faults that no call has met yet must not meet the peaceful runs.
    for call in StandIn::of(&home).calls() + 1..=6 {
        let _ = std::fs::remove_file(home.path(&format!("stand-in/script-{call}")));
    }
    settle_and_check(&home, sessions)
}

#[test]
fn a_few_random_runs_lose_and_repeat_nothing() {
    side_by_side(0..5, random_trial);
}

#[test]
#[ignore = "takes minutes; `cargo xtask release-check` runs it"]
fn five_hundred_random_runs_lose_and_repeat_nothing() {
    let holds = side_by_side(5..505, random_trial);
    assert!(holds.contains(&0) && holds.contains(&1), "the trials met only one of the two endings");
}

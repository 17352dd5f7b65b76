//! Search, the session reader and the charts.

use serde_json::{Value, json};
use terret_history::History;
use terret_ui::Call;

use super::required;
use crate::app::App;
use crate::commands::session::{session_with, session_with_turns};
use crate::error::{CliError, Result};
use crate::page::{Routes, json_of};

const TURNS_AT_ONCE: u32 = 100;
const FILTERS: [&str; 4] = ["harness", "project", "since", "until"];

pub(super) fn add(routes: &mut Routes) {
    routes.get("search", search);
    routes.get("sessions", |app, call| {
        json_of(app, &[words(&["history", "list"]), flags(call, &FILTERS), flags(call, &["limit"])].concat())
    });
    routes.get("session", outline);
    routes.get("turns", turns);
    routes.get("reopen", |app, call| {
        json_of(app, &["history", "reopen", "--print", "--", required(call, "session")?])
    });
    routes.get("stats", stats);
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

/// Those of these parameters that the call has, as the flags of the same names.
fn flags(call: &Call, names: &[&str]) -> Vec<String> {
    names.iter().filter_map(|name| Some(format!("--{name}={}", call.query(name)?))).collect()
}

fn search(app: &App, call: &Call) -> Result<Value> {
    let text = required(call, "q")?;
    let command =
        if text.ends_with(char::is_alphanumeric) { &["search", "--typing"][..] } else { &["search"] };
    let own = flags(call, &["limit", "role", "branch", "file"]);
    json_of(app, &[words(command), flags(call, &FILTERS), own, words(&["--", text])].concat())
}

/// A session with the number and size of each turn, so that the reader fetches only what is in view.
fn outline(app: &App, call: &Call) -> Result<Value> {
    let history = app.history()?;
    let session = history.find_session(required(call, "session")?)?;
    let heads = history.turn_heads(&session)?;
    let outline: Vec<_> =
        heads.iter().map(|head| (head.number, head.asked_bytes + head.report_bytes)).collect();
    Ok(json!(session_with(&session, json!({ "outline": outline }))))
}

fn turns(app: &App, call: &Call) -> Result<Value> {
    let number = |name| -> Result<u32> {
        required(call, name)?
            .parse()
            .map_err(|_| CliError::usage(format!("`{name}` must be a turn's number")))
    };
    let (from, to) = (number("from")?, number("to")?);
    if to.saturating_sub(from) >= TURNS_AT_ONCE {
        return Err(CliError::usage(format!("ask for at most {TURNS_AT_ONCE} turns at once")));
    }
    // The outline has brought the archive up to date.
    let history = History::open(&app.base, &app.host)?;
    let session = history.find_session(required(call, "session")?)?;
    Ok(json!(session_with_turns(&session, None, &history.turns(&session, from..=to)?)))
}

/// `history stats`, with each harness's own days.
fn stats(app: &App, call: &Call) -> Result<Value> {
    let of = |filters: Vec<String>| json_of(app, &[words(&["history", "stats"]), filters].concat());
    let mut stats = of(flags(call, &FILTERS))?;
    for row in stats["byHarness"].as_array_mut().into_iter().flatten() {
        let harness = format!("--harness={}", row["harness"].as_str().unwrap_or_default());
        row["byDay"] = of([vec![harness], flags(call, &FILTERS[1..])].concat())?["byDay"].take();
    }
    Ok(stats)
}

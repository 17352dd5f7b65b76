//! Records and their review.

use serde::Deserialize;
use serde_json::{Value, json};
use terret_history::History;
use terret_model::Action;
use terret_ui::Call;

use super::required;
use crate::app::App;
use crate::commands::memory::judge_shown;
use crate::error::Result;
use crate::page::{Routes, json_of};

/// The session reader has the rest of a message.
const QUOTED_CHARACTERS: usize = 4_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Verdict {
    id: String,
    version_id: String,
    action: Action,
}

pub(super) fn add(routes: &mut Routes) {
    routes.get("records", |app, _| json_of(app, &["memory", "list", "--all-projects"]));
    routes.get("review", |app, _| json_of(app, &["memory", "review", "--all-projects"]));
    routes.get("record", |app, call| json_of(app, &["memory", "show", "--", required(call, "id")?]));
    routes.get("cited", cited);
    routes.post("verdict", |app, call| {
        let Verdict { id, version_id, action } = call.json()?;
        Ok(json!(judge_shown(app, &id, version_id, action)?))
    });
}

/// What a cited turn says now, or null if this machine does not have it.
fn cited(app: &App, call: &Call) -> Result<Value> {
    let found = History::open(&app.base, &app.host)?.turn_by_key(required(call, "key")?)?;
    Ok(found.map_or(Value::Null, |(session, turn)| {
        let answers =
            turn.details.answers.iter().map(|pair| format!("\n\n{} {}", pair.question, pair.answer));
        let user = turn.user + &answers.collect::<String>();
        json!({
            "sessionRef": session.session_ref,
            "turn": turn.head.number,
            "user": terret_text::shorten(&user, QUOTED_CHARACTERS),
            "assistant": terret_text::shorten(&turn.assistant, QUOTED_CHARACTERS),
        })
    }))
}

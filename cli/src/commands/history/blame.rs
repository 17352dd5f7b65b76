use std::path::PathBuf;

use serde_json::json;
use terret_history::{Change, Wanted};
use terret_text::gist;

use crate::app::App;
use crate::commands::filters::Filters;
use crate::commands::session::{headline, session_with, short_path};
use crate::error::Result;
use crate::output::{DIM, Line};

const JSON_CHARACTERS: usize = 2_000;
const SHOWN_CHARACTERS: usize = 200;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file. If none here was changed, any whose path ends so
    path: PathBuf,

    /// The most turns to list
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    limit: u16,

    #[command(flatten)]
    filters: Filters,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let (history, out, path) = (app.history()?, &app.out, app.host.absolute(&args.path));
    let chosen = args.filters.choose(app, &history)?;
    let changes = |file| {
        history.changes(
            file,
            |session, turn| chosen.has(session) && chosen.has_time(turn.head.at),
            args.limit.into(),
        )
    };
    let (mut found, ending) = (changes(Wanted::At(&path))?, args.path.to_string_lossy());
    // A file that is here is the one that is meant, and its namesakes are not.
    if found.is_empty() && args.path.is_relative() && !path.exists() {
        found = changes(Wanted::EndingIn(&ending))?;
    }
    let item = |Change { session, turn, path, .. }: &'_ Change| {
        let [user, assistant] =
            [&turn.user, &turn.assistant].map(|text| terret_text::shorten(text, JSON_CHARACTERS));
        json!(session_with(
            session,
            json!({ "turn": turn.head.number, "at": turn.head.at, "path": path, "user": user, "assistant": assistant })
        ))
    };
    out.report(
        &json!({ "path": path.to_string_lossy(), "changes": found.iter().map(item).collect::<Vec<_>>() }),
        || {
            for Change { session, turn, path, .. } in &found {
                out.line(headline(out, session, turn.head.at).styled(
                    DIM,
                    format!("  turn {}  {}", turn.head.number, short_path(out, session, path)),
                ))?;
                for (label, text) in [("asked", &turn.user), ("reported", &turn.assistant)]
                    .into_iter()
                    .filter(|(_, text)| !text.is_empty())
                {
                    out.line(Line::of(DIM, format!("  {label}: ")).plain(gist(text, SHOWN_CHARACTERS)))?;
                }
            }
            if found.is_empty() {
                out.line(format!(
                    "No session changed {}. Changes made by shell commands are not seen.",
                    out.path(&path)
                ))?;
            }
            Ok(())
        },
    )?;
    Ok(())
}

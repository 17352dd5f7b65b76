use serde_json::json;

use crate::app::App;
use crate::commands::filters::Filters;
use crate::commands::session::{headline, session_with};
use crate::error::Result;
use crate::output::{DIM, Line, count};

/// How many sessions a person is shown unless they ask for more.
const PAGE: usize = 30;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The most to list [default: 30, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    #[command(flatten)]
    filters: Filters,
}

pub(super) fn run(app: &App, Args { limit, filters }: &Args) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let mut sessions = filters.choose(app, &history)?.sessions(&history)?;
    let total = sessions.len();
    sessions.truncate(limit.unwrap_or(if out.wants_json() { total } else { PAGE }));
    let listed: Vec<_> =
        sessions.iter().map(|session| session_with(session, json!({ "turns": session.turns }))).collect();
    out.report(&json!({ "sessions": listed }), || {
        for session in &sessions {
            let line = headline(out, session, session.last_at)
                .styled(DIM, format!("  {}", count(session.turns, "turn")));
            out.line(line.plain(format!("  {}", session.title.replace('\n', " "))))?;
        }
        match total - sessions.len() {
            _ if total == 0 => out.line("No sessions. `terret harness list` shows where terret looked."),
            0 => Ok(()),
            more => out.line(Line::of(DIM, format!("{more} more; raise --limit to see them."))),
        }
    })?;
    Ok(())
}

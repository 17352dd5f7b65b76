//! terret at work on bundled sessions, in a home and a base that are thrown away.

use terret_base::Base;
use terret_context::Question;
use terret_core::Host;
use terret_text::Query;

use crate::app::App;
use crate::commands::{context, history, search};
use crate::error::{CliError, Result};
use crate::output::{BOLD, DIM, Line, Out};
use crate::prompt::Prompter;

const PROJECT: &str = "/tour/bookshop";

const SESSIONS: [(&str, &str); 2] = [
    (
        ".codex/sessions/2026/11/02/rollout-2026-11-02T09-12-00-01a19a00-0000-7000-8000-000000000001.jsonl",
        include_str!("../../../tour/codex.jsonl"),
    ),
    (
        ".claude/projects/-tour-bookshop/5c0e7b1a-0000-4000-8000-000000000002.jsonl",
        include_str!("../../../tour/claude-code.jsonl"),
    ),
];

pub(super) fn run(real: &App, prompter: Option<&Prompter>) -> Result {
    let home = tempfile::Builder::new().prefix("terret-tour-").tempdir()?;
    for (path, text) in SESSIONS {
        let path = home.path().join(path);
        fs_err::create_dir_all(path.parent().unwrap_or(home.path()))?;
        fs_err::write(path, text)?;
    }
    let host = Host::new(home.path()).with_cwd(PROJECT);
    let app = &App {
        base: Base::resolve(&host, None)?,
        registry: real.registry.clone(),
        added: Default::default(),
        out: Out::new(false, &host),
        host,
    };
    let step = |explanation: &str, command: &str| {
        app.out.blank()?;
        app.out.line(Line::of(DIM, explanation))?;
        app.out.line(Line::of(BOLD, format!("$ terret {command}")))
    };

    step("A made-up bookshop, with one session in Codex and a later one in Claude Code.", "history index")?;
    let history = history::index(app)?;
    let search = |words: &str| {
        let query = Query::parse(words, &app.host).map_err(CliError::usage)?;
        search::print(app, &history, &history.search(&query, &terret_history::Scope::everything(5))?, &[])
    };
    step("One search covers every agent.", "search payment retry")?;
    search("payment retry")?;
    let question = "why Postgres and not SQLite";
    step("This is what an agent in that project is given when it asks.", &format!("context {question}"))?;
    context::answer(app, &history, &Question { question: question.into(), ..Question::default() }, false)?;

    while let Some(prompter) = prompter {
        app.out.blank()?;
        match prompter
            .ask("Search for something yourself, or press Enter to end:", |answer| Ok(answer.to_owned()))?
            .as_str()
        {
            "" => break,
            words => search(words)?,
        }
    }
    app.out.blank()?;
    Ok(app.out.line("The tour's base is thrown away. With an agent installed, run `terret onboard`.")?)
}

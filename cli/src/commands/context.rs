use terret_context::{Asker, Budget, Recall};
use terret_history::History;

use super::Words;
use crate::app::App;
use crate::error::Result;

#[derive(clap::Args)]
#[command(after_help = "Example: terret context why did we choose Postgres")]
pub(crate) struct Args {
    #[command(flatten)]
    question: Words,

    /// The most tokens to return [default: 2000]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    let budget = args.budget.map_or(Ok(Budget::CONTEXT), Budget::new)?;
    answer(app, &app.history()?, &args.question.joined(), budget)
}

pub(super) fn answer(app: &App, history: &History, question: &str, budget: Budget) -> Result {
    let asker = Asker::identify(&app.registry, &app.host, &serde_json::Map::new());
    let context =
        Recall::open(&app.base, &app.host, history, app.host.cwd(), asker)?.context(question, budget)?;
    Ok(app.out.report(&context, || app.out.line(&context))?)
}

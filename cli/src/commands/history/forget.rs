use terret_erase::Target;

use crate::app::App;
use crate::commands::erase;
use crate::commands::session::headline;
use crate::error::{CliError, Result};
use crate::prompt::Prompter;

#[derive(clap::Args)]
#[command(after_help = "A session that is still running is off the record from then on.")]
pub(crate) struct Args {
    /// Its reference or native id, or the start of either
    session: String,

    /// Erase without asking
    #[arg(long)]
    approved: bool,

    /// Only show what would go
    #[arg(long, conflicts_with = "approved")]
    dry_run: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let (mut history, out) = (app.history()?, &app.out);
    let session = history.find_session(&args.session)?;
    let target = Target::Session(Box::new(session.clone()));
    let report = |toll, is_erased| {
        let mut report = erase::report(toll, is_erased);
        report["sessionRef"] = session.session_ref.as_str().into();
        report
    };
    if !args.approved {
        let toll = erase::preview(app, &history, &target)?;
        out.report(&report(toll, false), || {
            out.line(headline(out, &session, None).plain(format!("  {}", session.title.replace('\n', " "))))?;
            out.line(format!(
                "Forgetting it erases {} for good. {}",
                erase::in_words(toll),
                erase::OUT_OF_REACH
            ))
        })?;
    }
    if args.dry_run {
        return Ok(());
    }
    // The user may tell an agent to put its own session off the record.
    let caller = app
        .registry
        .find(&session.harness)
        .and_then(|harness| harness.calling_session(&app.host, &Default::default()));
    if caller.as_ref() != Some(&session.native_id) {
        app.require_user("forget a session")?;
    }
    if !args.approved {
        let unasked = || {
            CliError::usage("there is no terminal to ask at, so nothing was erased").hint("add --approved")
        };
        if !Prompter::new(out).ok_or_else(unasked)?.confirm("Forget it?", false)? {
            return Ok(out.line("Nothing was erased.")?);
        }
    }
    let toll = erase::erase(app, &mut history, &target)?;
    Ok(out.report(&report(toll, true), || {
        out.line(format!("Erased {}. {}", erase::in_words(toll), erase::OUT_OF_REACH))
    })?)
}

use std::io::{self, IsTerminal as _, Read as _};

use terret_capture::{Approval, CaptureError};
use terret_model::{PAYLOAD_BYTES, Payload};

use crate::app::{App, exclusive};
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, NAME};

#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// Its reference or native id, or the start of either
    session: String,

    /// The first turn
    #[arg(long, value_name = "N")]
    from_turn: u32,

    /// The last turn
    #[arg(long, value_name = "N")]
    to_turn: u32,
}

pub(super) fn source(app: &App, args: &SourceArgs) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let packet =
        app.capture(&history)?.source(&history.find_session(&args.session)?, args.from_turn, args.to_turn)?;
    out.report(&packet, || {
        out.line(super::describe_range(&packet.range))?;
        packet.messages.iter().try_for_each(|message| {
            let said = &message.reference;
            out.blank()?;
            out.line(
                Line::of(NAME, &said.locator)
                    .styled(DIM, format!("  turn {}  {}  {}", said.turn, said.role, out.time(said.at))),
            )?;
            out.indented("  ", &message.text)
        })
    })?;
    Ok(())
}

pub(super) fn submit(app: &App, approved: bool) -> Result {
    let payload = Payload::parse(&read_stdin()?).map_err(CaptureError::from)?;
    let history = app.history()?;
    let mut capture = app.capture(&history)?;
    if approved
        && capture.grant_for(&history.find_session(&payload.session_ref)?)?.terms.approval == Approval::Manual
    {
        app.require_user("approve a payload")?;
    }
    let submitted = capture.submit(&exclusive(&capture)?, payload, approved)?;
    app.out.report(&submitted, || match &submitted.receipt_id {
        Some(receipt) => app.out.line(format!("Accepted, with the receipt {receipt}.")),
        None => app.out.line("Queued. `terret capture pending` shows what waits for approval."),
    })?;
    Ok(())
}

fn read_stdin() -> Result<String> {
    if io::stdin().is_terminal() {
        return Err(
            CliError::usage("the payload is read from stdin").hint("terret capture submit < payload.json")
        );
    }
    // One byte over the limit is enough for the parser to refuse it.
    let mut bytes = Vec::new();
    io::stdin().take(PAYLOAD_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > PAYLOAD_BYTES {
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    String::from_utf8(bytes).map_err(|_| CliError::new("the payload is not UTF-8").hint("save it as UTF-8"))
}

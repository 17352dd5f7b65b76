use std::io::{self, IsTerminal as _};

use terret_capture::{Approval, CaptureError, Packet};
use terret_model::{PAYLOAD_BYTES, Payload};

use crate::app::{App, exclusive};
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, NAME, Out, count};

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

#[derive(clap::Args)]
pub(crate) struct SubmitArgs {
    /// Under manual approval, approve it too
    #[arg(long)]
    approved: bool,

    /// Replace the records of the accepted ranges that it covers
    #[arg(long)]
    force: bool,
}

pub(super) fn source(app: &App, args: &SourceArgs) -> Result {
    let history = app.history()?;
    let packet =
        app.capture(&history)?.source(&history.find_session(&args.session)?, args.from_turn, args.to_turn)?;
    Ok(app.out.report(&packet, || print_packet(&app.out, &packet))?)
}

pub(super) fn print_packet(out: &Out, packet: &Packet) -> io::Result<()> {
    out.line(super::describe_range(&packet.range))?;
    if let (turns, records) = packet.reference_counts()
        && turns + records > 0
    {
        let (turns, records) = (count(turns, "earlier turn"), count(records, "related record"));
        out.line(Line::of(DIM, format!("with {turns} and {records} for reference, which --json shows")))?;
    }
    packet.messages.iter().try_for_each(|message| {
        let said = &message.reference;
        out.blank()?;
        out.line(
            Line::of(NAME, &said.locator)
                .styled(DIM, format!("  turn {}  {}  {}", said.turn, said.role, out.time(said.at))),
        )?;
        out.indented("  ", &message.text)
    })
}

pub(super) fn submit(app: &App, args: &SubmitArgs) -> Result {
    let payload = Payload::parse(&read_stdin(app)?).map_err(CaptureError::from)?;
    let history = app.history()?;
    let capture = app.capture(&history)?;
    if args.approved
        && capture.grant_for(&history.find_session(&payload.session_ref)?)?.terms.approval == Approval::Manual
    {
        app.require_user("approve a payload")?;
    }
    let submitted = capture.submit(&exclusive(&capture)?, payload, args.approved, args.force)?;
    app.out.report(&submitted, || match &submitted.receipt_id {
        _ if submitted.replaced_nothing => app.out.line("The payload keeps nothing, so it replaces nothing."),
        Some(receipt) => app.out.line(format!("Accepted, with the receipt {receipt}.")),
        None => app.out.line("Queued. `terret capture pending` shows what waits for approval."),
    })?;
    Ok(())
}

fn read_stdin(app: &App) -> Result<String> {
    if io::stdin().is_terminal() {
        return Err(
            CliError::usage("the payload is read from stdin").hint("terret capture submit < payload.json")
        );
    }
    // One byte over the limit is enough for the parser to refuse it.
    let bytes = crate::input::read(&app.host, "-".as_ref(), PAYLOAD_BYTES)?;
    if bytes.len() > PAYLOAD_BYTES {
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    String::from_utf8(bytes).map_err(|_| CliError::new("the payload is not UTF-8").hint("save it as UTF-8"))
}

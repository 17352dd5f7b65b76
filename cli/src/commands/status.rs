use std::io;

use serde_json::{Value, json};
use terret_base::Home;
use terret_capture::{HarnessStatus, Hold};
use terret_history::History;
use terret_install::{Order, Scope, Site, Wired};
use terret_memory::Memory;

use super::capture::{DocumentsView, GrantView, describe_progress, describe_range, hold_remedy};
use super::doctor;
use super::install::sites;
use crate::app::App;
use crate::error::Result;
use crate::output::{BOLD, Line, count};

struct HarnessView<'a> {
    home: Home<'a>,
    /// Why the harness does not have terret as it should, if so.
    wiring_fault: Option<String>,
    capture: Option<(&'a HarnessStatus, GrantView)>,
}

pub(crate) fn run(app: &App, is_live: bool) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let (totals, records) = (history.totals()?, Memory::open(&app.base)?.count()?);
    let across_projects = app.base.settings()?.recalls_across_projects();
    let capture = app.capture(&history)?;
    let status = capture.status()?;
    let documents = DocumentsView::of(&capture, &status);
    let holds: Vec<&Hold> = status.sessions.iter().filter_map(|session| session.hold.as_ref()).collect();
    let is_granted =
        |home: &Home| status.harnesses.iter().any(|status| status.grant.harness == home.harness.id());
    let homes = app.located_homes().into_iter().filter(|home| home.is_detected() || is_granted(home));
    let harnesses =
        homes.map(|home| view(app, &history, &status.harnesses, home)).collect::<Result<Vec<_>>>()?;

    let newer = super::update::newer(app);
    let (hub, timer) = (super::hub::Standing::of(app)?, crate::timer::current(app)?);
    let examination = is_live.then(|| doctor::examine(app));
    let mut report = json!({
        "base": { "name": app.base.name(), "path": app.base.path() },
        "history": totals,
        "records": records,
        "recallAcrossProjects": across_projects,
        "capture": status.counts,
        "harnesses": harnesses.iter().map(harness_json).collect::<Vec<_>>(),
        "holds": holds,
        "documents": documents,
        "recovery": status.recovery,
        "hub": hub,
        "newerVersion": newer.as_ref().map(ToString::to_string),
        "timer": timer,
        "timerRun": status.timer_run,
    });
    if let Some(examination) = &examination {
        report["findings"] = json!(examination);
    }
    out.report(&report, || {
        out.line(format!("Base     {} ({})", app.base.name(), out.path(app.base.path())))?;
        out.line(format!("History  {}, {}", count(totals.sessions, "session"), count(totals.turns, "turn")))?;
        out.line(format!("Records  {records}"))?;
        out.line(format!(
            "Recall   {}",
            if across_projects { "across projects" } else { "within each project" }
        ))?;
        hub.iter().try_for_each(|hub| hub.print(app))?;
        if let Some(version) = &newer {
            out.line(format!("Update   {}", super::update::advice(app, version)))?;
        }
        if let Some(timer) = &timer {
            let last = status.timer_run.as_ref().map_or("it has not run yet".to_owned(), |run| {
                format!("last run {}", out.time(Some(run.at)))
            });
            out.line(format!("Timer    {}; {last}", crate::timer::describe(timer)))?;
            status
                .timer_run
                .iter()
                .flat_map(|run| &run.error)
                .try_for_each(|error| out.line(format!("         failed: {error}")))?;
        }
        status
            .recovery
            .iter()
            .try_for_each(|progress| out.line(format!("Recovery {}", describe_progress(progress))))?;
        harnesses.iter().try_for_each(|harness| print_harness(app, harness))?;
        documents.iter().try_for_each(|documents| documents.print(app))?;
        for hold in &holds {
            out.blank()?;
            out.line(Line::of(BOLD, "Held: ").plain(describe_range(&hold.range)))?;
            out.indented("  ", &format!("{}\n{}", hold.reason, hold_remedy(hold)))?;
        }
        examination.iter().try_for_each(|examination| out.blank().and_then(|()| examination.print(app)))
    })?;
    Ok(())
}

fn view<'a>(
    app: &App,
    history: &History,
    granted: &'a [HarnessStatus],
    home: Home<'a>,
) -> Result<HarnessView<'a>> {
    let status = granted.iter().find(|status| status.grant.harness == home.harness.id());
    let capture =
        status.map(|status| GrantView::new(history, &status.grant.terms).map(|grant| (status, grant)));
    Ok(HarnessView { wiring_fault: wiring_fault(app, &home)?, capture: capture.transpose()?, home })
}

fn wiring_fault(app: &App, home: &Home) -> Result<Option<String>> {
    if home.harness.config().is_none() {
        return Ok(Some("no; terret only reads it".to_owned()));
    }
    let mut recorded = sites::recorded(app)?;
    recorded.retain(|wired| wired.site.harness == home.harness.id() && !sites::is_gone(wired));
    let is_here = |wired: &&Wired| {
        wired.site.scope == Scope::User && wired.site.installation.home == home.installation.home
    };
    let in_project = |wired: &&Wired| wired.site.scope == Scope::Project(sites::project(app));
    let Some(Wired { site, .. }) = recorded.iter().find(is_here).or_else(|| recorded.iter().find(in_project))
    else {
        let site = Site::new(&app.base, home, Scope::User, "");
        return Ok(Some(format!("no; run {}", sites::command_for(app, "install", &site))));
    };
    let order = Order {
        wire: vec![sites::kept_read_only(app, site.clone().with_edits(&app.host, home.harness))],
        unwire: Vec::new(),
    };
    let install = sites::command_for(app, "install", site);
    Ok(match order.plan(&app.host) {
        Err(error) => Some(error.to_string()),
        Ok(plan) if !plan.changes.is_empty() => Some(format!("out of date; run {install}")),
        Ok(_) if !std::path::Path::new(&site.program).is_file() => {
            Some(format!("`{}` is gone; run {install}", site.program))
        }
        Ok(_) => None,
    })
}

fn harness_json(HarnessView { home, wiring_fault, capture }: &HarnessView) -> Value {
    let capture = capture.as_ref().map(|(status, grant)| {
        json!({
            "grant": grant,
            "account": status.grant.account.as_ref().map(|account| &account.label),
            "paused": status.is_paused,
            "model": status.model,
            "reasoning": status.reasoning,
            "callsToday": status.spent.iter().map(|spent| spent.calls_today).sum::<u32>(),
            "tokensToday": status.spent.iter().map(|spent| spent.tokens_today).sum::<u64>(),
            "spent": status.spent,
            "backfill": status.backfill,
            "earlierTurns": status.earlier_turns,
            "lastSuccess": status.last_success,
            "ranges": status.counts,
            "stall": status.stall,
        })
    });
    json!({
        "id": home.harness.id(),
        "detected": home.is_detected(),
        "wired": wiring_fault.is_none(),
        "capture": capture,
    })
}

fn print_harness(app: &App, HarnessView { home, wiring_fault, capture }: &HarnessView) -> io::Result<()> {
    let out = &app.out;
    let row = |label: &str, text: &str| out.line(format!("  {label:<9}{text}"));
    out.blank()?;
    out.line(Line::of(BOLD, home.harness.name()))?;
    row("Wired", wiring_fault.as_deref().unwrap_or("yes"))?;
    let Some((status, grant)) = capture else {
        return home.harness.preparer().map_or(Ok(()), |_| row("Capture", "not granted"));
    };
    let counts = status.counts;
    row(
        "Capture",
        &format!("{}, from {}", grant.projects_in_words(out), out.time(Some(status.grant.terms.since))),
    )?;
    row("Paid by", status.grant.account.as_ref().map_or("no account found yet", |account| &account.label))?;
    if status.is_paused {
        row("Paused", "until `terret capture resume`")?;
    }
    status.model.iter().try_for_each(|model| row("Model", model))?;
    status.reasoning.iter().try_for_each(|level| row("Effort", json!(level).as_str().unwrap_or_default()))?;
    row("Budget", &format!("{}, for all harnesses together", grant.budget_in_words()))?;
    for spent in &status.spent {
        let about = if spent.is_estimate { "about " } else { "" };
        let cost = |calls: u32, tokens: u64| {
            format!("{} with {about}{}", count(calls, "call"), count(tokens, "token"))
        };
        let (today, lately) = (
            cost(spent.calls_today, spent.tokens_today),
            cost(spent.calls_in_30_days, spent.tokens_in_30_days),
        );
        row("Spent", &format!("{today} today, {lately} in 30 days"))?;
        row(
            "",
            &format!("on {}, with {}", spent.account, spent.model.as_deref().unwrap_or("its usual model")),
        )?;
    }
    let backfill = status.backfill.filter(|progress| progress.remaining + progress.held > 0);
    backfill.iter().try_for_each(|progress| row("Backfill", &describe_progress(progress)))?;
    if status.earlier_turns > 0 {
        row("Left out", &count(status.earlier_turns, "earlier turn"))?;
    }
    row(
        "Ranges",
        &format!(
            "{} synced, {} in the outbox, {} pending, {} held",
            counts.synced, counts.queued, counts.pending, counts.held
        ),
    )?;
    status.last_success.map_or(Ok(()), |at| row("Last", &out.time(Some(at))))?;
    status.stall.as_ref().map_or(Ok(()), |stall| {
        row("Stalled", &format!("{}; {}", super::sync::describe_stall(app, stall), stall.remedy))
    })
}

//! `terret` alone: where things stand, and the one thing to do next.

use serde_json::{Value, json};

use crate::app::App;
use crate::error::Result;
use crate::output::{BOLD, DIM, Line, Out, count};
use crate::page::json_of;

pub(crate) fn run(app: &App) -> Result {
    // Looking around must not make a base.
    let (standing, (command, purpose)) = if app.base.exists() { in_use(app)? } else { before_setup(app) };
    let (next, out) = (format!("terret {command}{}", app.base_flag()), &app.out);
    out.report(&json!({ "base": app.base.name(), "isSetUp": app.base.exists(), "next": next }), || {
        standing.iter().try_for_each(|line| out.line(line))?;
        out.blank()?;
        out.line(Line::from("Next: ").styled(BOLD, &next).plain(format!("  {purpose}")))?;
        out.line(Line::of(DIM, "`terret --help` lists the commands."))
    })?;
    Ok(())
}

/// A command's words, and what it is for.
type Step = (&'static str, &'static str);

fn before_setup(app: &App) -> (Vec<String>, Step) {
    let homes = app.located_homes();
    let found: Vec<&str> =
        homes.iter().filter(|home| home.is_detected()).map(|home| home.harness.name()).collect();
    let standing = vec![
        "terret gives your coding agents one work memory. It is not set up yet.".to_owned(),
        format!("Agents here: {}.", listed(&found)),
    ];
    let purpose =
        if found.is_empty() { "offers a tour of sample sessions" } else { "asks before it changes anything" };
    (standing, ("onboard", purpose))
}

fn in_use(app: &App) -> Result<(Vec<String>, Step)> {
    let quiet = App {
        out: Out::collecting(&app.host),
        host: app.host.clone(),
        base: app.base.clone(),
        registry: app.registry.clone(),
        added: app.added.clone(),
    };
    let status = json_of(&quiet, &["status"])?;
    let number = |pointer: &str| status.pointer(pointer).and_then(Value::as_u64).unwrap_or_default();
    let names = |applies: &dyn Fn(&Value) -> bool| -> Vec<&str> {
        let harnesses =
            status["harnesses"].as_array().into_iter().flatten().filter(|harness| applies(harness));
        harnesses.filter_map(|harness| Some(app.harness_name(harness["id"].as_str()?))).collect()
    };
    let (wired, granted) =
        (names(&|harness| harness["wired"] == true), names(&|harness| harness["capture"].is_object()));
    let can_be_wired =
        |harness: &Value| harness["id"].as_str().and_then(|id| app.registry.find(id)?.config()).is_some();
    let any = |applies: &dyn Fn(&Value) -> bool| !names(applies).is_empty();

    let hub = &status["hub"];
    let steps: [(bool, Step); 8] = [
        (
            hub["failure"].is_string() || number("/hub/waiting") + number("/hub/refused") > 0,
            ("status", "says what waits for the hub"),
        ),
        (wired.is_empty() && any(&can_be_wired), ("install --all", "lets your agents recall")),
        (any(&|harness| harness["capture"]["paused"] == true), ("capture resume", "ends the pause")),
        (
            number("/capture/held") > 0 || any(&|harness| harness["capture"]["stall"].is_object()),
            ("status", "says what capture is waiting for"),
        ),
        (number("/capture/queued") > 0, ("capture pending", "shows what has not been sent")),
        (number("/capture/pending") > 0, ("sync", "turns what is due into records")),
        (number("/history/sessions") == 0, ("doctor", "says why no session was found")),
        (number("/records") > 0, ("memory review", "goes through the records that wait for your look")),
    ];
    let step = steps.into_iter().find_map(|(applies, step)| applies.then_some(step));
    let mut standing = vec![
        format!(
            "Base     {}: {}, {}",
            app.base.name(),
            count(number("/history/sessions"), "session"),
            count(number("/records"), "record")
        ),
        format!("Wired    {}", listed(&wired)),
        format!("Capture  {}", if granted.is_empty() { "not granted".to_owned() } else { listed(&granted) }),
    ];
    standing.extend(hub["url"].as_str().map(|url| format!("Hub      {url}")));
    Ok((standing, step.unwrap_or(("search WORDS", "looks through every agent's sessions"))))
}

fn listed(names: &[&str]) -> String {
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

use std::collections::BTreeMap;
use std::io;

use indicatif::HumanCount;
use jiff::ToSpan as _;
use serde_json::{Value, json};
use terret_history::Tally;

use crate::app::App;
use crate::commands::filters::Filters;
use crate::error::Result;
use crate::output::{BOLD, DIM, Line, NAME, Out, count};

/// How many rows of each table a person is shown.
const ROWS: usize = 10;
const DAYS: usize = 14;
const SPARK_DAYS: i64 = 60;
const BAR_WIDTH: u64 = 20;
const LABEL_CHARACTERS: usize = 28;

type Group = BTreeMap<Option<String>, Tally>;

pub(super) fn run(app: &App, filters: &Filters) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let chosen = filters.choose(app, &history)?;
    let stats = history.stats(&chosen.sessions(&history)?, |at| chosen.has_time(at))?;
    let projects = history.projects()?;
    let project =
        |id: &str| projects.iter().map(|listed| &listed.project).find(|project| project.reference.id == id);

    let listed = |field: &str, rows: Vec<(&Option<String>, &Tally)>| -> Vec<Value> {
        let row = |(key, tally): (&Option<String>, &Tally)| {
            let mut row = json!({ field: key, "sessions": tally.sessions, "turns": tally.turns, "tokens": tally.tokens });
            if let Some(project) = key.as_deref().filter(|_| field == "project").and_then(project) {
                row["label"] = project.reference.label.as_str().into();
            }
            row
        };
        rows.into_iter().map(row).collect()
    };
    let report = json!({
        "sessions": stats.total.sessions, "turns": stats.total.turns, "tokens": stats.total.tokens,
        "byDay": listed("day", stats.days.iter().collect()),
        "byHarness": listed("harness", busiest(&stats.harnesses)),
        "byModel": listed("model", busiest(&stats.models)),
        "byProject": listed("project", busiest(&stats.projects)),
    });
    out.report(&report, || {
        let (total, tokens) = (&stats.total, stats.total.tokens);
        out.line(Line::of(
            BOLD,
            format!("{}, {}", count(total.sessions, "session"), count(total.turns, "turn")),
        ))?;
        if total.turns == 0 {
            return Ok(());
        }
        let [input, cached, output] = [tokens.input, tokens.cached_input, tokens.output].map(HumanCount);
        out.line(format!("Tokens: {input} in ({cached} of them cached), {output} out"))?;
        sparkline(out, &stats.days)?;
        let plain = |key: &str| key.to_owned();
        // Two projects may share a name.
        let label = |id: &str| {
            let is_shared = |own: &&terret_history::Project| {
                projects.iter().filter(|other| other.project.reference.label == own.reference.label).count()
                    > 1
            };
            project(id).map_or(id.to_owned(), |own| {
                if is_shared(&own) { out.path(&own.folder) } else { own.reference.label.clone() }
            })
        };
        table(out, "Day", stats.days.iter().rev().collect(), DAYS, "undated", &plain)?;
        table(out, "Harness", busiest(&stats.harnesses), ROWS, "", &plain)?;
        table(out, "Model", busiest(&stats.models), ROWS, "not recorded", &plain)?;
        table(out, "Project", busiest(&stats.projects), ROWS, "no project", &label)
    })?;
    Ok(())
}

fn busiest(group: &Group) -> Vec<(&Option<String>, &Tally)> {
    let mut rows: Vec<_> = group.iter().collect();
    rows.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.turns));
    rows
}

/// Turns a day, up to the last day that had any.
fn sparkline(out: &Out, days: &Group) -> io::Result<()> {
    const LEVELS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let mut dates = days.keys().flatten().filter_map(|day| day.parse::<jiff::civil::Date>().ok());
    let Some((first, last)) = dates.next().zip(dates.next_back()) else { return Ok(()) };
    let first = first.max(last.saturating_sub((SPARK_DAYS - 1).days()));
    let span = first.series(1.day()).take_while(|day| *day <= last);
    let turns: Vec<u64> =
        span.map(|day| days.get(&Some(day.to_string())).map_or(0, |tally| tally.turns)).collect();
    let most = turns.iter().copied().max().unwrap_or(1).max(1);
    let line: String = turns.iter().map(|turns| LEVELS[(turns * 8).div_ceil(most) as usize]).collect();
    out.line(Line::of(DIM, format!("{first} ")).styled(NAME, line).styled(DIM, format!(" {last}")))
}

fn table(
    out: &Out,
    title: &str,
    rows: Vec<(&Option<String>, &Tally)>,
    limit: usize,
    unknown: &str,
    label: &dyn Fn(&str) -> String,
) -> io::Result<()> {
    out.blank()?;
    out.line(Line::of(
        BOLD,
        format!(
            "{title:<LABEL_CHARACTERS$} {:>8} {:>7} {:>10} {:>10}",
            "sessions", "turns", "tokens in", "tokens out"
        ),
    ))?;
    let most = rows.iter().take(limit).map(|(_, tally)| tally.turns).max().unwrap_or(1);
    for (key, tally) in rows.iter().take(limit) {
        let name = terret_text::shorten(
            &key.as_deref().map_or(unknown.to_owned(), label).replace('\n', " "),
            LABEL_CHARACTERS,
        );
        let [input, output] = [tally.tokens.input, tally.tokens.output].map(compact);
        let row = format!(
            "{name:<LABEL_CHARACTERS$} {:>8} {:>7} {input:>10} {output:>10} ",
            tally.sessions, tally.turns
        );
        out.line(
            Line::from(row).styled(NAME, "█".repeat((tally.turns * BAR_WIDTH).div_ceil(most) as usize)),
        )?;
    }
    if rows.len() > limit {
        out.line(Line::of(DIM, format!("{} more; --json lists all.", rows.len() - limit)))
    } else {
        Ok(())
    }
}

fn compact(number: u64) -> String {
    let unit = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(size, _)| number as f64 >= f64::max(*size, 1e4));
    unit.map_or(number.to_string(), |(size, name)| format!("{:.1}{name}", number as f64 / size))
}

//! One line in the user's crontab.

use std::path::PathBuf;

use async_trait::async_trait;
use terret_core::{Host, Invocation};

use crate::control::Control;
use crate::entry::Entry;
use crate::error::Result;
use crate::scheduler::{Backend, State};

const HOUR: u32 = 60;
const DAY: u32 = 24 * HOUR;

/// The intervals that cron's fields can keep evenly.
const INTERVALS: [u32; 20] = [
    1,
    2,
    3,
    4,
    5,
    6,
    10,
    12,
    15,
    20,
    30,
    HOUR,
    2 * HOUR,
    3 * HOUR,
    4 * HOUR,
    6 * HOUR,
    8 * HOUR,
    12 * HOUR,
    DAY,
    7 * DAY,
];

/// Some crons cut a command at 1,000 bytes, and say nothing.
const LINE_LIMIT: usize = 990;

/// How the crons say that a user has no table.
const NO_TABLE: [&str; 2] = ["no crontab", "No such file"];

pub(crate) struct Cron;

#[async_trait]
impl Backend for Cron {
    fn program(&self) -> &'static str {
        "crontab"
    }

    async fn probe(&self, control: &Control<'_>) -> Option<PathBuf> {
        read(control).await.ok().map(|_| control.host.home().to_owned())
    }

    fn rounded(&self, minutes: u32) -> u32 {
        INTERVALS.into_iter().min_by_key(|interval| interval.abs_diff(minutes)).unwrap_or(HOUR)
    }

    fn objection(&self, _: &Host, entry: &Entry) -> Option<&'static str> {
        (line(entry).len() > LINE_LIMIT)
            .then_some("with terret's own path and PATH, its line would pass 990 bytes")
    }

    /// At the top, the user's `SHELL=` does not apply to the line, and their last line may stay unfinished.
    async fn install(&self, control: &Control<'_>, entry: &Entry) -> Result<()> {
        let others = without(&read(control).await?, entry);
        write(control, [line(entry).into_bytes(), others].concat()).await
    }

    async fn remove(&self, control: &Control<'_>, entry: &Entry) -> Result<()> {
        let table = if control.program.exists() { read(control).await? } else { Vec::new() };
        match without(&table, entry) {
            others if others == table => Ok(()),
            others if others.is_empty() => control.require(&["-r"]).await,
            others => write(control, others).await,
        }
    }

    async fn state(&self, control: &Control<'_>, entry: &Entry) -> Result<State> {
        let table = read(control).await?;
        Ok(match lines(&table).find(|found| is_ours(found, entry)) {
            None => State::Gone,
            Some(found) if found.trim_ascii_start().starts_with(b"#") => State::Off,
            Some(found) if found == line(entry).as_bytes() => State::Running,
            Some(_) => State::Changed,
        })
    }
}

/// The table goes through a file, since the runner would replace bytes that are not UTF-8. One that cannot be
/// read must never pass for an empty one.
async fn read(control: &Control<'_>) -> Result<Vec<u8>> {
    let file = control.job.write("table", "")?;
    let list =
        Invocation::new("/bin/sh").args(["-c", r#"exec "$0" -l > "$1""#]).args([&control.program, &file]);
    let output = control.job.run(list.variable("LC_ALL", "C")).await?;
    let table = fs_err::read(file)?;
    let has_none = table.is_empty() && NO_TABLE.iter().any(|words| output.stderr.contains(words));
    if control.program.exists() && (output.success || has_none) {
        Ok(table)
    } else {
        Err(control.refusal(&["-l"]))
    }
}

async fn write(control: &Control<'_>, table: Vec<u8>) -> Result<()> {
    let output = control.job.run(Invocation::new(&control.program).args(["-"]).stdin(table)).await?;
    if output.success { Ok(()) } else { Err(control.refusal(&["-"])) }
}

fn lines(table: &[u8]) -> impl Iterator<Item = &[u8]> {
    table.split_inclusive(|&byte| byte == b'\n')
}

fn is_ours(line: &[u8], entry: &Entry) -> bool {
    line.trim_ascii_end().ends_with(format!(" # {}", entry.name).as_bytes())
}

fn without(table: &[u8], entry: &Entry) -> Vec<u8> {
    lines(table).filter(|line| !is_ours(line, entry)).flatten().copied().collect()
}

fn line(entry: &Entry) -> String {
    let variables = entry.variables.iter().map(|(name, value)| format!("{name}={}", quoted(value)));
    let command = Vec::from_iter(variables.chain(entry.command().map(quoted))).join(" ");
    // cron would mail whatever is printed.
    format!("{} {command} >/dev/null 2>&1 # {}\n", times(entry.minutes()), entry.name)
}

/// cron does not make up for a run that it missed, so the rare ones fall into working hours.
fn times(minutes: u32) -> String {
    match minutes {
        1 => "* * * * *".into(),
        ..HOUR => format!("*/{minutes} * * * *"),
        HOUR => "17 * * * *".into(),
        _ if minutes < DAY => format!("17 */{} * * *", minutes / HOUR),
        DAY => "17 11 * * *".into(),
        _ => "17 11 * * 3".into(),
    }
}

/// One word for `sh`. cron ends the command at a bare `%`, and only some crons take the backslash off `\%`
/// or halve `\\`, so `\%` stands outside the quotes and no two backslashes meet.
fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/:._-".contains(c)) {
        return word.to_owned();
    }
    let spelled = |c| match c {
        '\'' | '%' => format!(r"'\{c}'"),
        '\\' => r"\''".to_owned(),
        _ => c.to_string(),
    };
    format!("'{}'", String::from_iter(word.chars().map(spelled)))
}

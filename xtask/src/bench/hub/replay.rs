//! Has pgbench run the statements that PostgreSQL logged for the hub, so that the two cannot drift apart.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use regex::{Captures, Regex};
use terret_fixtures::Postgres;

/// What the hub sets for its own connections.
const SESSION: &str = "-c enable_seqscan=off -c jit=off -c plan_cache_mode=force_generic_plan";

struct Statement {
    text: String,
    /// As SQL literals.
    parameters: Vec<String>,
}

/// The statements of each of one user's requests.
pub(super) struct Recording(Vec<Vec<Statement>>);

impl Recording {
    /// `sending` must make that many requests, one after another, that each end in a commit.
    pub(super) fn of(database: &Postgres, requests: usize, sending: impl FnOnce()) -> Result<Self> {
        let log_statements = |which: &str| {
            database.sql(&format!("ALTER SYSTEM SET log_statement = '{which}'"));
            database.sql("SELECT pg_reload_conf()");
            std::thread::sleep(Duration::from_millis(200));
        };
        log_statements("all");
        let start = database.log().len();
        sending();
        let log = database.log().split_off(start).replace("\n\t", " ");
        log_statements("none");

        let entry = Regex::new(r"(?:LOG:  (?:statement|execute \w+): (.*)|DETAIL:  [Pp]arameters: (.*))")?;
        let parameter = Regex::new(r"\$\d+ = (NULL|'(?:[^']|'')*')")?;
        let mut all: Vec<Vec<Statement>> = vec![Vec::new()];
        for found in entry.captures_iter(&log) {
            let request = all.last_mut().expect("there is one from the start");
            match (found.get(1), request.last_mut()) {
                (Some(text), _) if ["SET ", "DISCARD "].iter().any(|own| text.as_str().starts_with(own)) => {}
                (Some(text), _) => {
                    request.push(Statement { text: text.as_str().into(), parameters: Vec::new() });
                    all.extend((text.as_str() == "COMMIT").then(Vec::new));
                }
                (None, Some(last)) => {
                    last.parameters.extend(parameter.captures_iter(&found[2]).map(|own| own[1].into()))
                }
                (None, None) => {}
            }
        }
        all.pop();
        let is_regular = all.len() == requests && all.iter().all(|own| own.len() == all[0].len());
        ensure!(is_regular, "the log does not show {requests} requests of one shape");
        Ok(Self(all))
    }

    pub(super) fn statements(&self) -> usize {
        self.0[0].len()
    }

    /// One request as a script. An id or number that another request has otherwise is made new on each run.
    fn script(&self, request: usize, first_number: u64) -> Result<String> {
        let (place, mut script) = (Regex::new(r"\$(\d+)")?, String::from("\\set run :run + 1\n"));
        let others = &self.0[(request + 1) % self.0.len()];
        for (position, (own, other)) in self.0[request].iter().zip(others).enumerate() {
            let filled = place.replace_all(&own.text, |found: &Captures| {
                let at = found[1].parse::<usize>().expect("digits") - 1;
                let (literal, is_fixed) = (&own.parameters[at], own.parameters[at] == other.parameters[at]);
                let content = literal.trim_matches('\'');
                match content {
                    "NULL" => literal.clone(),
                    // The minute of the rate limit may turn during a recording.
                    _ if is_fixed || own.text.contains("key_use") => escaped(literal),
                    _ if content.len() < 16 && content.parse::<u64>().is_ok() => {
                        format!("({} + CAST(:run AS BIGINT) * 100)", first_number + position as u64)
                    }
                    _ if content.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                        format!("({literal} || :run)")
                    }
                    _ => escaped(literal),
                }
            });
            script += &format!("{filled};\n");
        }
        Ok(script)
    }
}

/// pgbench takes a colon for a variable, even inside quotes.
fn escaped(literal: &str) -> String {
    format!("E{}", literal.replace('\\', r"\\").replace(':', r"\072"))
}

/// Requests a second, with one pgbench for each recording, all at once.
pub(super) fn rate(database: &Postgres, recordings: &[Recording], round: usize, seconds: u64) -> Result<f64> {
    let (folder, mut running) = (tempfile::tempdir()?, Vec::new());
    for (client, recording) in recordings.iter().enumerate() {
        let mut pgbench = database.command("pgbench");
        pgbench.args(["--no-vacuum", "--protocol=prepared", "--define=run=0", &format!("--time={seconds}")]);
        // Far above the numbers that the hub gives out, and apart for each client.
        let first_number = (1 + round * recordings.len() + client) as u64 * 1_000_000_000_000;
        for request in 0..recording.0.len() {
            let file = folder.path().join(format!("{client}-{request}.sql"));
            fs_err::write(&file, recording.script(request, first_number)?)?;
            pgbench.arg("--file").arg(file);
        }
        running.push(pgbench);
    }
    let start = |mut pgbench: std::process::Command| {
        pgbench.env("PGOPTIONS", SESSION).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    };
    let running = running.into_iter().map(start).collect::<Result<Vec<_>, _>>()?;
    let (pattern, mut rate) = (Regex::new(r"(?m)^tps = ([\d.]+)")?, 0.0);
    for pgbench in running {
        let output = pgbench.wait_with_output()?;
        ensure!(output.status.success(), "pgbench: {}", String::from_utf8_lossy(&output.stderr));
        let said = String::from_utf8_lossy(&output.stdout);
        rate += pattern.captures(&said).context("pgbench gave no rate")?[1].parse::<f64>()?;
    }
    Ok(rate)
}

//! A served hub on PostgreSQL: how fast it takes payloads, and how recall's time grows with its users.

mod intake;
mod recall;
mod replay;

use anyhow::{Result, ensure};
use terret_fixtures::{Postgres, ServedHub};

use super::tools::Terret;

const STATEMENT_WORDS: usize = 30;

#[derive(clap::Args)]
pub(crate) struct HubOptions {
    /// How many users the large hub has, with 1,000 records each
    #[arg(long, value_name = "COUNT", default_value_t = 1_000)]
    hub_users: usize,
    /// How long each round of intake lasts
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    intake_seconds: u64,
}

pub(super) fn run(terret: &Terret, options: &HubOptions) -> Result<()> {
    ensure!(Postgres::programs().is_some(), "this part needs PostgreSQL, which `cargo xtask live` installs");
    intake::run(&Site::start(terret), options.intake_seconds)?;
    recall::run(terret, options.hub_users)
}

/// One replica, and a database of its own with PostgreSQL's default settings.
struct Site {
    hub: ServedHub,
    database: Postgres,
}

impl Site {
    fn start(terret: &Terret) -> Self {
        let database = Postgres::start();
        let hub = ServedHub::start(&terret.0, Some(&database.url()), &["--rate-limit", "1000000"]);
        Self { hub, database }
    }

    /// The size of all tables and indexes.
    fn bytes(&self) -> Result<f64> {
        Ok(self.database.sql("SELECT pg_database_size(current_database())").parse()?)
    }

    /// The replica's peak resident memory, where Linux tells it.
    fn peak_megabytes(&self) -> Option<f64> {
        let status = fs_err::read_to_string(format!("/proc/{}/status", self.hub.pid())).ok()?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
        Some(peak.trim().strip_suffix(" kB")?.parse::<f64>().ok()? * 1024.0 / 1e6)
    }
}

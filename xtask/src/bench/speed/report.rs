//! Sets the timings against their targets.

use anyhow::Result;

use super::hooks::Hooked;
use super::measure::{Appended, Measured, QUERIES, Query, Runs, Tally};
use crate::bench::history::Manifest;
use crate::bench::table::{Table, verdict};

const INDEX_SPEEDUP: f64 = 20.0;
const MEMORY_BYTES: f64 = 100e6;
const STORE_SHARE: f64 = 0.08;
/// Shares of ripgrep's time.
const RARE_SHARE: f64 = 0.1;
const COMMON_SHARE: f64 = 0.25;
const APPEND_SHARE: f64 = 0.2;
const PROMPT_HOOK_SHARE: f64 = 0.04;
const START_HOOK_SHARE: f64 = 0.125;
/// Growth on a history of ten times the size.
const INDEX_GROWTH: f64 = 12.0;
const MEMORY_GROWTH: f64 = 1.5;
const SEARCH_GROWTH: f64 = 4.0;

const NOT_MEASURED: &str = "not measured";

type Unit = fn(f64) -> String;

fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

pub(super) fn size(bytes: f64) -> String {
    if bytes < 1e9 { format!("{:.1} MB", bytes / 1e6) } else { format!("{:.1} GB", bytes / 1e9) }
}

/// terret's figures, each with its yardstick and target.
pub(super) struct Targets(pub(super) Table);

impl Targets {
    pub(super) fn new() -> Self {
        Self(Table::new(["measure", "terret", "yardstick", "target, at most", "met"]))
    }

    fn at_most(&mut self, measure: &str, unit: Unit, value: f64, yardstick: &str, rule: &str, limit: f64) {
        let target = if rule.is_empty() { unit(limit) } else { format!("{rule}: {}", unit(limit)) };
        self.0.row([measure, &unit(value), yardstick, &target, verdict(value <= limit)]);
    }

    fn against_ripgrep(&mut self, measure: &str, runs: &Runs, scans: &Runs, share: f64) {
        let (scan, rule) = (scans.wall_seconds(), format!("1/{}", 1.0 / share));
        self.at_most(
            measure,
            time,
            runs.wall_seconds(),
            &format!("`rg -lF` {}", time(scan)),
            &rule,
            scan * share,
        );
    }

    fn all_right(&mut self, measure: &str, Tally { right, asked }: Tally) {
        self.0.row([measure, &format!("{right} of {asked}"), "", "no miss", verdict(right == asked)]);
    }

    pub(super) fn index(&mut self, index: &Runs, agentsview: Option<&Runs>) {
        let peer = |unit: Unit, figure: fn(&Runs) -> f64| {
            agentsview.map_or(String::new(), |runs| format!("agentsview {}", unit(figure(runs))))
        };
        let (measure, wall, rule) =
            ("cold index, wall time", index.wall_seconds(), format!("1/{INDEX_SPEEDUP}"));
        match agentsview.map(|runs| runs.wall_seconds() / INDEX_SPEEDUP) {
            Some(limit) => self.at_most(measure, time, wall, &peer(time, Runs::wall_seconds), &rule, limit),
            None => self.0.row([measure, &time(wall), "needs `--agentsview`", &rule, NOT_MEASURED]),
        }
        self.0.row([
            "cold index, CPU time",
            &time(index.cpu_seconds()),
            &peer(time, Runs::cpu_seconds),
            "",
            "",
        ]);
        let yardstick = peer(size, Runs::peak_bytes);
        self.at_most("peak memory, cold index", size, index.peak_bytes(), &yardstick, "", MEMORY_BYTES);
    }

    /// The peak memory of indexing an extreme session. `line` is the length of its long line, if it has one.
    pub(super) fn extreme(&mut self, session: &str, line: Option<u64>, index: &Result<Runs>) {
        let measure = format!("peak memory, {session}");
        let rule = line.map_or(String::new(), |_| format!("{} and the line", size(MEMORY_BYTES)));
        let limit = MEMORY_BYTES + line.unwrap_or(0) as f64;
        match index {
            Ok(index) => {
                let measure = format!("{measure} (indexed in {})", time(index.wall_seconds()));
                self.at_most(&measure, size, index.peak_bytes(), "", &rule, limit);
            }
            Err(_) => self.0.row([&measure, "failed", "", &size(limit), verdict(false)]),
        }
    }

    pub(super) fn store_and_searches(&mut self, measured: &Measured, history: &Manifest) {
        let peak = measured.searches.iter().map(Runs::peak_bytes).fold(0.0, f64::max);
        self.at_most("peak memory, search", size, peak, "", "", MEMORY_BYTES);
        let bytes = history.bytes as f64;
        let (yardstick, rule) = (format!("history {}", size(bytes)), format!("{}%", STORE_SHARE * 100.0));
        self.at_most("size of the base", size, measured.store_bytes, &yardstick, &rule, bytes * STORE_SHARE);
        for ((name, query), runs) in QUERIES.iter().zip(&measured.searches) {
            let share = if matches!(query, Query::Words(_)) { COMMON_SHARE } else { RARE_SHARE };
            self.against_ripgrep(&format!("search, {name}"), runs, &measured.scans, share);
        }
        self.all_right("rare phrases with the right session and turn first", measured.needles);
    }

    pub(super) fn append(&mut self, appended: &Appended, history: &Manifest) {
        let measure =
            format!("one turn appended to the largest session ({})", size(history.largest_bytes as f64));
        self.against_ripgrep(&measure, &appended.index, &appended.scans, APPEND_SHARE);
        self.all_right("appended turns found", appended.needles);
    }

    pub(super) fn hooks(&mut self, hooked: &Hooked) {
        self.against_ripgrep("prompt hook", &hooked.prompts, &hooked.scans, PROMPT_HOOK_SHARE);
        self.against_ripgrep("start hook", &hooked.starts, &hooked.scans, START_HOOK_SHARE);
    }

    /// `large` holds the figures on a history of `large_bytes`, which is ten times the size.
    pub(super) fn growth(&mut self, small: &Measured, large: Option<&Measured>, large_bytes: u64) {
        let at = format!("at {}", size(large_bytes as f64));
        let Some(large) = large else {
            let rule = format!("index {INDEX_GROWTH}×, memory {MEMORY_GROWTH}×, search {SEARCH_GROWTH}×");
            return self.0.row([&at, "", "needs `--large`", &rule, NOT_MEASURED]);
        };
        let mut row = |measure: &str, unit: Unit, small: f64, large: f64, growth: f64| {
            let yardstick = format!("{:.1}× {}", large / small, unit(small));
            self.at_most(
                &format!("{at}: {measure}"),
                unit,
                large,
                &yardstick,
                &format!("{growth}×"),
                small * growth,
            );
        };
        row("cold index", time, small.index.wall_seconds(), large.index.wall_seconds(), INDEX_GROWTH);
        row("peak memory", size, small.index.peak_bytes(), large.index.peak_bytes(), MEMORY_GROWTH);
        for (((name, _), small), large) in QUERIES.iter().zip(&small.searches).zip(&large.searches) {
            row(&format!("search, {name}"), time, small.wall_seconds(), large.wall_seconds(), SEARCH_GROWTH);
        }
        self.all_right(&format!("{at}: rare phrases first"), large.needles);
    }
}

/// The tools side by side.
pub(super) fn comparison(tools: &[(&str, &Measured)]) -> Table {
    let mut table = Table::new(["measure"].into_iter().chain(tools.iter().map(|(name, _)| *name)));
    let mut row = |measure: &str, cell: &dyn Fn(&Measured) -> String| {
        table.row([measure.to_owned()].into_iter().chain(tools.iter().map(|(_, measured)| cell(measured))));
    };
    row("cold index, wall time", &|tool| time(tool.index.wall_seconds()));
    row("cold index, CPU time", &|tool| time(tool.index.cpu_seconds()));
    row("cold index, peak memory", &|tool| size(tool.index.peak_bytes()));
    row("size on disk", &|tool| size(tool.store_bytes));
    for (number, (name, _)) in QUERIES.iter().enumerate() {
        row(&format!("search, {name}"), &|tool| time(tool.searches[number].wall_seconds()));
    }
    row("`rg -lF`, between those searches", &|tool| time(tool.scans.wall_seconds()));
    row("rare phrases first", &|tool| format!("{} of {}", tool.needles.right, tool.needles.asked));
    row("other searches that found nothing", &|tool| tool.empty_answers.to_string());
    table
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::process::Usage;

    fn runs(wall_seconds: f64, peak_bytes: f64) -> Runs {
        Runs(vec![Usage { wall_seconds, cpu_seconds: wall_seconds, peak_bytes }])
    }

    #[test]
    fn a_target_is_met_missed_or_not_measured() {
        let mut targets = Targets::new();
        targets.index(&runs(2.0, 120e6), Some(&runs(50.0, 300e6)));
        targets.index(&runs(2.0, 50e6), None);
        targets.against_ripgrep("search", &runs(0.02, 0.0), &runs(0.13, 0.0), RARE_SHARE);
        targets.extreme("a line", Some(60_000_000), &Ok(runs(1.0, 150e6)));
        let table = targets.0.to_string();
        for row in [
            "| cold index, wall time | 2.00 s | agentsview 50.00 s | 1/20: 2.50 s | yes |",
            "| peak memory, cold index | 120.0 MB | agentsview 300.0 MB | 100.0 MB | **no** |",
            "| cold index, wall time | 2.00 s | needs `--agentsview` | 1/20 | not measured |",
            "| search | 20.0 ms | `rg -lF` 130.0 ms | 1/10: 13.0 ms | **no** |",
            "| 150.0 MB |  | 100.0 MB and the line: 160.0 MB | yes |",
        ] {
            assert!(table.contains(row), "{row}\n{table}");
        }
    }
}

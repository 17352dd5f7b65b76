//! Takes the timings.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use crate::bench::history::{History, Needle};
use crate::bench::process::{Sandbox, Usage, stdout_of};
use crate::bench::tools::{Hit, Tool};
use crate::bench::{files_under, median};

const LIMIT: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Query {
    Needle,
    QuotedNeedle,
    Words(&'static str),
}

/// What is searched for, with its name in the tables.
pub(super) const QUERIES: [(&str, Query); 5] = [
    ("rare phrase", Query::Needle),
    ("rare phrase in quotes", Query::QuotedNeedle),
    ("one common word", Query::Words("test")),
    ("six common words", Query::Words("test file error fix change add")),
    ("11-word question", Query::Words("why did the flaky migration test timeout after the schema change")),
];

/// Several runs of one command.
#[derive(Default)]
pub(super) struct Runs(pub(super) Vec<Usage>);

impl Runs {
    pub(super) fn wall_seconds(&self) -> f64 {
        median(self.0.iter().map(|usage| usage.wall_seconds))
    }

    pub(super) fn cpu_seconds(&self) -> f64 {
        median(self.0.iter().map(|usage| usage.cpu_seconds))
    }

    /// The highest of any run.
    pub(super) fn peak_bytes(&self) -> f64 {
        self.0.iter().map(|usage| usage.peak_bytes).fold(0.0, f64::max)
    }
}

/// One tool on one history.
pub(super) struct Measured {
    pub(super) index: Runs,
    pub(super) store_bytes: f64,
    /// In the order of [`QUERIES`].
    pub(super) searches: [Runs; QUERIES.len()],
    /// ripgrep, between those searches.
    pub(super) scans: Runs,
    pub(super) needles: Tally,
    /// To common words and questions.
    pub(super) empty_answers: usize,
}

/// How many answers were right.
#[derive(Default, Clone, Copy)]
pub(super) struct Tally {
    pub(super) right: usize,
    pub(super) asked: usize,
}

pub(super) struct Appended {
    pub(super) index: Runs,
    pub(super) scans: Runs,
    pub(super) needles: Tally,
}

pub(super) struct Rig<'a> {
    tool: &'a dyn Tool,
    pub(super) history: &'a History,
    work: &'a Path,
    ripgrep: PathBuf,
    pub(super) sandbox: Sandbox,
}

impl<'a> Rig<'a> {
    pub(super) fn new(tool: &'a dyn Tool, history: &'a History, work: &'a Path) -> Result<Self> {
        let ripgrep = which::which("rg").context("the yardstick is ripgrep: put `rg` on PATH")?;
        Ok(Self { tool, history, work, ripgrep, sandbox: Sandbox::new(work, &history.home)? })
    }

    /// Indexes from nothing this many times, and keeps the last index.
    pub(super) fn cold_index(&mut self, runs: usize) -> Result<Runs> {
        eprintln!("Indexing {} with {}", self.history.home.display(), self.tool.name());
        let mut index = Runs::default();
        for _ in 0..runs {
            self.sandbox = Sandbox::new(self.work, &self.history.home)?;
            self.settle()?;
            index.0.push(self.index(0)?);
        }
        Ok(index)
    }

    /// Indexes, and then goes round ripgrep and the queries, with the next needle each time.
    pub(super) fn index_and_search(&mut self, runs: usize, rounds: usize) -> Result<Measured> {
        let index = self.cold_index(runs)?;
        let stored = files_under(&self.tool.store(&self.sandbox))?;
        let store_bytes = stored.iter().map(|(_, metadata)| metadata.len() as f64).sum();

        eprintln!("Searching with {}", self.tool.name());
        let _daemon = self.tool.start_daemon(&self.sandbox)?;
        self.search("warm the cache")?;
        let (searches, scans, needles) = Default::default();
        let mut measured = Measured { index, store_bytes, searches, scans, needles, empty_answers: 0 };
        for needle in self.history.manifest.needles.iter().cycle().take(rounds) {
            measured.scans.0.push(self.scan(needle)?);
            for ((_, query), runs) in QUERIES.iter().zip(&mut measured.searches) {
                let text = match query {
                    Query::Needle => needle.phrase.clone(),
                    Query::QuotedNeedle => format!("\"{}\"", needle.phrase),
                    Query::Words(words) => (*words).to_owned(),
                };
                let (hits, usage) = self.search(&text)?;
                runs.0.push(usage);
                match query {
                    Query::Words(_) => measured.empty_answers += usize::from(hits.is_empty()),
                    Query::Needle | Query::QuotedNeedle => measured.needles.count(&hits, needle),
                }
            }
        }
        Ok(measured)
    }

    /// Appends turns to the largest session, and times the index run after each. Leaves the index stale.
    pub(super) fn append_turns(&self) -> Result<Appended> {
        let mut appender = self.history.appender()?;
        let (mut index, mut scans, mut needles) = (Runs::default(), Runs::default(), Tally::default());
        while let Some(needle) = appender.append_turn()? {
            scans.0.push(self.scan(needle)?);
            index.0.push(self.index(index.0.len() as u64 + 1)?);
            needles.count(&self.search(&needle.phrase)?.0, needle);
        }
        Ok(Appended { index, scans, needles })
    }

    fn index(&self, appended_turns: u64) -> Result<Usage> {
        let (stdout, usage) = self.sandbox.measure(&self.tool.index(&self.sandbox))?;
        let manifest = &self.history.manifest;
        self.tool.check_index(&stdout, manifest.sessions, manifest.turns + appended_turns)?;
        Ok(usage)
    }

    fn search(&self, query: &str) -> Result<(Vec<Hit>, Usage)> {
        let (stdout, usage) = self.sandbox.measure(&self.tool.search(&self.sandbox, query, LIMIT))?;
        Ok((self.tool.hits(&stdout)?, usage))
    }

    /// The yardstick is always a needle: for a common word, `rg -l` leaves each file at its first lines.
    pub(super) fn scan(&self, needle: &Needle) -> Result<Usage> {
        let stores = [".claude", ".codex"].into_iter().filter(|store| self.history.home.join(store).exists());
        let mut ripgrep = self.sandbox.command(&self.ripgrep);
        let (stdout, usage) =
            self.sandbox.measure(ripgrep.args(["--no-ignore", "-lF", &needle.phrase]).args(stores))?;
        let found = String::from_utf8_lossy(&stdout);
        ensure!(Path::new(found.trim_end()) == needle.file, "ripgrep found `{}` in: {found}", needle.phrase);
        Ok(usage)
    }

    /// Lets earlier writes reach the disk, and brings the history into the page cache.
    fn settle(&self) -> Result<()> {
        stdout_of(&mut self.sandbox.command(which::which("sync")?))?;
        for (path, _) in files_under(&self.history.home)? {
            std::io::copy(&mut fs_err::File::open(path)?, &mut std::io::sink())?;
        }
        Ok(())
    }
}

impl Tally {
    fn count(&mut self, hits: &[Hit], needle: &Needle) {
        let is_right =
            |hit: &Hit| hit.native_id == needle.native_id && hit.turn.is_none_or(|turn| turn == needle.turn);
        self.right += usize::from(hits.first().is_some_and(is_right));
        self.asked += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_ignores_an_outlier() {
        assert_eq!(median([9.0, 1.0, 2.0].into_iter()), 2.0);
        assert_eq!(median([9.0, 1.0, 2.0, 3.0].into_iter()), 2.5);
    }

    #[test]
    fn a_needle_counts_only_in_first_place_with_its_turn() {
        let needle = Needle { phrase: String::new(), native_id: "a".into(), file: PathBuf::new(), turn: 2 };
        let hit = |id: &str, turn| Hit { native_id: id.into(), turn: Some(turn) };
        let mut tally = Tally::default();
        for hits in [vec![hit("a", 2)], vec![hit("a", 3)], vec![hit("b", 2), hit("a", 2)], vec![]] {
            tally.count(&hits, &needle);
        }
        assert_eq!((tally.right, tally.asked), (1, 4));
    }
}

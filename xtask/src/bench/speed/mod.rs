//! Time, memory and size, against ripgrep and the peers.

mod hooks;
mod measure;
mod report;

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, ensure};

use self::measure::{Measured, Rig};
use self::report::{Targets, size};
use super::history::{History, Recipe, Shape};
use super::tools::{Terret, Tool};
use super::transcript::Format;

/// Rounds of searches. A peer's can take seconds each.
const ROUNDS: usize = 50;
const PEER_ROUNDS: usize = 10;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Speed")]
pub(super) struct Options {
    /// The size of the history. The giant session is 70% of it and the long line 6%
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    megabytes: u64,
    /// Decides every byte of the histories
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many times terret indexes the history from nothing
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,
    /// Also measure a history of ten times the size
    #[arg(long)]
    large: bool,
    /// Leave out the giant session and the long line
    #[arg(long)]
    no_extremes: bool,
}

impl Options {
    fn history(&self, shape: Shape, percent: u64, work: &Path) -> Result<History> {
        History::get(Recipe { shape, bytes: self.megabytes * 10_000 * percent, seed: self.seed }, work)
    }
}

/// Prints the tables.
pub(super) fn run(terret: &Terret, peers: &[&dyn Tool], options: &Options, work: &Path) -> Result<()> {
    let history = options.history(Shape::Mixed, 100, work)?;
    let manifest = &history.manifest;
    let mut rig = Rig::new(terret, &history, work)?;
    let ours = index_and_search(&mut rig, options)?;
    let appended = rig.append_turns()?;
    let hooked = hooks::measure(terret, &rig)?;
    drop(rig);
    let mut theirs = Vec::new();
    for peer in peers {
        theirs.push((peer.name(), Rig::new(*peer, &history, work)?.index_and_search(1, PEER_ROUNDS)?));
    }

    let mut targets = Targets::new();
    let agentsview = theirs.iter().find(|(name, _)| *name == "agentsview");
    targets.index(&ours.index, agentsview.map(|(_, measured)| &measured.index));
    if !options.no_extremes {
        extremes(&mut targets, terret, options, work)?;
    }
    targets.store_and_searches(&ours, manifest);
    targets.append(&appended, manifest);
    targets.hooks(&hooked);
    let large = options.large.then(|| {
        let history = options.history(Shape::Mixed, 1_000, work)?;
        index_and_search(&mut Rig::new(terret, &history, work)?, options)
    });
    targets.growth(&ours, large.transpose()?.as_ref(), options.megabytes * 10_000_000);

    println!(
        "### Speed\n\n{} from seed {}: {} sessions, {} turns, {} tool calls, and {} of requests and reports.\n\n{}",
        size(manifest.bytes as f64),
        options.seed,
        manifest.sessions,
        manifest.turns,
        manifest.tool_calls,
        size(manifest.text_bytes as f64),
        targets.0,
    );
    if !theirs.is_empty() {
        let mut tools = vec![(terret.name(), &ours)];
        tools.extend(theirs.iter().map(|(name, measured)| (*name, measured)));
        println!("{}", report::comparison(&tools));
    }
    Ok(())
}

fn index_and_search(terret: &mut Rig, options: &Options) -> Result<Measured> {
    let measured = terret.index_and_search(options.runs.get(), ROUNDS)?;
    ensure!(measured.empty_answers == 0, "terret found nothing for words that the history is full of");
    Ok(measured)
}

fn extremes(targets: &mut Targets, terret: &dyn Tool, options: &Options, work: &Path) -> Result<()> {
    for (harness, format) in [("Claude Code", Format::ClaudeCode), ("Codex", Format::Codex)] {
        for (name, shape, percent) in [
            ("session", Shape::OneSession(format), 70),
            ("line of tool output", Shape::LongOutput(format), 6),
            ("prompt", Shape::LongPrompt(format), 6),
        ] {
            let history = options.history(shape, percent, work)?;
            let line = (!matches!(shape, Shape::OneSession(_))).then_some(history.manifest.longest_line);
            let session =
                format!("{} {name} in {harness}", size(line.unwrap_or(history.manifest.bytes) as f64));
            let index = Rig::new(terret, &history, work)?.cold_index(1);
            if let Err(error) = &index {
                eprintln!("Failed on the {session}: {error:#}");
            }
            targets.extreme(&session, line, &index);
        }
    }
    Ok(())
}

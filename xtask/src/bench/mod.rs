//! The benchmark. docs/benchmarks.md has the method.
#![expect(clippy::print_stdout, reason = "the tables are its output")]

mod history;
mod hub;
mod machine;
mod process;
mod quality;
mod records;
mod speed;
mod table;
mod tools;
mod transcript;

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub(crate) use self::process::Launch;
use self::tools::{Agentsview, DejaVu, Terret, Tool};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The program to measure [default: a release build of this workspace]
    #[arg(long, value_name = "PATH")]
    terret: Option<PathBuf>,
    /// Run one part
    #[arg(long, value_name = "PART")]
    only: Option<Part>,
    /// Keep the generated histories here [default: target/bench]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Also measure quality on these LoCoMo conversations
    #[arg(long, value_name = "FILE")]
    locomo: Option<PathBuf>,
    /// Also measure this agentsview, for speed
    #[arg(long, value_name = "PATH")]
    agentsview: Option<PathBuf>,
    /// Also measure this `deja`, for speed and quality
    #[arg(long, value_name = "PATH")]
    deja_vu: Option<PathBuf>,
    /// The benchmark has started itself again, with no network
    #[arg(long, hide = true)]
    is_offline: bool,
    #[command(flatten)]
    speed: speed::Options,
    #[command(flatten)]
    records: records::RecordOptions,
    #[command(flatten)]
    hub: hub::HubOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Speed,
    Quality,
    Records,
    Hub,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let agentsview = options.agentsview.as_deref().map(Agentsview::at).transpose()?;
    let deja_vu = options.deja_vu.as_ref().map(fs_err::canonicalize).transpose()?.map(DejaVu);
    let locomo = options.locomo.as_deref().map(quality::load_locomo).transpose()?;
    let terret = Terret::find_or_build(options.terret.as_deref())?;
    let agentsview = agentsview.as_ref().map(|tool| tool as &dyn Tool);
    let deja_vu = deja_vu.as_ref().map(|tool| tool as &dyn Tool);
    let tools: Vec<_> = [Some(&terret as &dyn Tool), agentsview, deja_vu].into_iter().flatten().collect();
    let peers = &tools[1..];

    // A daemon and its clients must share a loopback, so the whole benchmark moves into the namespace.
    if !peers.is_empty()
        && !options.is_offline
        && let Some(mut again) = machine::without_network()
    {
        again.arg(std::env::current_exe()?).args(std::env::args_os().skip(1)).arg("--is-offline");
        if options.terret.is_none() {
            again.arg("--terret").arg(&terret.0);
        }
        return crate::run_to_end(&mut again);
    }

    let work = options.dir.clone().unwrap_or_else(|| crate::workspace().join("target").join("bench"));
    fs_err::create_dir_all(&work)?;
    let work = fs_err::canonicalize(work)?;
    let network = match (peers.is_empty(), options.is_offline) {
        (true, _) => "",
        (false, true) => " No network but loopback.",
        (false, false) => " The network was reachable, since `unshare --net` does not work here.",
    };
    println!("{}{network}\n", machine::describe(&tools, &work)?);
    let is_wanted = |part| options.only.is_none_or(|only| only == part);
    if is_wanted(Part::Speed) {
        speed::run(&terret, peers, &options.speed, &work)?;
    }
    if is_wanted(Part::Quality) {
        // agentsview's text search needs every word, so it cannot take a question.
        let rankers: Vec<_> = [Some(&terret as &dyn Tool), deja_vu].into_iter().flatten().collect();
        quality::run(&rankers, locomo, &work)?;
    }
    if is_wanted(Part::Records) {
        records::run(&terret, &options.records, &work)?;
    }
    if is_wanted(Part::Hub) {
        hub::run(&terret, &options.hub)?;
    }
    Ok(())
}

/// Every file in a folder, at any depth.
fn files_under(folder: &Path) -> Result<Vec<(PathBuf, Metadata)>> {
    let mut files = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        match entry.metadata()? {
            metadata if metadata.is_dir() => files.extend(files_under(&entry.path())?),
            metadata => files.push((entry.path(), metadata)),
        }
    }
    Ok(files)
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

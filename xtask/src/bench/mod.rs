//! The benchmark. docs/benchmarks.md has the method.
#![expect(clippy::print_stdout, reason = "the tables are its output")]
#![allow(dead_code, reason = "the speed measurements are not wired in yet")]

mod process;
mod quality;
mod table;
mod tools;
mod transcript;

use std::path::PathBuf;

use anyhow::Result;

pub(crate) use self::process::Launch;
use self::tools::Terret;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The program to measure [default: a release build of this workspace]
    #[arg(long, value_name = "PATH")]
    terret: Option<PathBuf>,
    /// Run one half
    #[arg(long)]
    only: Option<Part>,
    /// Keep the generated histories here [default: target/bench]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Also measure quality on these LoCoMo conversations
    #[arg(long, value_name = "FILE")]
    locomo: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Quality,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let terret = Terret::find_or_build(options.terret.as_deref())?;
    let work = options.dir.clone().unwrap_or_else(|| crate::workspace().join("target").join("bench"));
    fs_err::create_dir_all(&work)?;
    quality::run(&[&terret], options.locomo.as_deref(), &fs_err::canonicalize(work)?)
}

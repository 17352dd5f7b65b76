//! terret's command line: parses arguments, builds the registry of harnesses, and prints.
//!
//! A program with more harnesses is `terret::main(terret::registry().with(MyHarness))`.

mod adapters;
mod app;
mod args;
mod commands;
mod error;
mod help;
mod input;
mod notify;
mod output;
mod page;
mod process;
mod program;
mod progress;
mod prompt;
mod timer;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use terret_core::Registry;

use self::app::App;

/// The harnesses that come with terret.
pub fn registry() -> Registry {
    let compiled = Registry::default()
        .with(terret_codex::Codex)
        .with(terret_claude_code::ClaudeCode)
        .with(terret_opencode::OpenCode)
        .with(terret_gemini::Gemini)
        .with(terret_pi::Pi)
        .with(terret_cursor::Cursor)
        .with(terret_kiro::Kiro);
    terret_manifest::built_in().into_iter().fold(compiled, Registry::with)
}

/// The commands as clap has them, for the tests that pin them and write their reference.
#[doc(hidden)]
pub fn command() -> clap::Command {
    help::with_examples()
}

/// Runs the command in this process's arguments.
pub fn main(registry: Registry) -> ExitCode {
    if let Some(call) = commands::hook::Call::parse(std::env::args_os()) {
        commands::hook::run(registry, call);
        return ExitCode::SUCCESS;
    }
    let cli = help::parse(&args::with_exclusions_as_text(std::env::args_os()));
    // A panic's own message can quote session text.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map_or_else(String::new, |place| format!(" at {place}"));
        output::notice("error", &format!("terret met an internal error{place}; please report it"));
    }));
    let run = || commands::run(&App::new(registry, &cli)?, cli.command);
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => error.report(),
        Err(_) => ExitCode::FAILURE,
    }
}

//! The commands. Each one's flags are defined beside its code.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::commands::{
    base, capture, config, context, handoff, harness, history, hook, hub, install, memory, onboard, project,
    search, show, task,
};

/// One work memory for every coding agent you use.
#[derive(Parser)]
#[command(name = "terret", version, after_help = "New here? Run `terret onboard`.")]
pub(crate) struct Cli {
    /// The memory to use: a name or a folder [default: $TERRET_BASE, or "default"]
    #[arg(long, global = true, value_name = "NAME|PATH", help_heading = "Everywhere")]
    pub(crate) base: Option<PathBuf>,

    /// Print one JSON value
    #[arg(long, global = true, help_heading = "Everywhere")]
    pub(crate) json: bool,

    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Set terret up, in your browser or here: wire your agents, index their sessions, and offer capture
    Onboard(Box<onboard::Args>),
    /// Search the sessions of every agent
    Search(search::Args),
    /// Read one session
    Show(show::Args),
    /// See what an agent in this project would be given for a question
    Context(Box<context::Args>),
    /// Turn the granted turns that are due into records
    Sync(crate::commands::sync::Args),
    /// Carry a task to another session or agent
    Handoff(handoff::Args),
    /// Open the dashboard in your browser
    Ui(crate::commands::ui::Args),
    /// See where wiring, history and capture stand
    Status {
        /// Also try the wiring, as `doctor` does
        #[arg(long)]
        live: bool,
    },
    /// Find faults in the wiring, the store and the sessions: each comes with a remedy
    Doctor {
        /// First set damaged databases aside, and make anew what can be derived
        #[arg(long)]
        repair: bool,
    },
    /// Wire terret into agents
    Install(install::InstallArgs),
    /// Take terret out of agents again
    Uninstall(install::Selection),
    /// List the agents that terret knows, print their wiring, or trust and check an adapter
    #[command(subcommand)]
    Harness(harness::Command),
    /// Ask the archive of sessions: who changed a file, what fixed an error; export, import, forget
    #[command(subcommand)]
    History(history::Command),
    /// List, link and exclude projects
    #[command(subcommand)]
    Project(project::Command),
    /// Allow, inspect and steer the making of records
    #[command(subcommand)]
    Capture(capture::Command),
    /// Add, review, correct and erase records; export and import them
    #[command(subcommand)]
    Memory(memory::Command),
    /// See and protect what a task must not forget at a compaction
    Task(task::Args),
    /// Map the code: find a symbol, and see what depends on it
    #[command(subcommand)]
    Graph(crate::commands::graph::Command),
    /// See how you work with agents
    Profile(crate::commands::profile::Args),
    /// Share one memory between machines and a team, or run a hub
    #[command(subcommand)]
    Hub(hub::Command),
    /// Create, list, rename, remove, back up and restore memories
    #[command(subcommand)]
    Base(base::Command),
    /// Show or change the base's settings
    #[command(subcommand)]
    Config(config::Command),
    /// Install the version of terret that the hub recommends
    Update,
    /// Print the script with which a shell completes terret's commands
    Completions(crate::commands::completions::Args),
    /// Write the manual pages of a release
    #[command(hide = true)]
    ManPages { folder: PathBuf },
    /// Serve the memory over MCP on stdio (agents start this)
    Mcp {
        /// Serve only the tools that change nothing
        #[arg(long)]
        read_only: bool,
        /// Pass each call on to the connected hub
        #[arg(long)]
        remote: bool,
    },
    /// Answer one event of an agent, and always exit with 0 (agents start this)
    Hook(hook::Args),
}

/// In `search redis -cache`, the last word is no group of short flags. A space before it tells clap so.
pub(crate) fn with_exclusions_as_text(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut args: Vec<OsString> = args.collect();
    let is_command = |&at: &usize| !args[at].as_encoded_bytes().starts_with(b"-") && args[at - 1] != "--base";
    let command = (1..args.len()).find(is_command).filter(|&at| args[at] == "search");
    for at in command.map_or(0..0, |at| at + 1..args.len()) {
        let is_value = args[at - 1]
            .to_str()
            .is_some_and(|flag| flag.starts_with("--") && !matches!(flag, "--json" | "--"));
        if let Some(word) = args[at]
            .to_str()
            .filter(|word| word.starts_with('-') && !word.starts_with("--") && *word != "-h" && !is_value)
        {
            args[at] = format!(" {word}").into();
        }
    }
    args
}

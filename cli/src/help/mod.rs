//! What `--help` adds to the commands' definitions: the first screen, and the examples.

use std::ffi::OsString;
use std::fmt::Write as _;

use clap::{Command, CommandFactory as _, FromArgMatches as _, Parser as _};

use crate::args::Cli;

const EXAMPLES: &str = include_str!("examples.txt");

/// The commands that the first screen explains. It only names the rest.
const EVERY_DAY: [&str; 9] =
    ["onboard", "search", "show", "context", "sync", "handoff", "ui", "status", "doctor"];

const EXAMPLES_OF_A_GROUP: usize = 3;
const NAMES_IN_A_ROW: usize = 8;

/// Parses the arguments, or prints help or an error and exits.
pub(crate) fn parse(args: &[OsString]) -> Cli {
    // Help is put together only when some is about to be shown.
    Cli::try_parse_from(args).unwrap_or_else(|_| {
        let wants_all = args.iter().any(|arg| arg == "help");
        let command = if wants_all { with_examples() } else { on_one_screen(with_examples()) };
        Cli::from_arg_matches(&command.get_matches_from(args)).unwrap_or_else(|error| error.exit())
    })
}

/// Every command, with its examples at the end of its help.
pub(crate) fn with_examples() -> Command {
    let root = Cli::command();
    let lines = EXAMPLES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let examples: Vec<Example> = lines.map(|line| Example::new(&root, line)).collect();
    root.mut_subcommands(|command| add_examples(command, &[], &examples))
}

struct Example {
    /// The names that lead to its command.
    path: Vec<&'static str>,
    line: &'static str,
}

impl Example {
    fn new(mut command: &Command, line: &'static str) -> Self {
        let words = line.split(' ').skip_while(|word| *word != "terret").skip(1);
        let path = words.map_while(|word| {
            command = command.find_subcommand(word)?;
            Some(word)
        });
        Self { path: path.collect(), line }
    }
}

fn add_examples(command: Command, parents: &[&str], examples: &[Example]) -> Command {
    let name = command.get_name().to_owned();
    let path = [parents, &[name.as_str()]].concat();
    let mut shown: Vec<&Example> =
        examples.iter().filter(|example| example.path.starts_with(&path)).collect();
    if command.has_subcommands() {
        shown.dedup_by_key(|example| &example.path);
        shown.truncate(EXAMPLES_OF_A_GROUP);
    }
    let command = command.mut_subcommands(|inner| add_examples(inner, &path, examples));
    if shown.is_empty() {
        return command;
    }
    let notes = command.get_after_help().map_or_else(String::new, |notes| format!("{notes}\n\n"));
    let (heading, plural) = (*command.get_styles().get_header(), if shown.len() == 1 { "" } else { "s" });
    let lines: String = shown.iter().flat_map(|example| ["\n  ", example.line]).collect();
    command.after_help(format!("{notes}{heading}Example{plural}:{heading:#}{lines}"))
}

fn on_one_screen(root: Command) -> Command {
    let (heading, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let (every_day, rest): (Vec<&Command>, Vec<&Command>) = root
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
        .partition(|command| EVERY_DAY.contains(&command.get_name()));
    let mut text = format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{heading}Every day:{heading:#}\n");
    for command in every_day {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        // What follows a colon is detail, which the command's own help has room for.
        let (name, gist) = (command.get_name(), about.split(':').next().unwrap_or_default());
        let _ = writeln!(text, "  {literal}{name:<9}{literal:#}{gist}");
    }
    let _ = writeln!(text, "\n{heading}More:{heading:#}");
    for row in rest.chunks(NAMES_IN_A_ROW) {
        let names: Vec<&str> = row.iter().map(|command| command.get_name()).collect();
        let _ = writeln!(text, "  {literal}{}{literal:#}", names.join("  "));
    }
    text += "\n`terret help` explains them all, and `terret COMMAND --help` has examples.\n";
    root.help_template(text + "New here? Run `terret onboard`.\n")
}

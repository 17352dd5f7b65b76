//! What a newcomer meets first: help, `terret` alone, completions, colour and Ctrl-C.

use std::io::Write as _;

use clap::Command;
use terret_fixtures::{ClaudeSession, StandIn, wait_until};

use crate::{export, grant, home, sync};

/// Each command that help shows, with the names that lead to it.
pub(crate) fn commands() -> Vec<(Vec<String>, Command)> {
    fn below(command: &Command, parents: &[String]) -> Vec<(Vec<String>, Command)> {
        let shown = command.get_subcommands().filter(|inner| !inner.is_hide_set());
        let with_its_own = |inner: &Command| {
            let path = [parents, &[inner.get_name().to_owned()]].concat();
            [vec![(path.clone(), inner.clone())], below(inner, &path)].concat()
        };
        shown.flat_map(with_its_own).collect()
    }
    below(&terret::command(), &[])
}

/// The lines under the heading of a command's examples.
pub(crate) fn examples(command: &Command) -> Vec<String> {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let lines = help.lines().skip_while(|line| !matches!(*line, "Example:" | "Examples:")).skip(1);
    lines.map_while(|line| line.strip_prefix("  ")).map(Into::into).collect()
}

/// terret's own words in a line of shell, from its name on.
pub(crate) fn words_of(line: &str) -> Vec<String> {
    let words = shlex::split(line).unwrap().into_iter().skip_while(|word| word != "terret");
    words.take_while(|word| !["<", ">", "|", "&&", "&"].contains(&word.as_str())).collect()
}

#[test]
fn every_command_has_an_example_that_parses() {
    let all = commands();
    assert!(all.len() > 80);
    for (path, command) in all {
        let (name, examples) = (path.join(" "), examples(&command));
        assert!(!examples.is_empty(), "`{name}` needs an example in cli/src/help/examples.txt");
        for example in examples {
            let words = words_of(&example);
            assert!(words[1..].starts_with(&path), "`{example}` is no example of `{name}`");
            terret::command()
                .try_get_matches_from(words)
                .unwrap_or_else(|error| panic!("{example}\n{error}"));
        }
    }
}

#[test]
fn no_example_is_left_without_a_command() {
    let shown: Vec<String> = commands().iter().flat_map(|(_, command)| examples(command)).collect();
    for line in include_str!("../../src/help/examples.txt").lines() {
        assert!(line.is_empty() || line.starts_with('#') || shown.iter().any(|own| own == line), "{line}");
    }
}

#[test]
fn help_fits_a_screen_and_names_every_command() {
    let home = home();
    let (short, long) = (home.terret(&["--help"]).success().stdout, home.terret(&["help"]).success().stdout);
    assert!(short.lines().count() <= 23 && short.lines().all(|line| line.len() <= 80), "{short}");
    for command in terret::command().get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = command.get_name();
        assert!(short.split_whitespace().any(|word| word == name), "{name}");
        assert!(long.contains(&format!("\n  {name} ")), "{name}");
    }
    insta::assert_snapshot!(short.split("\nMore:").next().unwrap());
    insta::assert_snapshot!("a_command", home.terret(&["history", "forget", "--help"]));
    home.terret(&["serach", "x"]).fails(2, "'search'");
}

#[test]
fn alone_it_says_where_things_stand_and_what_is_next() {
    let home = home();
    let next = || home.json(&[])["next"].as_str().unwrap().to_owned();
    ClaudeSession::new(&home, 1, "shop").turn("Use Postgres", "Done");
    StandIn::install(&home);
    let before = home.tree("");
    insta::assert_snapshot!("alone_before_setup", home.terret(&[]));
    assert_eq!(home.tree(""), before);

    home.json(&["history", "index"]);
    assert_eq!(next(), "terret install --all");
    home.json(&["install", "--all"]);
    insta::assert_snapshot!("alone_when_wired", home.terret(&[]));
    grant(&home, &[]);
    assert_eq!(next(), "terret sync");
    home.json(&["capture", "pause"]);
    assert_eq!(next(), "terret capture resume");
    home.json(&["capture", "resume"]);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!(next(), "terret memory review");
    assert_eq!(home.json(&["--base", "work"])["next"], "terret onboard --base work");
}

#[test]
fn bash_completes_commands_and_flags_and_each_shell_has_a_script() {
    let home = home();
    for shell in ["zsh", "fish", "PowerShell", "elvish"] {
        assert!(home.terret(&["completions", shell]).success().stdout.contains("all-projects"), "{shell}");
    }
    home.write("terret.bash", home.terret(&["completions", "bash"]).success().stdout);
    home.add_tool("bash");
    let complete = |before: &str, word: &str| {
        let script = format!(
            "source terret.bash; COMP_WORDS=(terret {before} {word}); COMP_CWORD=2; \
             _terret terret {word} {before}; echo ${{COMPREPLY[*]}}"
        );
        home.finish(home.command("bash").args(["-c", &script]), b"").success().stdout
    };
    assert_eq!(complete("history", "bl"), "blame\n");
    assert_eq!(complete("install", "--dr"), "--dry-run\n");
    assert!(home.tree(home.data()).is_empty());
}

#[test]
fn every_command_has_a_manual_page() {
    let home = home();
    home.terret(&["man-pages", "man"]).success();
    for (path, _) in commands() {
        assert!(home.read(&format!("man/terret-{}.1", path.join("-"))).contains("Example"), "{path:?}");
    }
}

#[test]
fn colour_is_for_a_terminal_and_yields_to_no_color() {
    let mut home = home();
    ClaudeSession::new(&home, 1, "shop").turn("Use Postgres", "Done");
    home.set("TERM", "xterm");
    let commands: [&[&str]; 7] = [
        &[],
        &["--help"],
        &["show", "--help"],
        &["search", "postgres"],
        &["doctor"],
        &["show", "zz"],
        &["nonsense"],
    ];
    for args in commands {
        assert!(home.terret_at_terminal(args, "").stdout.contains('\x1b'), "{args:?}");
        assert!(!home.terret(args).to_string().contains('\x1b'), "{args:?}");
    }
    home.set("NO_COLOR", "1");
    let colour = |text: &str| {
        text.split("\x1b[")
            .skip(1)
            .any(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m'))
    };
    for args in commands {
        assert!(!colour(&home.terret_at_terminal(args, "").stdout), "{args:?}");
    }
}

#[test]
fn ctrl_c_or_a_kill_in_mid_import_leaves_a_sound_base_and_the_next_run_finishes() {
    let session = |number: usize| {
        let turn = serde_json::json!({ "user": format!("word{number} ").repeat(200), "assistant": "Done" });
        format!(
            "{}\n",
            serde_json::json!({ "harness": "codex", "nativeId": format!("s{number}"), "turns": [turn] })
        )
    };
    let sessions: String = (0..300).map(session).collect();
    for signal in ["INT", "KILL"] {
        let home = home();
        home.add_python();
        // Tests that run in the background would hand down that Ctrl-C is ignored.
        let launch =
            "import os, signal, sys; signal.signal(2, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])";
        let args = ["-c", launch, env!("CARGO_BIN_EXE_terret"), "history", "import", "-"];
        let mut import = home.command("python3").args(args).spawn().unwrap();
        // This is more than a pipe holds, so the import is under way, and its input has not ended.
        import.stdin.as_mut().unwrap().write_all(sessions.as_bytes()).unwrap();
        assert!(home.signal(signal, &import.id().to_string()));
        let import = std::cell::RefCell::new(import);
        wait_until("the import has stopped", || import.borrow_mut().try_wait().unwrap().is_some());
        let stopped = home.outcome(import.into_inner().wait_with_output().unwrap());
        assert_eq!(stopped.to_string(), "exit: by a signal\n");

        assert_eq!(home.json(&["doctor"])["ok"], true);
        home.terret_with_input(&["history", "import", "-"], &sessions).success();
        assert_eq!(export(&home).len(), 300);
        assert_eq!(home.json(&["search", "word299"])["hits"][0]["nativeId"], "s299");
    }
}

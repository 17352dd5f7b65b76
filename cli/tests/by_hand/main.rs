//! terret with the real Cursor and Kiro, which cannot be installed unattended or given a stub model.
//!
//! These tests run only when you name the program and give it a key. They work in a throwaway home, and
//! spend a few model calls on that key:
//!
//! ```sh
//! TERRET_LIVE_CURSOR=~/.local/bin/cursor-agent TERRET_LIVE_CURSOR_KEY=... \
//!     cargo test --workspace --test by_hand -- --ignored cursor
//! ```
//!
//! Without `--ignored`, the same steps run against the stand-ins.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "tests fail by panicking")]

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;
use terret_fixtures::{Run, Scripted, TestHome};

const DECISION: &str =
    "We will keep orders in Postgres, not SQLite: two servers write at once. Use no tool, and just confirm.";

const NETWORK_VARIABLES: [&str; 5] =
    ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"];

struct Subject {
    harness: &'static str,
    program: &'static str,
    /// Names the real program. With `_KEY` after it, it holds the key.
    variable: &'static str,
    key_variable: &'static str,
    /// The arguments for an ordinary session, with the prompt on stdin.
    converse: &'static [&'static str],
}

const CURSOR: Subject = Subject {
    harness: "cursor",
    program: "cursor-agent",
    variable: "TERRET_LIVE_CURSOR",
    key_variable: "CURSOR_API_KEY",
    converse: &["--print", "--trust", "--approve-mcps", "--mode", "ask"],
};

const KIRO: Subject = Subject {
    harness: "kiro",
    program: "kiro-cli",
    variable: "TERRET_LIVE_KIRO",
    key_variable: "KIRO_API_KEY",
    converse: &["chat", "--no-interactive", "--agent-engine", "v2", "--trust-tools="],
};

#[expect(clippy::disallowed_methods, reason = "the user says where the program is")]
fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn new_home() -> TestHome {
    TestHome::new(env!("CARGO_BIN_EXE_terret"))
}

impl Subject {
    fn check_real_program(&self) {
        let Self { program, variable: name, .. } = self;
        let path = variable(name).unwrap_or_else(|| panic!("set {name} to the path of `{program}`"));
        let path = PathBuf::from(path)
            .canonicalize()
            .unwrap_or_else(|_| panic!("{name} must be the absolute path of `{program}`"));
        let key = variable(&format!("{name}_KEY"))
            .unwrap_or_else(|| panic!("set {name}_KEY to an API key for `{program}`"));
        self.check(&path, key);
    }

    fn check_stand_in(&self) {
        let its_home = new_home();
        Scripted::install(&its_home, self.harness);
        self.check(&its_home.bin().join(self.program), "made-up".into());
    }

    fn check(&self, program: &Path, key: OsString) {
        let mut home = new_home();
        home.add_program(self.program, program);
        // Both programs start others that lie beside them or come with the system.
        let folders = [home.bin(), program.parent().unwrap().into(), "/usr/bin".into(), "/bin".into()];
        home.set("PATH", std::env::join_paths(folders).unwrap());
        home.set(self.key_variable, key);
        home.set("AGENT_CLI_CREDENTIAL_STORE", "memory");
        NETWORK_VARIABLES
            .iter()
            .filter_map(|name| Some((name, variable(name)?)))
            .for_each(|(name, value)| home.set(name, value));
        home.repository("shop");
        home.enter("shop");

        self.has_the_server_once_wired(&home);
        Scripted::plant_canaries(&home, self.harness);
        self.holds_a_session_that_is_read(&home);
        self.prepares_it_in_isolation(&home);
    }

    fn run(&self, home: &TestHome, args: &[&str], input: &str) -> Run {
        home.finish(home.command(self.program).args(args), input.as_bytes())
    }

    fn has_the_server_once_wired(&self, home: &TestHome) {
        home.json(&["install", self.harness]);
        let listed = self.run(home, &["mcp", "list"], "").success();
        assert!(listed.stdout.contains("terret") || listed.stderr.contains("terret"), "{listed}");
        home.json(&["uninstall", self.harness]);
    }

    fn holds_a_session_that_is_read(&self, home: &TestHome) {
        self.run(home, self.converse, DECISION).success();
        assert!(!Scripted::of(home).take_canaries().is_empty(), "no canary runs even in an ordinary session");
        assert_eq!(home.json(&["history", "index"])["skipped"], Value::Array(Vec::new()));
        let session = home.terret(&["history", "export", "--harness", self.harness]).success().json();
        let turn = &session["turns"][0];
        assert_eq!((&turn["user"], &turn["complete"]), (&DECISION.into(), &true.into()), "{session}");
        assert_eq!(session["cwd"], home.path("shop").to_str().unwrap());
    }

    fn prepares_it_in_isolation(&self, home: &TestHome) {
        let terms =
            ["--days", "1", "--project", ".", "--approval", "automatic", "--schedule", "off", "--start"];
        let review = home.json(&[&["capture", "grant", "--harness", self.harness], &terms[..]].concat());
        assert!(review["harnesses"][0]["account"].is_string() && review["turns"] == 1, "{review}");
        let report = home.terret(&["sync", "--json"]).json();
        assert_eq!(report["accepted"], 1, "{report}");

        assert_eq!(Scripted::of(home).take_canaries(), [""; 0]);
        let records = home.json(&["memory", "list"]).to_string();
        assert!(records.contains("Postgres"), "{records}");
        let sessions = home.json(&["history", "list"])["sessions"].take();
        assert_eq!(sessions.as_array().unwrap().len(), 1, "the preparation left a session");
    }
}

#[test]
#[ignore = "needs TERRET_LIVE_CURSOR and TERRET_LIVE_CURSOR_KEY"]
fn the_real_cursor() {
    CURSOR.check_real_program();
}

#[test]
#[ignore = "needs TERRET_LIVE_KIRO and TERRET_LIVE_KIRO_KEY"]
fn the_real_kiro() {
    KIRO.check_real_program();
}

#[test]
fn the_steps_work_with_the_stand_ins() {
    CURSOR.check_stand_in();
    KIRO.check_stand_in();
}

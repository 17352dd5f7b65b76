use serde_json::json;
use terret_fixtures::{ClaudeSession, Pretender, Relay, Run, StandIn, TestHome};

use crate::hub::served;
use crate::{grant, home};

const OWN: &str = env!("CARGO_PKG_VERSION");
const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";
const BY_CARGO: &str = "my tools/bin/terret";
const BY_NPM: &str = "node/lib/node_modules/terret/bin/terret";

/// A copy of terret where a package manager would have put it.
struct Installed {
    home: TestHome,
    program: &'static str,
    hub: Pretender,
}

impl Installed {
    fn at(program: &'static str) -> Self {
        let home = home();
        home.write(&format!("{program}.beside"), "");
        home.finish(home.command("cp").arg(env!("CARGO_BIN_EXE_terret")).arg(home.path(program)), b"")
            .success();
        let installed = Self { home, program, hub: Pretender::start() };
        installed.installers_bring("9.1.0");
        installed
    }

    fn by_cargo() -> Self {
        let installed = Self::at(BY_CARGO);
        installed.cargo_lists(CRATES_IO);
        installed
    }

    fn cargo_lists(&self, source: &str) {
        let installs =
            json!({ format!("terret {OWN} ({source})"): {}, "terret-quill 1.0.0 (path+file:///x)": {} });
        self.home.write("my tools/.crates2.json", json!({ "installs": installs }).to_string());
    }

    fn installers_run(&self, commands: &str) {
        for name in ["cargo", "npm"] {
            let note = format!("{{ printf {name}; printf ' [%s]' \"$@\"; echo; }} >> \"$HOME/calls\"");
            self.home.add_script(name, &format!("#!/bin/sh\n{note}\necho noise\n{commands}\n"));
        }
    }

    /// The new program tells its version, and otherwise what it was asked.
    fn installers_bring(&self, version: &str) {
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = --version ] && echo terret {version} || {{ echo new: \"$@\"; exit 7; }}\n"
        );
        self.home.add_script("next", &script);
        let next = self.home.bin().join("next");
        self.installers_run(&format!("cp -fp '{}' \"$HOME/{}\"", next.display(), self.program));
    }

    fn recommend(&self, version: &str) {
        self.hub.recommend(version);
        self.home.terret_with_input(&["hub", "connect", &self.hub.url], Pretender::KEY).success();
    }

    fn terret(&self, args: &[&str]) -> Run {
        self.home.finish(self.home.command("env").arg(self.home.path(self.program)).args(args), b"")
    }

    fn calls(&self) -> Vec<String> {
        let calls = std::fs::read_to_string(self.home.path("calls")).unwrap_or_default();
        self.home.stable(&calls).lines().map(Into::into).collect()
    }
}

#[test]
fn cargo_installs_exactly_that_version_from_the_same_source_in_the_same_place() {
    for (source, from) in [
        (CRATES_IO, ""),
        ("sparse+https://crates.example/index/", " [--index=sparse+https://crates.example/index/]"),
        (
            "git+https://git.example/terret?branch=main#0a1b",
            " [--git=https://git.example/terret] [--tag=v9.1.0]",
        ),
    ] {
        let installed = Installed::by_cargo();
        installed.cargo_lists(source);
        installed.recommend("9.1.0");
        let report = installed.terret(&["update", "--json"]).success().json();
        assert_eq!(report, json!({ "version": "9.1.0", "updated": true }));
        let call = format!(
            "cargo [install] [terret] [--locked] [--version==9.1.0]{from} [--root] [[HOME]/my tools]"
        );
        assert_eq!(installed.calls(), [call]);
    }
}

#[test]
fn npm_does_too_and_is_found_beside_the_package_when_path_lacks_it() {
    let installed = Installed::at(BY_NPM);
    installed.recommend("9.1.0");
    std::fs::create_dir(installed.home.path("node/bin")).unwrap();
    std::fs::rename(installed.home.bin().join("npm"), installed.home.path("node/bin/npm")).unwrap();
    let said = installed.terret(&["update"]).success().stdout;
    assert!(said.starts_with(&format!("Updated terret from {OWN} to 9.1.0.")), "{said}");
    assert_eq!(installed.calls(), ["npm [install] [terret@9.1.0] [--global] [--prefix] [[HOME]/node]"]);
}

#[test]
fn what_no_package_manager_owns_is_left_to_the_user() {
    for (program, advice) in [
        ("downloads/bin/terret", "neither cargo nor npm installed"),
        (".npm/_npx/0a1b/node_modules/terret/bin/terret", "npx terret@9.1.0"),
        ("shop/node_modules/terret/bin/terret", "only a global install"),
        (BY_CARGO, "cargo install --locked --path cli"),
    ] {
        let installed = Installed::at(program);
        installed.cargo_lists("path+file:///src/terret/cli");
        installed.recommend("9.1.0");
        installed.terret(&["update"]).fails(1, advice);
        assert_eq!(installed.calls(), [""; 0]);
    }
}

#[test]
fn only_a_plain_and_newer_version_reaches_an_installer() {
    let installed = Installed::by_cargo();
    installed.home.json(&["config", "set", "update.automatic", "true"]);
    let stays = json!({ "version": OWN, "updated": false });
    assert_eq!(installed.terret(&["update", "--json"]).success().json(), stays);
    for version in [OWN, "0.0.9"] {
        installed.recommend(version);
        assert_eq!(installed.terret(&["update", "--json"]).success().json(), stays);
        assert!(installed.terret(&["status", "--json"]).json()["newerVersion"].is_null());
    }
    let odd = [
        "latest",
        "9",
        "^9.1.0",
        "v9.1.0",
        "09.1.0",
        "9.1.0-rc.1",
        "9.1.0+x",
        "9.1.0 --git=x",
        "9.1.0\n",
        "npm:x@9.1.0",
    ];
    for version in odd {
        installed.recommend(version);
        installed.terret(&["update"]).fails(1, "not a plain version");
        assert!(!installed.terret(&["sync"]).success().stderr.contains("recommends terret"));
    }
    assert_eq!(installed.calls(), [""; 0]);
}

#[test]
fn an_installer_that_fails_or_brings_another_version_is_no_success() {
    let installed = Installed::by_cargo();
    installed.recommend("9.1.0");
    installed.installers_run("echo 'error: https://me:hunter2hunter2@crates.example is down' >&2; exit 101");
    let run = installed.terret(&["update"]).fails(1, "crates.example is down");
    assert!(
        run.stderr.contains("try it yourself: cargo install") && !run.stderr.contains("hunter2"),
        "{run}"
    );
    std::fs::remove_file(installed.home.bin().join("cargo")).unwrap();
    installed.terret(&["update"]).fails(1, "cargo is not on PATH");
    installed.installers_bring("9.0.0");
    installed.terret(&["update"]).fails(1, "is not terret 9.1.0");
}

#[test]
fn status_and_sync_only_say_so_until_the_user_switches_automatic_updates_on() {
    let mut installed = Installed::by_cargo();
    installed.recommend("9.1.0");
    let advice = "the hub recommends terret 9.1.0; `terret update` installs it";
    assert!(installed.terret(&["status"]).success().stdout.contains(advice));
    assert!(installed.terret(&["sync"]).success().stderr.contains(advice));
    assert_eq!(installed.terret(&["status", "--json"]).json()["newerVersion"], "9.1.0");

    installed.home.set("CLAUDECODE", "1");
    installed.terret(&["update"]).fails(1, "only the user");
    installed.terret(&["config", "set", "update.automatic", "on"]).fails(1, "only the user");
    installed.home.unset("CLAUDECODE");
    assert_eq!(installed.calls(), [""; 0]);

    installed.terret(&["config", "set", "update.automatic", "on"]).success();
    let run = installed.terret(&["sync", "--scheduled", "--json"]);
    assert_eq!(
        (run.code, run.stdout.as_str(), installed.calls().len()),
        (Some(7), "new: sync --scheduled --json\n", 1)
    );
}

#[test]
fn a_failed_automatic_update_blocks_no_sync_and_is_not_tried_at_each() {
    let installed = Installed::by_cargo();
    let home = &installed.home;
    StandIn::install(home);
    ClaudeSession::new(home, 1, "shop").turn("Use Postgres", "Done");
    let mut hub = served(None, &["--recommend", "9.1.0"]);
    let relay = Relay::to(&[&hub.url]);
    home.terret_with_input(&["hub", "connect", &relay.url], hub.key("one", &[])).success();
    grant(home, &[]);
    home.json(&["config", "set", "update.automatic", "true"]);
    installed.installers_run("exit 1");

    let run = installed.terret(&["sync", "--json"]).success();
    assert!(run.json()["accepted"] == 1 && run.stderr.contains("the automatic update failed"), "{run}");
    installed.terret(&["sync"]).success();
    assert_eq!(installed.calls().len(), 1);
    hub.restart(Some(&["--recommend", "9.1.1"]));
    relay.point_at(&[&hub.url]);
    installed.terret(&["sync"]).success();
    assert_eq!(installed.calls().len(), 2);
}

use std::path::PathBuf;

use serde_json::Value;
use terret_fixtures::{ModelReply, ModelRequest, Run, StubModel, TestHome, decision_answer};

use crate::drivers::{self, Driver};

pub(crate) const CODEX: &str = "codex";
pub(crate) const CLAUDE: &str = "claude-code";

/// The record that the stub makes of any packet. No session holds these words.
pub(crate) const STATEMENT: &str = "Orders are stored in Postgres, since two servers write them at once.";

/// A home with real harnesses, pointed at a stub model, and a project to work in.
pub(crate) struct World {
    pub(crate) home: TestHome,
    pub(crate) model: StubModel,
    drivers: Vec<&'static Driver>,
}

#[expect(clippy::disallowed_methods, reason = "xtask says where the programs are")]
fn path_from(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(Into::into)
}

/// The program under test.
pub(crate) fn terret() -> PathBuf {
    path_from("TERRET_LIVE_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_terret").into())
}

/// Answers a preparation with [`STATEMENT`], citing its first message, and anything else with a nod.
pub(crate) fn answer(request: &ModelRequest) -> ModelReply {
    let prepared =
        request.packet().map(|packet| decision_answer(STATEMENT, &packet["messages"][0]).to_string());
    ModelReply::Say(prepared.unwrap_or("Noted.".into()))
}

impl World {
    /// A world with Codex and Claude Code.
    pub(crate) fn new(model: impl Fn(&ModelRequest) -> ModelReply + Send + 'static) -> Self {
        Self::with(&[&drivers::codex::DRIVER, &drivers::claude_code::DRIVER], model)
    }

    pub(crate) fn with(
        drivers: &[&'static Driver],
        model: impl Fn(&ModelRequest) -> ModelReply + Send + 'static,
    ) -> Self {
        let mut home = TestHome::new(terret());
        home.add_tool("bash");
        let model = StubModel::start(model);
        // Whatever a harness wants from the network goes to the stub, which refuses it.
        for name in ["HTTPS_PROXY", "HTTP_PROXY"] {
            home.set(name, model.url());
        }
        home.set("NO_PROXY", "127.0.0.1");
        home.set("XDG_RUNTIME_DIR", home.path("../tmp"));
        home.repository("shop");
        home.enter("shop");
        let mut world = Self { home, model, drivers: drivers.to_vec() };
        world.add_program("node", "node");
        drivers.iter().for_each(|driver| (driver.set_up)(&mut world));
        world
    }

    /// Puts one of the installed programs on PATH, under this name.
    pub(crate) fn add_program(&self, name: &str, installed: &str) {
        let programs = path_from("TERRET_LIVE_HARNESSES").expect("run these tests with `cargo xtask live`");
        self.home.add_program(
            name,
            &programs.join(installed).canonicalize().expect("the program is not installed"),
        );
    }

    fn driver(&self, harness: &str) -> &'static Driver {
        self.drivers.iter().find(|driver| driver.harness == harness).unwrap()
    }

    /// Writes Codex's config with these top-level keys, this way to authenticate, and these tables.
    pub(crate) fn configure_codex(&self, top: &str, login: &str, tables: &str) {
        let provider = format!(
            "name = 'Stub'\nbase_url = '{}/v1'\nwire_api = 'responses'\nrequest_max_retries = 0\nstream_max_retries = 0\n{login}",
            self.model.url()
        );
        let offline = "analytics.enabled = false\nfeatures.plugins = false\nfeatures.apps = false\napproval_policy = 'never'";
        let config = format!(
            "# mine\nmodel_provider = 'stub'\n{offline}\n{top}\n\n[model_providers.stub]\n{provider}\n{tables}\n"
        );
        self.home.write(".codex/config.toml", config);
    }

    /// Puts a script before a harness's program, which runs these commands first.
    pub(crate) fn wrap(&self, program: &str, commands: &str) {
        let link = self.home.bin().join(program);
        let script =
            format!("#!/bin/sh\n{commands}\nexec '{}' \"$@\"\n", link.canonicalize().unwrap().display());
        std::fs::remove_file(link).unwrap();
        self.home.add_script(program, &script);
    }

    /// Runs a harness's program.
    pub(crate) fn run(&self, harness: &str, args: &[&str], input: &str) -> Run {
        self.home.finish(self.home.command(self.driver(harness).program).args(args), input.as_bytes())
    }

    /// Holds a session of one turn, and returns the requests that it made.
    pub(crate) fn converse(&self, harness: &str, prompt: &str) -> Vec<ModelRequest> {
        self.model.take_requests();
        (self.driver(harness).converse)(self, prompt).success();
        self.model.take_requests()
    }

    pub(crate) fn grant(&self, harness: &str) -> Value {
        let terms =
            ["--days", "1", "--project", ".", "--approval", "automatic", "--schedule", "off", "--start"];
        self.home.json(&[&["capture", "grant", "--harness", harness], &terms[..]].concat())
    }

    /// Syncs, and returns the report and the requests that were made.
    pub(crate) fn sync(&self) -> (Value, Vec<ModelRequest>) {
        (self.home.terret(&["sync", "--json"]).json(), self.model.take_requests())
    }
}

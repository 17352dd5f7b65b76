use std::path::PathBuf;

use serde_json::{Value, json};
use terret_fixtures::{ModelReply, ModelRequest, Run, StubModel, TestHome, decision_answer};

pub(crate) const CODEX: &str = "codex";
pub(crate) const CLAUDE: &str = "claude-code";

/// The record that the stub makes of any packet. No session holds these words.
pub(crate) const STATEMENT: &str = "Orders are stored in Postgres, since two servers write them at once.";

/// A home with both real harnesses, pointed at a stub model, and a project to work in.
pub(crate) struct World {
    pub(crate) home: TestHome,
    pub(crate) model: StubModel,
}

#[expect(clippy::disallowed_methods, reason = "xtask says where the programs are")]
fn path_from(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(Into::into)
}

/// Answers a preparation with [`STATEMENT`], citing its first message, and anything else with a nod.
pub(crate) fn answer(request: &ModelRequest) -> ModelReply {
    let prepared =
        request.packet().map(|packet| decision_answer(STATEMENT, &packet["messages"][0]).to_string());
    ModelReply::Say(prepared.unwrap_or("Noted.".into()))
}

impl World {
    pub(crate) fn new(model: impl Fn(&ModelRequest) -> ModelReply + Send + 'static) -> Self {
        let programs = path_from("TERRET_LIVE_HARNESSES").expect("run these tests with `cargo xtask live`");
        let mut home =
            TestHome::new(path_from("TERRET_LIVE_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_terret").into()));
        for name in ["codex", "claude"] {
            home.add_program(
                name,
                &programs.join(name).canonicalize().expect("the harness is not installed"),
            );
        }
        ["node", "bash"].iter().for_each(|tool| home.add_tool(tool));

        let model = StubModel::start(model);
        // Whatever a harness wants from the network goes to the stub, which refuses it.
        for name in ["HTTPS_PROXY", "HTTP_PROXY"] {
            home.set(name, model.url());
        }
        home.set("NO_PROXY", "127.0.0.1");
        home.set("ANTHROPIC_BASE_URL", model.url());
        home.set("ANTHROPIC_API_KEY", "made-up-for-claude");
        home.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        home.set("CLAUDE_CODE_TMPDIR", home.path("../tmp"));
        home.set("XDG_RUNTIME_DIR", home.path("../tmp"));
        home.set("STUB_KEY", "made-up-for-codex");
        home.repository("shop");
        home.enter("shop");
        let trusted = json!({ "projects": { home.path("shop").to_str().unwrap(): { "hasTrustDialogAccepted": true } } });
        home.write(".claude.json", format!("{trusted:#}"));
        let world = Self { home, model };
        world.configure_codex("", "env_key = 'STUB_KEY'", "");
        world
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
        let program = if harness == CODEX { "codex" } else { "claude" };
        self.home.finish(self.home.command(program).args(args), input.as_bytes())
    }

    /// Holds a session of one turn, and returns the requests that it made.
    pub(crate) fn converse(&self, harness: &str, prompt: &str) -> Vec<ModelRequest> {
        let args: &[&str] = match harness {
            CODEX => &["exec", "--dangerously-bypass-hook-trust", "-"],
            _ => &["-p", "--permission-mode", "default", "--allowedTools", "mcp__terret"],
        };
        self.model.take_requests();
        self.run(harness, args, prompt).success();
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

//! A Codex home that holds the user's model and login, and nothing else of theirs.

use serde_json::{Map, Value, json};
use terret_core::{Invocation, Job, Launcher, Obstacle, PrepareError};

use super::user_config::UserConfig;

const FEATURES_OFF: [&str; 16] = [
    "shell_tool",
    "unified_exec",
    "view_image",
    "multi_agent_v2",
    "code_mode",
    "code_mode_only",
    "apps",
    "plugins",
    "hooks",
    "memories",
    "goals",
    "image_generation",
    "sleep_tool",
    "tool_suggest",
    "shell_snapshot",
    "unbounded_connection_retries",
];

pub(super) struct PrivateHome<'a> {
    job: &'a Job<'a>,
    program: Invocation,
    settings: Map<String, Value>,
}

impl<'a> PrivateHome<'a> {
    pub(super) fn new(
        launcher: Launcher,
        job: &'a Job<'a>,
        config: &UserConfig,
    ) -> Result<Self, PrepareError> {
        let folder = job.folder().join("codex");
        let program = launcher.invoke(crate::PROGRAM)?;
        let program = program.variable(crate::HOME_VARIABLE, &folder).variable("CODEX_SQLITE_HOME", &folder);
        let home = Self { job, program, settings: config.model_settings() };
        home.write_config(json!({}))?;
        if let Some(login) = config.login_file() {
            // Codex refreshes a token through a symbolic link. With a copy or a hard link, the new
            // token would die with this folder and the user would be signed out.
            job.link("codex/auth.json", login).map_err(|cause| {
                let cause = format!("cannot share Codex's login with a private home: {cause}");
                PrepareError::blocked(Obstacle::CannotIsolate, cause, "allow symbolic links in terret's base")
            })?;
        }
        Ok(home)
    }

    pub(super) fn invoke(&self) -> Invocation {
        self.program.clone()
    }

    /// Replaces Codex's own prompt, and switches off every tool and every source of context.
    /// `--strict-config` makes a switch that was renamed an error, not a leak.
    pub(super) async fn lock_down(&self, instructions: &str) -> Result<(), PrepareError> {
        let catalog = self.job.write("models.json", self.catalog_without_tools().await?.to_string())?;
        let instructions = self.job.write("instructions.md", instructions)?;
        self.write_config(json!({
            "model_catalog_json": catalog.to_string_lossy(),
            "model_instructions_file": instructions.to_string_lossy(),
            "approval_policy": "never",
            "sandbox_mode": "read-only",
            "web_search": "disabled",
            "project_doc_max_bytes": 0,
            "project_root_markers": [],
            "include_environment_context": false,
            "include_permissions_instructions": false,
            "include_apps_instructions": false,
            "include_collaboration_mode_instructions": false,
            "check_for_update_on_startup": false,
            "analytics": { "enabled": false },
            "history": { "persistence": "none" },
            "skills": { "include_instructions": false, "bundled": { "enabled": false } },
            "agents": { "enabled": false },
            "tools": { "experimental_request_user_input": { "enabled": false }, "update_plan": { "enabled": false } },
            "features": Value::from_iter(FEATURES_OFF.map(|feature| (feature, false))),
        }))
    }

    /// Some tools belong to the model's catalog entry, and no setting removes them.
    async fn catalog_without_tools(&self) -> Result<Value, PrepareError> {
        let output = self.job.run(self.invoke().args(["debug", "models", "--bundled"])).await?;
        let mut catalog: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        let models = catalog.get_mut("models").and_then(Value::as_array_mut).ok_or_else(cannot_isolate)?;
        for model in models.iter_mut().filter_map(Value::as_object_mut) {
            model.insert("tool_mode".into(), Value::Null);
            model.insert("apply_patch_tool_type".into(), Value::Null);
            model.insert("experimental_supported_tools".into(), json!([]));
        }
        Ok(catalog)
    }

    fn write_config(&self, ours: Value) -> Result<(), PrepareError> {
        let mut settings = self.settings.clone();
        settings.insert("cli_auth_credentials_store".into(), "file".into());
        settings.extend(ours.as_object().cloned().unwrap_or_default());
        self.job.write(
            "codex/config.toml",
            toml_edit::ser::to_string(&settings).map_err(|_| cannot_isolate())?,
        )?;
        Ok(())
    }
}

pub(super) fn cannot_isolate() -> PrepareError {
    PrepareError::blocked(
        Obstacle::CannotIsolate,
        "this Codex does not accept the settings that isolate it",
        "check that `codex` starts, and update Codex (0.163 or later) and terret",
    )
}

//! OpenCode has no command hooks, so one plugin for both versions speaks the common shape for it.

use terret_core::{Edit, HookCodec, HookCommand, Host, Installation};

pub(crate) struct Hooks;

impl HookCodec for Hooks {
    fn events(&self) -> Vec<&str> {
        vec![
            "SessionStart",
            "UserPromptSubmit",
            "PreCompact",
            "PostCompact",
            "SubagentStart",
            "SubagentStop",
            "Stop",
        ]
    }

    fn edits(&self, _: &Host, installation: &Installation, command: &HookCommand) -> Vec<Edit> {
        let file =
            crate::layout::config_folder(installation).join("plugins").join(format!("{}.ts", command.name));
        let id = format!("const ID: string = {}\n", serde_json::json!(command.name));
        vec![command.plugin(file, &include_str!("plugin.ts").replacen("declare const ID: string\n", &id, 1))]
    }

    fn next_step(&self) -> Option<String> {
        Some("once it has any plugin, OpenCode 1 downloads a package when it next starts, and is slow to start while it cannot".into())
    }
}

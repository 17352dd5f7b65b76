//! Pi has no command hooks, so an extension speaks the common shape for it.

use terret_core::{Edit, HookCodec, HookCommand, Host, Installation};

pub(crate) struct Hooks;

impl HookCodec for Hooks {
    fn events(&self) -> Vec<&str> {
        vec!["SessionStart", "UserPromptSubmit", "PreCompact", "PostCompact", "Stop", "SessionEnd"]
    }

    fn edits(&self, _: &Host, installation: &Installation, command: &HookCommand) -> Vec<Edit> {
        let file = installation.home.join("extensions").join(format!("{}.ts", command.name));
        vec![command.plugin(file, include_str!("extension.ts"))]
    }
}

//! What several targets need.

use std::sync::LazyLock;

use terret_core::Registry;

/// Every built-in harness, listed again so that the targets need not build the whole program.
pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let compiled = Registry::default()
        .with(terret_codex::Codex)
        .with(terret_claude_code::ClaudeCode)
        .with(terret_opencode::OpenCode)
        .with(terret_gemini::Gemini)
        .with(terret_pi::Pi)
        .with(terret_cursor::Cursor)
        .with(terret_kiro::Kiro);
    terret_manifest::built_in().into_iter().fold(compiled, Registry::with)
});

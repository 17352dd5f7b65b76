//! terret with the real Codex and Claude Code, and only the model stubbed. Run by `cargo xtask live`.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "tests fail by panicking")]

mod isolation;
mod main_job;
mod obstacles;
mod world;

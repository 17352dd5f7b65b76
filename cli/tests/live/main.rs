//! terret with the real harnesses, and only the model stubbed. Run by `cargo xtask live`.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "tests fail by panicking")]

mod canaries;
mod choices;
mod drivers;
mod every_harness;
mod gemini;
mod hooks;
mod isolation;
mod main_job;
mod manifests;
mod obstacles;
mod opencode;
mod opencode_logins;
mod pi;
mod reminders;
mod remote;
mod tasks;
mod world;

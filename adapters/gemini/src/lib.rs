//! Gemini CLI for terret.

use terret_core::{Harness, Host, Installation};

/// The Gemini CLI adapter.
#[derive(Debug, Default)]
pub struct Gemini;

impl Harness for Gemini {
    fn id(&self) -> &str {
        "gemini"
    }

    fn name(&self) -> &str {
        "Gemini CLI"
    }

    fn locate(&self, host: &Host) -> Installation {
        Installation::at(host.home().join(".gemini")).with_program(host, &["gemini"])
    }
}

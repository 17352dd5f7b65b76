//! Quill for terret.

mod config;
mod sessions;

use terret_core::{ConfigWriter, Harness, Host, Installation, Samples, SessionSource, Verification};

/// The adapter.
#[derive(Debug, Default)]
pub struct Quill;

impl Harness for Quill {
    fn id(&self) -> &str {
        "quill"
    }

    fn name(&self) -> &str {
        "Quill"
    }

    fn locate(&self, host: &Host) -> Installation {
        Installation::standard(host, "quill", "QUILL_HOME", ".quill")
    }

    fn verification(&self) -> Verification {
        Verification::Samples
    }

    fn samples(&self) -> Option<Samples> {
        Some(terret_core::samples!("$CARGO_MANIFEST_DIR/samples"))
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        Some(&sessions::Chats)
    }

    fn config(&self) -> Option<&dyn ConfigWriter> {
        Some(&config::Config)
    }
}

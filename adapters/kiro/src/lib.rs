//! Kiro for terret.

use terret_core::{Harness, Host, Installation};

/// The Kiro adapter.
#[derive(Debug, Default)]
pub struct Kiro;

impl Harness for Kiro {
    fn id(&self) -> &str {
        "kiro"
    }

    fn name(&self) -> &str {
        "Kiro"
    }

    fn locate(&self, host: &Host) -> Installation {
        Installation::standard(host, "kiro-cli", "KIRO_HOME", ".kiro")
    }
}

//! Pi for terret.

use terret_core::{Harness, Host, Installation};

/// The Pi adapter.
#[derive(Debug, Default)]
pub struct Pi;

impl Harness for Pi {
    fn id(&self) -> &str {
        "pi"
    }

    fn name(&self) -> &str {
        "Pi"
    }

    fn locate(&self, host: &Host) -> Installation {
        Installation::standard(host, "pi", "PI_CODING_AGENT_DIR", ".pi/agent")
    }
}

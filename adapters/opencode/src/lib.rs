//! OpenCode for terret.

use terret_core::{Harness, Host, Installation};

/// The OpenCode adapter.
#[derive(Debug, Default)]
pub struct OpenCode;

impl Harness for OpenCode {
    fn id(&self) -> &str {
        "opencode"
    }

    fn name(&self) -> &str {
        "OpenCode"
    }

    fn locate(&self, host: &Host) -> Installation {
        Installation::at(host.xdg_dir("XDG_DATA_HOME", ".local/share").join("opencode"))
            .with_program(host, &["opencode"])
    }
}

//! Cursor for terret.

use terret_core::{Harness, Host, Installation};

/// The Cursor adapter.
#[derive(Debug, Default)]
pub struct Cursor;

impl Harness for Cursor {
    fn id(&self) -> &str {
        "cursor"
    }

    fn name(&self) -> &str {
        "Cursor"
    }

    fn locate(&self, host: &Host) -> Installation {
        Installation::at(host.home().join(".cursor")).with_program(host, &["cursor-agent"])
    }
}

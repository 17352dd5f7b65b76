//! Where a test can stop a run, slow it, or come between it and the hub. Without the `faults` feature,
//! none of this does anything.
//!
//! `TERRET_FAULTS` is a list like `stop=3,hub=lose-reply,slow=100`.

use std::io::Write as _;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use terret_hub::HubError;
use terret_model::{Delivery, Receipt};

use crate::Capture;

static STEPS: AtomicU64 = AtomicU64::new(0);

impl Capture<'_> {
    fn fault(&self, name: &str) -> Option<&str> {
        let faults = self.host.variable("TERRET_FAULTS").filter(|_| cfg!(feature = "faults"))?.to_str()?;
        faults.split(',').find_map(|fault| fault.strip_prefix(name)?.strip_prefix('='))
    }

    /// At the step that `stop` counts to, says so on stderr and waits to be killed.
    pub fn step(&self, name: &str) {
        if self.fault("stop").is_some_and(|stop| stop.parse() == Ok(STEPS.fetch_add(1, Ordering::Relaxed))) {
            let _ = writeln!(std::io::stderr(), "stopped {name}");
            loop {
                std::thread::park();
            }
        }
    }

    /// How much longer than it did each call is taken to have lasted.
    pub(crate) fn added_delay(&self) -> Duration {
        Duration::from_secs(self.fault("slow").and_then(|seconds| seconds.parse().ok()).unwrap_or(0))
    }

    /// Hands a payload to the hub.
    pub(crate) fn send(&self, delivery: &Delivery) -> Result<Receipt, HubError> {
        let (accept, no_reply) =
            (|| self.authority.accept(delivery, self.host), HubError::Away("the hub did not answer".into()));
        match self.fault("hub") {
            None => accept(),
            Some("lose-reply") => accept().and(Err(no_reply)),
            Some("repeat") => accept().and_then(|_| accept()),
            Some("other-reply") => Ok(Receipt { receipt_id: "another".into(), digest: "another".into() }),
            Some(_) => Err(no_reply),
        }
    }
}

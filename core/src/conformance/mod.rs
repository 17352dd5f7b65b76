//! The checks that every adapter must pass, chosen by what the adapter can do.
//!
//! `terret harness check NAME` runs them, and so does an adapter's own test:
//!
//! ```
//! # use terret_core::{Harness, Host, Installation};
//! # struct Quill;
//! # impl Harness for Quill {
//! #     fn id(&self) -> &str { "quill" }
//! #     fn name(&self) -> &str { "Quill" }
//! #     fn locate(&self, host: &Host) -> Installation { Installation::at(host.home().join(".quill")) }
//! # }
//! let report = terret_core::conformance::Suite::default().check(&Quill);
//! assert!(report.passed(), "{report}");
//! ```
//!
//! Everything happens in a throwaway home, with made-up keys and a loopback endpoint for a model.

mod archive;
mod awkward;
mod endpoint;
mod expected;
mod hooks;
mod identity;
mod isolation;
mod scratch;
mod sessions;
mod wiring;

use std::ffi::OsString;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Serialize;

use crate::{Harness, Host, Samples};

/// How to check.
#[derive(Debug, Clone, Default)]
pub struct Suite {
    path: Option<OsString>,
    samples: Option<Samples>,
    every_byte: bool,
}

impl Suite {
    /// Lets the check of preparation run the harness's program from this host's `PATH`. Nothing else
    /// of the host is used.
    #[must_use]
    pub fn with_programs_of(mut self, host: &Host) -> Self {
        self.path = host.variable("PATH").map(Into::into);
        self
    }

    /// Uses these samples in place of the adapter's own.
    #[must_use]
    pub fn with_samples(mut self, samples: Samples) -> Self {
        self.samples = Some(samples);
        self
    }

    /// Cuts each sample at every byte, which takes minutes, and not only at line ends and some places between.
    #[must_use]
    pub fn cutting_at_every_byte(mut self) -> Self {
        self.every_byte = true;
        self
    }

    /// Runs the cases that apply. Call it outside any async runtime.
    pub fn check(&self, harness: &dyn Harness) -> Report {
        let samples = self.samples.clone().or_else(|| harness.samples()).unwrap_or_default();
        let mut report = Report { harness: harness.id().to_owned(), cases: Vec::new() };
        report.run("identity", || identity::check(harness));
        if let Some(source) = harness.sessions() {
            let stores = sessions::Stores { harness, source, samples: &samples };
            report.run("samples", || stores.each(sessions::match_expected));
            report.run("cut-reading", || stores.each(|store| sessions::survive_cuts(store, self.every_byte)));
            report.run("file-order", || stores.each(sessions::read_in_any_order));
            report.run("read-only", || stores.each(sessions::leave_no_trace));
            report.run("damage", || stores.each(sessions::survive_damage));
        }
        if harness.config().is_some() || harness.hooks().is_some() {
            report.run("install-twice", || wiring::install_twice(harness));
            report.run("uninstall", || wiring::uninstall(harness));
            report.run("two-bases", || wiring::two_bases(harness));
        }
        if let Some(codec) = harness.hooks() {
            report.run("hook-events", || hooks::match_samples(codec, &samples));
            report.run("hook-answers", || hooks::answer(codec));
        }
        if let Some(preparer) = harness.preparer() {
            report.run("isolation", || isolation::check(harness, preparer, &samples, self.path.as_deref()));
        }
        report
    }
}

/// How an adapter did. It displays as one line a case.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The harness's id.
    pub harness: String,
    /// The cases that apply to it.
    pub cases: Vec<Case>,
}

/// One check.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// Its name, such as `cut-reading`.
    pub name: String,
    /// How it went.
    pub outcome: Outcome,
    /// Why it failed or was skipped.
    pub detail: Option<String>,
}

/// How a [`Case`] went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// The adapter did right.
    Passed,
    /// It did wrong.
    Failed,
    /// Samples or a program that the case needs are missing, so it says nothing.
    Skipped,
}

impl Report {
    /// Whether no case failed.
    pub fn passed(&self) -> bool {
        self.cases.iter().all(|case| case.outcome != Outcome::Failed)
    }

    fn run(&mut self, name: &str, case: impl FnOnce() -> Verdict) {
        let verdict = catch_unwind(AssertUnwindSafe(case)).unwrap_or_else(|_| fail("the adapter panicked"));
        let (outcome, detail) = match verdict {
            Ok(()) => (Outcome::Passed, None),
            Err(Halt::Fail(why)) => (Outcome::Failed, Some(why)),
            Err(Halt::Skip(why)) => (Outcome::Skipped, Some(why)),
        };
        self.cases.push(Case { name: name.to_owned(), outcome, detail });
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cases.iter().try_for_each(|case| {
            let outcome = match case.outcome {
                Outcome::Passed => "ok",
                Outcome::Failed => "FAILED",
                Outcome::Skipped => "skipped",
            };
            let detail = case.detail.as_ref().map_or_else(String::new, |detail| format!(": {detail}"));
            writeln!(f, "{outcome:<8}{}{detail}", case.name)
        })
    }
}

type Verdict<T = ()> = Result<T, Halt>;

/// Why a case ends early.
enum Halt {
    Fail(String),
    Skip(String),
}

impl From<std::io::Error> for Halt {
    fn from(error: std::io::Error) -> Self {
        Self::Fail(error.to_string())
    }
}

fn fail<T>(why: impl Into<String>) -> Verdict<T> {
    Err(Halt::Fail(why.into()))
}

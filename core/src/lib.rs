//! What an adapter needs to teach terret one harness, that is, one coding agent.
//!
//! An adapter implements [`Harness`], and any of its parts:
//!
//! - [`SessionSource`] finds sessions and streams their [`Turn`]s to a [`TurnSink`].
//! - [`ConfigWriter`] describes the [`Edit`]s that wire terret in. The editors in [`edit`] carry them out.
//! - [`HookCodec`] wires `terret hook` in, and turns the harness's payloads into [`HookEvent`]s.
//! - [`Preparer`] makes one isolated model call, with programs that the [`Runner`] starts.
//!
//! Everything about the machine comes in as a [`Host`].
//!
//! ```
//! use terret_core::{Harness, Host, Installation, Registry};
//!
//! struct Quill;
//!
//! impl Harness for Quill {
//!     fn id(&self) -> &str { "quill" }
//!     fn name(&self) -> &str { "Quill" }
//!     fn locate(&self, host: &Host) -> Installation {
//!         Installation::standard(host, "quill", "QUILL_HOME", ".quill")
//!     }
//! }
//!
//! let registry = Registry::default().with(Quill);
//! let installation = registry.find("QUILL").unwrap().locate(&Host::new("/home/ana"));
//! assert_eq!(installation.home, std::path::Path::new("/home/ana/.quill"));
//! ```

mod config;
pub mod conformance;
mod digest;
pub mod edit;
mod finding;
mod harness;
mod hook;
mod host;
mod installation;
pub mod jsonl;
mod long_strings;
pub mod native_id;
#[doc(hidden)]
pub mod own_toml;
mod prepare;
mod runner;
mod samples;
mod session;
pub mod sqlite;

pub use config::{ConfigWriter, Edit, Remote, Wiring};
pub use digest::digest;
pub use finding::{Finding, Level};
pub use harness::{Harness, Registry, Verification, is_valid_id};
pub use hook::{
    HookCodec, HookCommand, HookEvent, Moment, Shell, StartCause, TurnNews, TurnStep, common_answer,
};
pub use host::{Host, Platform};
#[doc(hidden)]
pub use include_dir as __include_dir;
pub use installation::Installation;
pub use prepare::{
    Account, Launcher, Obstacle, PrepareError, Preparer, Reasoning, Reply, Request, endpoint_host,
    is_valid_model,
};
pub use runner::{Dialogue, Invocation, Job, Output, RunError, Runner};
pub use samples::Samples;
pub use session::{
    Answer, Command, Discovery, Lineage, Reading, SessionInfo, SessionSource, Skipped, TouchedFile,
    Transcript, Turn, TurnSink, Usage,
};

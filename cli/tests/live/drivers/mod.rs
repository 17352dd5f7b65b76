//! How a test sets up and runs each real program.

pub(crate) mod claude_code;
pub(crate) mod codex;
pub(crate) mod copilot;
pub(crate) mod gemini;
pub(crate) mod opencode;
pub(crate) mod pi;
pub(crate) mod qwen_code;

use terret_fixtures::Run;

use crate::world::World;

pub(crate) struct Driver {
    /// The harness's id.
    pub(crate) harness: &'static str,
    /// The program's name on PATH.
    pub(crate) program: &'static str,
    /// Puts the program on PATH, signs it in to the stub with [`Self::key`], and trusts the project.
    pub(crate) set_up: fn(&mut World),
    /// A made-up key that no other driver uses, so that a request shows whose it is.
    pub(crate) key: &'static str,
    /// Holds a session of one turn, in which terret's tools may be called.
    pub(crate) converse: fn(&World, &str) -> Run,
    /// Whether the program itself says that it has the server `terret`.
    pub(crate) has_server: fn(&World) -> bool,
}

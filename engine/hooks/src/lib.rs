//! What terret does at a harness's events: where it may act, what it tells the model, and what it notes.
//!
//! Nothing here reads a transcript, starts a runtime or reaches a network. The caller keeps the deadline.

mod gate;
pub mod log;
mod responder;
mod sessions;

pub use gate::{Gate, OPT_OUT_FILE, is_disabled};
pub use responder::Responder;

//! terret's pages, and the loopback server that guards their API. What the API answers is the caller's business.
//!
//! The pages' source is in `app`. Its build, `dist`, is committed, so that compiling terret needs no Node.

mod api;
mod assets;
mod guard;
mod server;

pub use self::api::{Api, Call, Failure};
pub use self::assets::{Page, pages};
pub use self::server::Server;

//! Where a base's records live: in its embedded hub, or in a served one of which it keeps a replica.
//!
//! Reads are always local. Only writes and [`Authority::exchange`] use the network.

mod authority;
mod client;
mod connection;
mod exchange;
mod moving;
mod outbox;

pub use authority::Authority;
pub use client::{Client, project_headers, with_query};
pub use connection::{Connection, Stage, Switch};
pub use exchange::Exchanged;
pub use moving::{Left, Uploaded};
pub use outbox::{Pending, PendingState};

type Result<T, E = terret_hub::HubError> = std::result::Result<T, E>;

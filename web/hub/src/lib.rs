//! The hub behind HTTP: the embedded hub's rules, for many users, on SQLite or PostgreSQL.
//!
//! All state is in the database, so any number of replicas can serve it.

mod accounts;
mod api;
mod caller;
mod database;
mod mcp;
mod metrics;
mod postgres;
mod projects;
mod routes;
mod serve;
mod teams;

pub use accounts::{Key, KeyTerms, Operator};
pub use database::Database;
pub use serve::{Options, serve};
pub use teams::Team;

/// The name of a SQLite hub's file in its base.
pub const SQLITE_FILE: &str = "served.db";

/// The OpenAPI document of the routes under `/v1`.
pub fn openapi() -> serde_json::Value {
    routes::api().document()
}

type Result<T, E = terret_hub::HubError> = std::result::Result<T, E>;

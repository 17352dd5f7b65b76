//! A base is one named memory: a folder with `terret.toml` and its databases.

mod base;
pub mod database;
mod error;
pub mod files;
mod homes;
mod lock;
mod settings;

pub use base::{Base, data_folder};
pub use error::{Error, Result};
pub use homes::Home;
pub use lock::Lock;
pub use settings::{Setting, Settings};

//! A base is one named memory: a folder with `terret.toml` and its databases.

mod base;
mod catalog;
pub mod database;
mod error;
pub mod files;
mod guidance;
mod homes;
pub mod keys;
mod lock;
mod set;
mod settings;

pub use base::{Base, KEY_FILE, data_folder};
pub use catalog::{Stillness, catalog_file};
pub use error::{Error, Result};
pub use guidance::Guidance;
pub use homes::{Home, UserFolders};
pub use lock::Lock;
pub use set::Setting;
pub use settings::{LONGEST_INTERVAL, Settings, TaskBudget};

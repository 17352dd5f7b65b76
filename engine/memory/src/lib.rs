//! Writing records by hand, listing them, and finding them. Reads are synchronous and local.

mod add;
mod find;
mod standing;

use terret_base::{Base, Result};
use terret_hub::{Hub, SqliteStore};
use terret_model::Record;

pub use add::{AddError, Author, Note};

/// A base's records.
pub struct Memory {
    hub: Hub<SqliteStore>,
}

impl Memory {
    /// Opens them.
    pub fn open(base: &Base) -> Result<Self> {
        Ok(Self { hub: Hub::embedded(base)? })
    }

    /// How many records there are.
    pub fn count(&self) -> Result<usize> {
        self.hub.store().count()
    }

    /// The record with this id.
    pub fn record(&self, id: &str) -> Result<Option<Record>> {
        self.hub.store().record(id)
    }

    /// The records of one project, or of all, whatever their status, the last stored first.
    pub fn list(&self, project: Option<&str>) -> Result<Vec<Record>> {
        self.hub.store().records(project)
    }
}

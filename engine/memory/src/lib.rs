//! Writing records by hand, reviewing them, and finding them. Reads are synchronous and local, and give
//! records their private names back.

mod add;
mod copies;
mod files;
mod find;
mod freshness;
mod review;
mod standing;
mod transfer;

use terret_aliases::{Dictionary, Names};
use terret_base::{Base, Result};
use terret_hub::{Hub, SqliteStore};
use terret_model::{ProjectRef, Record};

pub use add::{AddError, Author, Note};
pub use copies::{group_copies, independent_sources};
pub use find::{Match, Search, information, share, telling};
pub use freshness::Freshness;
pub use review::{Doubt, past_time};

/// A base's records.
pub struct Memory {
    base: Base,
    hub: Hub<SqliteStore>,
    names: Names,
}

impl Memory {
    /// Opens them.
    pub fn open(base: &Base) -> Result<Self> {
        let names = Dictionary::existing(base)?.map(|dictionary| dictionary.names()).transpose()?;
        Ok(Self { base: base.clone(), hub: Hub::embedded(base)?, names: names.unwrap_or_default() })
    }

    /// How many records there are.
    pub fn count(&self) -> Result<usize> {
        self.hub.store().count()
    }

    /// The record with this id.
    pub fn record(&self, id: &str) -> Result<Option<Record>> {
        Ok(self.hub.store().record(id)?.map(|record| self.names.restore(record)))
    }

    /// A record's earlier versions, the latest first.
    pub fn earlier_versions(&self, id: &str) -> Result<Vec<Record>> {
        self.hub.store().earlier_versions(id).map(|records| self.restored(records))
    }

    /// The last record of the accepted range that holds this turn.
    pub fn last_record_near(&self, turn_key: &str) -> Result<Option<Record>> {
        Ok(self.hub.store().last_record_near(turn_key)?.map(|record| self.names.restore(record)))
    }

    /// The records of one project, or of all, whatever their status, the last stored first.
    pub fn list(&self, project: Option<&str>) -> Result<Vec<Record>> {
        self.hub.store().records(project).map(|records| self.restored(records))
    }

    /// Gives one project's records and private names to another, and says how many records there were.
    pub fn move_records(&mut self, from: &str, into: &ProjectRef) -> Result<usize> {
        let mut into = into.clone();
        Dictionary::existing(&self.base)?
            .map(|dictionary| dictionary.move_names(from, &into.id))
            .transpose()?;
        self.hide_names([], &mut into)?;
        self.hub.move_records(from, &into)
    }

    fn restored(&self, records: Vec<Record>) -> Vec<Record> {
        records.into_iter().map(|record| self.names.restore(record)).collect()
    }
}

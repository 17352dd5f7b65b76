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
use terret_core::Host;
use terret_hub::{Hub, HubError};
use terret_model::{ProjectRef, Record};
use terret_remote::Authority;

pub use add::{AddError, Author, Note};
pub use copies::{group_copies, independent_sources};
pub use find::{Match, Search, information, share, telling};
pub use freshness::Freshness;
pub use review::{Doubt, past_time};

/// A base's records, or one user's on a served hub.
pub struct Memory {
    base: Option<Base>,
    authority: Authority,
    names: Names,
}

/// How fresh the copy of a served hub's records is.
#[derive(Debug, Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Replica {
    /// When it was last level with the hub, if ever.
    pub synced_at: Option<jiff::Timestamp>,
}

impl std::fmt::Display for Replica {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.synced_at {
            Some(at) => write!(f, "Records are the hub's as of {}.", at.strftime("%Y-%m-%d %H:%M UTC")),
            None => f.write_str("The hub's records have not arrived yet."),
        }
    }
}

impl Memory {
    /// Opens a base's.
    pub fn open(base: &Base) -> Result<Self> {
        let names = Dictionary::existing(base)?.map(|dictionary| dictionary.names()).transpose()?;
        Ok(Self {
            base: Some(base.clone()),
            authority: Authority::open(base)?,
            names: names.unwrap_or_default(),
        })
    }

    /// Those that a served hub shows one user. It knows no private names.
    pub fn served(hub: Hub) -> Self {
        Self { base: None, authority: hub.into(), names: Names::default() }
    }

    /// The hub or replica that is read, with aliases in place of names.
    pub fn hub(&self) -> &Hub {
        self.authority.hub()
    }

    /// `None` unless they are read from a replica.
    pub fn replica(&self) -> Result<Option<Replica>> {
        let state = self.authority.connection().map(|_| self.hub().replica_state()).transpose()?;
        Ok(state.map(|state| Replica { synced_at: state.synced_at }))
    }

    /// How many records there are.
    pub fn count(&self) -> Result<usize> {
        self.count_in(None)
    }

    /// The record with this id.
    pub fn record(&self, id: &str) -> Result<Option<Record>> {
        Ok(self.hub().record(id)?.map(|record| self.names.restore(record)))
    }

    /// A record's earlier versions, the latest first.
    pub fn earlier_versions(&self, id: &str) -> Result<Vec<Record>> {
        self.hub().earlier_versions(id).map(|records| self.restored(records))
    }

    /// The last record of the accepted range that holds this turn.
    pub fn last_record_near(&self, turn_key: &str) -> Result<Option<Record>> {
        Ok(self.hub().last_record_near(turn_key)?.map(|record| self.names.restore(record)))
    }

    /// The records of one project, or of all, whatever their status, the last stored first.
    pub fn list(&self, project: Option<&str>) -> Result<Vec<Record>> {
        self.hub().records(project).map(|records| self.restored(records))
    }

    /// Gives one project's records and private names to another, and says how many records there were.
    pub fn move_records(&mut self, from: &str, into: &ProjectRef, host: &Host) -> Result<usize, HubError> {
        let (Some(base), mut into) = (self.base.clone(), into.clone()) else { return Ok(0) };
        Dictionary::existing(&base)?.map(|dictionary| dictionary.move_names(from, &into.id)).transpose()?;
        self.hide_names([], &mut into)?;
        self.authority.move_records(&base, from, &into, host)
    }

    fn restored(&self, records: Vec<Record>) -> Vec<Record> {
        records.into_iter().map(|record| self.names.restore(record)).collect()
    }
}

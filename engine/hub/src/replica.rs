//! A base's copy of what its hub lets it see. It is written only from the change feed, and by erasing.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terret_base::{Base, Result};
use terret_model::hub::{Feed, FeedSource};

use crate::{Hub, Kept, OWN_SOURCE, Sqlite, Writer, values};

const FILE: &str = "replica.db";

const TABLES: [&str; crate::FORMAT] = ["
    -- One row, of JSON. It commits together with the records.
    CREATE TABLE replica (state TEXT NOT NULL) STRICT;
    INSERT INTO replica VALUES ('{}');

    CREATE TABLE sources (source TEXT NOT NULL, record TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE) STRICT;
    CREATE INDEX records_by_source ON sources (source);
"];

/// Where a replica stands.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReplicaState {
    /// The feed's cursor.
    pub cursor: Option<String>,
    /// When it was last level with the hub.
    pub synced_at: Option<Timestamp>,
    /// This base's id for each of the hub's projects.
    pub projects: BTreeMap<String, String>,
    /// Records have gone, and their traces are not yet wiped.
    pub is_unwiped: bool,
}

impl Hub {
    /// A base's replica. Its records are the hub's to change, so its rules are only [rehearsed](Self::rehearse).
    pub fn replica(base: &Base) -> Result<Self> {
        Ok(Self::local(Sqlite::open(&base.file(FILE)?, TABLES)?))
    }

    /// The same, unless the base has never had one.
    pub fn existing_replica(base: &Base) -> Result<Option<Self>> {
        base.path().join(FILE).exists().then(|| Self::replica(base)).transpose()
    }

    /// Where this replica stands.
    pub fn replica_state(&self) -> Result<ReplicaState> {
        Ok(self.sql().one("SELECT state FROM replica", &[], |row| row.json(0))?.unwrap_or_default())
    }

    /// Changes that.
    pub fn change_replica_state(&self, change: impl FnOnce(&mut ReplicaState)) -> Result<()> {
        self.sql().atomically(|| {
            let mut state = self.replica_state()?;
            change(&mut state);
            self.put_replica_state(&state)
        })
    }

    fn put_replica_state(&self, state: &ReplicaState) -> Result<()> {
        self.sql().run("UPDATE replica SET state = ?1", values![serde_json::to_string(state)?]).map(drop)
    }

    /// Takes in the page that followed the cursor `after`, unless another process has done so. Says how many records went
    /// with a source that has ended or starts afresh.
    pub fn take_page(
        &self,
        after: Option<&str>,
        page: Feed,
        projects: BTreeMap<String, String>,
        now: Timestamp,
    ) -> Result<usize> {
        self.write(now, |writer| {
            let mut state = self.replica_state()?;
            if state.cursor.as_deref() != after {
                return Ok(0);
            }
            let lasting: Vec<String> = page.sources.iter().filter(|own| !own.restarts).map(|own| own.id.clone()).collect();
            let sql = "SELECT record FROM sources WHERE source IN (
                           SELECT DISTINCT source FROM sources WHERE source NOT IN (SELECT value FROM json_each(?1)))";
            let dropped = writer.sql.texts(sql, values![&lasting[..]])?;
            for id in &dropped {
                state.is_unwiped |= writer.drop_record(id)?;
            }
            for source in page.sources {
                state.is_unwiped |= writer.take_changes(source, &projects)?;
            }
            (state.cursor, state.projects) = (Some(page.cursor), projects);
            state.synced_at = if page.more { state.synced_at } else { Some(now) };
            self.put_replica_state(&state).map(|()| dropped.len())
        })
    }

    /// Erases all that this replica holds, so that the feed fills it anew.
    pub fn empty_replica(&self, now: Timestamp) -> Result<()> {
        self.erase_everything(now, || self.put_replica_state(&ReplicaState::default()))
    }

    /// Whether the hub has erased the record with this id.
    pub fn was_erased(&self, id: &str) -> Result<bool> {
        Ok(self.sql().int("SELECT count(*) FROM erased_records WHERE id = ?1", values![id])? > 0)
    }
}

impl Writer<'_> {
    /// Says whether a record has gone.
    fn take_changes(&mut self, source: FeedSource, projects: &BTreeMap<String, String>) -> Result<bool> {
        let (is_own, mut has_lost) = (source.id == OWN_SOURCE, false);
        if is_own && source.restarts {
            for table in ["held_turns", "receipts", "erased_records"] {
                self.sql.run(&format!("DELETE FROM {table}"), &[])?;
            }
        }
        for id in &source.gone {
            // A teammate's record may have moved from one shared project to another.
            let sql = "SELECT count(*) FROM sources WHERE record = ?1 AND source = ?2";
            if is_own {
                has_lost |= self.erase_record(id, &[])?;
            } else if self.sql.int(sql, values![id, &source.id])? > 0 {
                has_lost |= self.drop_record(id)?;
            }
        }
        for mut whole in source.records {
            for version in whole.exported.versions_mut() {
                let own = version.project.as_ref().and_then(|project| projects.get(project));
                version.project = own.cloned().or(version.project.take());
            }
            let (exported, receipt, item_ref) = (whole.exported, whole.receipt_id, whole.item_ref);
            let kept = Kept { record: exported.record, receipt, item_ref, is_users: exported.reviewed };
            self.record(&kept.record.id)?;
            self.put_whole(&kept, &exported.earlier_versions)?;
            self.sql.run(
                "INSERT OR REPLACE INTO sources VALUES (?1, ?2)",
                values![&source.id, &kept.record.id],
            )?;
        }
        source.holdings.iter().try_for_each(|holding| self.put_holding(holding))?;
        Ok(has_lost)
    }
}

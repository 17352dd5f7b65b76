use rusqlite::Connection;
use terret_base::database::{self, Durability, Query as _, json_column};
use terret_base::{Base, Error, Result};
use terret_model::{Holding, Kind, Record, TurnRef};

use crate::{HubError, Store, Transaction};

const MIGRATIONS: &[&str] = &["
    CREATE TABLE owners (owner TEXT PRIMARY KEY, sequence INTEGER NOT NULL) STRICT;

    CREATE TABLE receipts (
        id TEXT PRIMARY KEY,
        owner TEXT NOT NULL,
        digest TEXT NOT NULL,
        delivery TEXT NOT NULL,
        accepted_at TEXT NOT NULL,
        UNIQUE (owner, digest)
    ) STRICT;

    CREATE TABLE held_turns (
        owner TEXT NOT NULL,
        turn_key TEXT NOT NULL,
        receipt TEXT NOT NULL REFERENCES receipts,
        turn INTEGER NOT NULL,
        turn_digest TEXT NOT NULL,
        PRIMARY KEY (owner, turn_key)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX held_turns_by_receipt ON held_turns (receipt);

    -- body is the record's current version, as JSON. number is its row in record_terms.
    CREATE TABLE records (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        owner TEXT NOT NULL,
        sequence INTEGER NOT NULL,
        project TEXT,
        receipt TEXT REFERENCES receipts,
        item_ref TEXT,
        is_users INTEGER NOT NULL,
        body TEXT NOT NULL,
        wording TEXT NOT NULL,
        UNIQUE (owner, sequence)
    ) STRICT;
    CREATE INDEX records_by_project ON records (project);
    CREATE INDEX records_by_kind ON records (project, body ->> 'kind', body ->> 'status' = 'approved');
    CREATE INDEX pinned_records ON records (project) WHERE body ->> 'pinned';
    CREATE INDEX records_by_wording ON records (wording);
    CREATE INDEX records_by_receipt ON records (receipt);

    CREATE TABLE earlier_versions (record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE, body TEXT NOT NULL) STRICT;
    CREATE INDEX earlier_versions_by_record ON earlier_versions (record);
    CREATE TRIGGER version_replaced AFTER UPDATE OF body ON records WHEN old.body ->> 'versionId' != new.body ->> 'versionId'
    BEGIN INSERT INTO earlier_versions VALUES (old.number, old.body); END;

    -- What is left of an erased record, so that its going is a change like any other.
    CREATE TABLE erased_records (id TEXT PRIMARY KEY, owner TEXT NOT NULL, sequence INTEGER NOT NULL) STRICT;
    CREATE TABLE purged_turns (owner TEXT NOT NULL, turn_key TEXT NOT NULL, PRIMARY KEY (owner, turn_key)) STRICT, WITHOUT ROWID;

    -- key is a hash of a request's id and of what it was aimed at.
    CREATE TABLE requests (owner TEXT NOT NULL, key TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (owner, key)) STRICT, WITHOUT ROWID;

    CREATE VIRTUAL TABLE record_terms USING fts5 (terms, content = '', contentless_delete = 1, tokenize = 'ascii');
    CREATE INDEX records_by_predecessor ON records (body ->> 'supersedes') WHERE body ->> 'supersedes' IS NOT NULL;

    -- Counting rows would be most of a search in a large base. project is '' for records that have none.
    CREATE TABLE record_counts (project TEXT PRIMARY KEY, records INTEGER NOT NULL) STRICT, WITHOUT ROWID;
    CREATE TRIGGER record_added AFTER INSERT ON records BEGIN
        INSERT INTO record_counts VALUES (coalesce(new.project, ''), 1) ON CONFLICT DO UPDATE SET records = records + 1;
    END;
    CREATE TRIGGER record_moved AFTER UPDATE OF project ON records WHEN old.project IS NOT new.project BEGIN
        UPDATE record_counts SET records = records - 1 WHERE project = coalesce(old.project, '');
        INSERT INTO record_counts VALUES (coalesce(new.project, ''), 1) ON CONFLICT DO UPDATE SET records = records + 1;
    END;
    CREATE TRIGGER record_erased AFTER DELETE ON records BEGIN
        UPDATE record_counts SET records = records - 1 WHERE project = coalesce(old.project, '');
    END;
"];

/// Records in the base's `hub.db`.
pub struct SqliteStore {
    pub(crate) connection: Connection,
}

impl SqliteStore {
    pub(crate) fn open(base: &Base) -> Result<Self> {
        Ok(Self { connection: database::open(&base.file("hub.db")?, MIGRATIONS, Durability::Full)? })
    }

    /// How many records there are.
    pub fn count(&self) -> Result<usize> {
        self.count_in(None)
    }

    /// The record with this id.
    pub fn record(&self, id: &str) -> Result<Option<Record>> {
        self.connection.first("SELECT body FROM records WHERE id = ?", [id], |row| json_column(row, 0))
    }

    /// Up to two ids that start so.
    pub fn ids_starting(&self, start: &str) -> Result<Vec<String>> {
        let sql = "SELECT id FROM records WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2";
        self.connection.all(sql, [start], |row| row.get(0))
    }

    /// Whether the user has written, judged or changed a record.
    pub fn is_users(&self, id: &str) -> Result<bool> {
        self.connection.value("SELECT count(*) > 0 FROM records WHERE id = ? AND is_users", [id])
    }

    /// A record's earlier versions, the latest first.
    pub fn earlier_versions(&self, id: &str) -> Result<Vec<Record>> {
        let sql = "SELECT body FROM earlier_versions WHERE record = (SELECT number FROM records WHERE id = ?) ORDER BY rowid DESC";
        self.connection.all(sql, [id], |row| json_column(row, 0))
    }

    /// The last record of the accepted range that holds this turn.
    pub fn last_record_near(&self, turn_key: &str) -> Result<Option<Record>> {
        let sql = "SELECT body FROM held_turns JOIN records USING (owner, receipt)
                   WHERE owner = ? AND turn_key = ? ORDER BY number DESC";
        self.connection.first(sql, [crate::LOCAL_OWNER, turn_key], |row| json_column(row, 0))
    }

    /// The records of one project, or of all, the last stored first.
    pub fn records(&self, project: Option<&str>) -> Result<Vec<Record>> {
        let sql = "SELECT body FROM records WHERE ?1 IS NULL OR project = ?1 ORDER BY number DESC";
        self.connection.all(sql, [project], |row| json_column(row, 0))
    }

    /// Up to `limit` of a project's records of one kind: the approved first, and then the last stored.
    pub fn of_kind(&self, project: &str, kind: Kind, limit: usize) -> Result<Vec<Record>> {
        let sql = "SELECT body FROM records WHERE project = ? AND body ->> 'kind' = ?
                   ORDER BY body ->> 'status' = 'approved' DESC, number DESC LIMIT ?";
        self.connection.all(sql, (project, kind.as_str(), limit), |row| json_column(row, 0))
    }

    /// A project's pinned records, the last stored first.
    pub fn pinned(&self, project: &str) -> Result<Vec<Record>> {
        let sql = "SELECT body FROM records INDEXED BY pinned_records WHERE project = ? AND body ->> 'pinned' ORDER BY number DESC";
        self.connection.all(sql, [project], |row| json_column(row, 0))
    }
}

impl Store for SqliteStore {
    fn write<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Transaction) -> Result<T, HubError>,
    ) -> Result<T, HubError> {
        let mut transaction = self.connection.transaction().map_err(Error::from)?;
        let result = work(&mut transaction)?;
        transaction.commit().map_err(Error::from)?;
        Ok(result)
    }

    fn scrub(&mut self) -> Result<()> {
        // Removed terms stay in the index until it is rewritten.
        self.connection.run("INSERT INTO record_terms (record_terms) VALUES ('optimize')", [])?;
        database::scrub(&self.connection)
    }

    fn holdings(&self, owner: &str, turn_keys: &[String]) -> Result<Vec<Holding>> {
        let sql = "SELECT receipt, turn, turn_key, turn_digest FROM held_turns WHERE receipt IN (
                       SELECT receipt FROM held_turns WHERE owner = ? AND turn_key IN (SELECT value FROM json_each(?)))
                   ORDER BY receipt, turn";
        let rows = self.connection.all(sql, [owner, &serde_json::to_string(turn_keys)?], |row| {
            Ok((
                row.get::<_, String>(0)?,
                TurnRef { turn: row.get(1)?, key: row.get(2)?, digest: row.get(3)? },
            ))
        })?;
        let holding = |rows: &[(String, TurnRef)]| Holding {
            receipt_id: rows[0].0.clone(),
            turns: rows.iter().map(|(_, turn)| turn.clone()).collect(),
        };
        Ok(rows.chunk_by(|a, b| a.0 == b.0).map(holding).collect())
    }
}

use jiff::Timestamp;
use rusqlite::Connection;
use terret_base::database::{self, Durability, Query as _, json_column};
use terret_base::{Base, Error, Result};
use terret_model::{Delivery, Kind, Receipt, Record};
use terret_text::{Analyzer, Query};

use crate::{HubError, Store, Transaction};

const MIGRATIONS: &[&str] = &["
    CREATE TABLE owners (owner TEXT PRIMARY KEY, sequence INTEGER NOT NULL) STRICT;

    CREATE TABLE receipts (
        id TEXT PRIMARY KEY,
        owner TEXT NOT NULL,
        digest TEXT NOT NULL,
        delivery TEXT NOT NULL,
        accepted_at TEXT NOT NULL
    ) STRICT;

    CREATE TABLE held_turns (
        owner TEXT NOT NULL,
        turn_key TEXT NOT NULL,
        receipt TEXT NOT NULL REFERENCES receipts,
        PRIMARY KEY (owner, turn_key)
    ) STRICT, WITHOUT ROWID;

    -- body is the record's current version, as JSON. number is its row in record_terms.
    CREATE TABLE records (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        owner TEXT NOT NULL,
        sequence INTEGER NOT NULL,
        project TEXT,
        receipt TEXT REFERENCES receipts,
        body TEXT NOT NULL,
        UNIQUE (owner, sequence)
    ) STRICT;
    CREATE INDEX records_by_project ON records (project);
    CREATE INDEX records_by_kind ON records (project, body ->> 'kind', body ->> 'status' = 'approved');
    CREATE INDEX pinned_records ON records (project) WHERE body ->> 'pinned';

    -- What is left of an erased record, so that its going is a change like any other.
    CREATE TABLE erased_records (id TEXT PRIMARY KEY, owner TEXT NOT NULL, sequence INTEGER NOT NULL) STRICT;

    CREATE VIRTUAL TABLE record_terms USING fts5 (terms, content = '', contentless_delete = 1, tokenize = 'ascii');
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
        self.connection.value("SELECT count(*) FROM records", [])
    }

    /// The record with this id.
    pub fn record(&self, id: &str) -> Result<Option<Record>> {
        self.connection.first("SELECT body FROM records WHERE id = ?", [id], |row| json_column(row, 0))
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

    /// Up to `limit` records that hold a term of the query, likely ones first. The caller ranks them.
    pub fn candidates(&self, query: &Query, project: Option<&str>, limit: usize) -> Result<Vec<Record>> {
        let Some(expression) = query.any_term_expression() else { return Ok(Vec::new()) };
        let sql = "SELECT body FROM record_terms CROSS JOIN records ON number = record_terms.rowid
                   WHERE record_terms MATCH ?1 AND (?2 IS NULL OR project = ?2) ORDER BY rank, number DESC LIMIT ?3";
        self.connection.all(sql, (expression, project, limit), |row| json_column(row, 0))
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

    fn held_turns(&self, owner: &str) -> Result<Vec<String>> {
        self.connection.all("SELECT turn_key FROM held_turns WHERE owner = ?", [owner], |row| row.get(0))
    }
}

impl Transaction for rusqlite::Transaction<'_> {
    fn receipt_for_turn(&mut self, owner: &str, turn_key: &str) -> Result<Option<Receipt>> {
        let sql = "SELECT id, digest FROM held_turns JOIN receipts ON id = receipt WHERE held_turns.owner = ? AND turn_key = ?";
        self.first(sql, [owner, turn_key], |row| Ok(Receipt { receipt_id: row.get(0)?, digest: row.get(1)? }))
    }

    fn put_receipt(
        &mut self,
        owner: &str,
        receipt: &Receipt,
        delivery: &Delivery,
        now: Timestamp,
    ) -> Result<()> {
        let row =
            (&receipt.receipt_id, owner, &receipt.digest, serde_json::to_string(delivery)?, now.to_string());
        self.run("INSERT INTO receipts VALUES (?, ?, ?, ?, ?)", row)?;
        for turn in &delivery.turns {
            self.run("INSERT INTO held_turns VALUES (?, ?, ?)", (owner, &turn.key, &receipt.receipt_id))?;
        }
        Ok(())
    }

    fn next_sequence(&mut self, owner: &str) -> Result<u64> {
        let sql = "INSERT INTO owners VALUES (?, 1) ON CONFLICT DO UPDATE SET sequence = sequence + 1 RETURNING sequence";
        self.value(sql, [owner])
    }

    fn put_record(
        &mut self,
        owner: &str,
        sequence: u64,
        record: &Record,
        receipt: Option<&Receipt>,
    ) -> Result<()> {
        let receipt = receipt.map(|receipt| &receipt.receipt_id);
        let row = (&record.id, owner, sequence, &record.project, receipt, serde_json::to_string(record)?);
        self.run("INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)?;
        let terms = Analyzer::default().terms(&record.searchable_text());
        self.run("INSERT INTO record_terms (rowid, terms) VALUES (?, ?)", (self.last_insert_rowid(), terms))
            .map(drop)
    }
}

use jiff::Timestamp;
use rusqlite::{Connection, Row};
use terret_base::database::{self, Durability, Query as _, json_column};
use terret_base::{Base, Error, Result};
use terret_model::{Delivery, Holding, Kind, Receipt, Record, TurnRef};
use terret_text::{Analyzer, Query};

use crate::{HubError, Kept, Store, Transaction};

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
        UNIQUE (owner, sequence)
    ) STRICT;
    CREATE INDEX records_by_project ON records (project);
    CREATE INDEX records_by_kind ON records (project, body ->> 'kind', body ->> 'status' = 'approved');
    CREATE INDEX pinned_records ON records (project) WHERE body ->> 'pinned';
    CREATE INDEX records_by_receipt ON records (receipt);

    CREATE TABLE earlier_versions (record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE, body TEXT NOT NULL) STRICT;
    CREATE INDEX earlier_versions_by_record ON earlier_versions (record);
    CREATE TRIGGER version_replaced AFTER UPDATE OF body ON records WHEN old.body ->> 'versionId' != new.body ->> 'versionId'
    BEGIN INSERT INTO earlier_versions VALUES (old.number, old.body); END;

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

const KEPT: &str = "SELECT body, receipt, item_ref, is_users FROM records WHERE owner = ?";

fn read_kept(row: &Row) -> rusqlite::Result<Kept> {
    Ok(Kept {
        record: json_column(row, 0)?,
        receipt: row.get(1)?,
        item_ref: row.get(2)?,
        is_users: row.get(3)?,
    })
}

fn read_receipt(row: &Row) -> rusqlite::Result<Receipt> {
    Ok(Receipt { receipt_id: row.get(0)?, digest: row.get(1)? })
}

impl Transaction for rusqlite::Transaction<'_> {
    fn receipt_for_digest(&mut self, owner: &str, digest: &str) -> Result<Option<Receipt>> {
        self.first(
            "SELECT id, digest FROM receipts WHERE owner = ? AND digest = ?",
            [owner, digest],
            read_receipt,
        )
    }

    fn turns_of(&mut self, owner: &str, receipt_id: &str) -> Result<Vec<String>> {
        let sql = "SELECT turn_key FROM held_turns WHERE owner = ? AND receipt = ?";
        self.all(sql, [owner, receipt_id], |row| row.get(0))
    }

    fn receipt_for_turn(&mut self, owner: &str, turn_key: &str) -> Result<Option<Receipt>> {
        let sql = "SELECT id, digest FROM held_turns JOIN receipts ON id = receipt WHERE held_turns.owner = ? AND turn_key = ?";
        self.first(sql, [owner, turn_key], read_receipt)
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
        for replaced in delivery.replaces.iter().flat_map(|replaces| &replaces.receipts) {
            self.run("DELETE FROM held_turns WHERE owner = ? AND receipt = ?", [owner, replaced])?;
        }
        for turn in &delivery.turns {
            let row = (owner, &turn.key, &receipt.receipt_id, turn.turn, &turn.digest);
            self.run("INSERT INTO held_turns VALUES (?, ?, ?, ?, ?)", row)?;
        }
        Ok(())
    }

    fn next_sequence(&mut self, owner: &str) -> Result<u64> {
        let sql = "INSERT INTO owners VALUES (?, 1) ON CONFLICT DO UPDATE SET sequence = sequence + 1 RETURNING sequence";
        self.value(sql, [owner])
    }

    fn record(&mut self, owner: &str, id: &str) -> Result<Option<Kept>> {
        self.first(&format!("{KEPT} AND id = ?"), [owner, id], read_kept)
    }

    fn records_of(&mut self, owner: &str, receipt_id: &str) -> Result<Vec<Kept>> {
        self.all(&format!("{KEPT} AND receipt = ? ORDER BY number"), [owner, receipt_id], read_kept)
    }

    fn put_record(&mut self, owner: &str, sequence: u64, kept: &Kept) -> Result<()> {
        let Kept { record, receipt, item_ref, is_users } = kept;
        let sql = "INSERT INTO records VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
                   ON CONFLICT (id) DO UPDATE SET sequence = ?3, project = ?4, receipt = ?5, item_ref = ?6, is_users = ?7, body = ?8
                   RETURNING number";
        let body = serde_json::to_string(record)?;
        let number: i64 = self
            .value(sql, (&record.id, owner, sequence, &record.project, receipt, item_ref, is_users, body))?;
        let terms = Analyzer::default().terms(&record.searchable_text());
        self.run("INSERT OR REPLACE INTO record_terms (rowid, terms) VALUES (?, ?)", (number, terms))
            .map(drop)
    }
}

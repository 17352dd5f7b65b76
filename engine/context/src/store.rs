//! The base's signing key, the references that an agent was last given, and records' vectors. No text is kept here.

use jiff::Timestamp;
use rusqlite::Connection;
use terret_base::database::{self, Durability, Query as _, json_column};
use terret_base::{Base, Result};
use terret_memory::Memory;

const FILE: &str = "recall.db";

const MIGRATIONS: &[&str] = &["
    CREATE TABLE signing (key BLOB NOT NULL) STRICT;
    INSERT INTO signing VALUES (randomblob(32));

    -- given is a JSON list of references.
    CREATE TABLE last_given (project TEXT PRIMARY KEY, at TEXT NOT NULL, given TEXT NOT NULL) STRICT;

    -- key is a hash of the model and the text. vector is 32-bit floats, little-endian.
    CREATE TABLE vectors (record TEXT PRIMARY KEY, key TEXT NOT NULL, vector BLOB NOT NULL) STRICT;
"];

pub(crate) struct Store {
    connection: Connection,
}

impl Store {
    pub(crate) fn open(base: &Base) -> Result<Self> {
        Ok(Self { connection: database::open(&base.file(FILE)?, MIGRATIONS, Durability::Redoable)? })
    }

    pub(crate) fn signer(&self) -> Result<crate::Signer> {
        self.connection.value("SELECT key FROM signing", []).map(crate::Signer)
    }

    pub(crate) fn note_given(&self, project: &str, at: Timestamp, references: Vec<&str>) -> Result<()> {
        let row = (project, at, serde_json::Value::from(references));
        self.connection.run("INSERT OR REPLACE INTO last_given VALUES (?, ?, ?)", row).map(drop)
    }

    pub(crate) fn vector(&self, record: &str, key: &str) -> Result<Option<Vec<f32>>> {
        let sql = "SELECT vector FROM vectors WHERE record = ? AND key = ?";
        let bytes: Option<Vec<u8>> = self.connection.first(sql, [record, key], |row| row.get(0))?;
        Ok(bytes.map(|bytes| bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect()))
    }

    /// Each is a record's id, a key and a vector.
    pub(crate) fn keep_vectors(&self, vectors: &[(String, String, Vec<f32>)]) -> Result<()> {
        vectors.iter().try_for_each(|(record, key, vector)| {
            let bytes: Vec<u8> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
            self.connection
                .run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", (record, key, bytes))
                .map(drop)
        })
    }

    pub(crate) fn last_given(&self, project: &str) -> Result<Option<(Timestamp, Vec<String>)>> {
        let sql = "SELECT at, given FROM last_given WHERE project = ?";
        self.connection.first(sql, [project], |row| Ok((row.get(0)?, json_column(row, 1)?)))
    }
}

/// Forgets what agents were last given, in every project, and the vectors of records that are gone.
pub fn forget_given(base: &Base) -> Result<()> {
    if !base.path().join(FILE).exists() {
        return Ok(());
    }
    let store = Store::open(base)?;
    store.connection.run("DELETE FROM last_given", [])?;
    let memory = Memory::open(base)?;
    for record in store.connection.all("SELECT record FROM vectors", [], |row| row.get::<_, String>(0))? {
        if memory.record(&record)?.is_none() {
            store.connection.run("DELETE FROM vectors WHERE record = ?", [record])?;
        }
    }
    database::scrub(&store.connection)
}

/// When an agent was last given anything, among each project's latest answers.
pub fn last_retrieval(base: &Base) -> Result<Option<Timestamp>> {
    if !base.path().join(FILE).exists() {
        return Ok(None);
    }
    let sql = "SELECT at FROM last_given WHERE json_array_length(given) > 0";
    Ok(Store::open(base)?.connection.all(sql, [], |row| row.get::<_, Timestamp>(0))?.into_iter().max())
}

//! Takes records, and the payloads that they came from, out of the embedded hub, or to another project.

use terret_base::Result;
use terret_base::database::Query as _;
use terret_model::ProjectRef;

use crate::{Hub, SqliteStore, Store as _, Transaction as _};

/// What is to be erased.
#[derive(Debug, Clone, Default)]
pub struct Doomed {
    /// Sessions, by `sessionRef`.
    pub sessions: Vec<String>,
    /// The keys of their turns, which may have been captured while a fork held them.
    pub turn_keys: Vec<String>,
    /// Projects, by id.
    pub projects: Vec<String>,
}

const RECEIPTS: &str = "
    SELECT receipts.id FROM receipts WHERE delivery ->> '$.payload.sessionRef' IN (SELECT value FROM json_each(?1))
        OR EXISTS (SELECT 1 FROM json_each(delivery, '$.turns') AS turn WHERE turn.value ->> 'key' IN (SELECT value FROM json_each(?2)))
        OR delivery ->> '$.project.id' IN (SELECT value FROM json_each(?3))
        OR id IN (SELECT receipt FROM records WHERE project IN (SELECT value FROM json_each(?3)))";

impl Doomed {
    /// The three lists as JSON, for `json_each`.
    pub fn parameters(&self) -> [String; 3] {
        [&self.sessions, &self.turn_keys, &self.projects]
            .map(|list| serde_json::Value::from(list.as_slice()).to_string())
    }
}

/// An agent's record, or an imported one, has no receipt and is known by what it cites.
fn records(connection: &rusqlite::Connection, doomed: &Doomed) -> Result<Vec<(String, String)>> {
    let sql = format!(
        "SELECT id, owner FROM records WHERE receipt IN ({RECEIPTS}) OR project IN (SELECT value FROM json_each(?3))
             OR EXISTS (SELECT 1 FROM json_each(body, '$.sources') AS source
                        WHERE coalesce(source.value ->> 'sessionRef', source.value ->> 'documentRef') IN (SELECT value FROM json_each(?1))
                           OR source.value ->> 'turnKey' IN (SELECT value FROM json_each(?2)))"
    );
    connection.all(&sql, doomed.parameters(), |row| Ok((row.get(0)?, row.get(1)?)))
}

impl Hub<SqliteStore> {
    /// How many records [`erase`](Self::erase) would take.
    pub fn count_doomed(&self, doomed: &Doomed) -> Result<usize> {
        Ok(records(&self.store.connection, doomed)?.len())
    }

    /// Erases the records and payloads from every byte of the file. Their turns stay held, so that none
    /// is paid for again.
    pub fn erase(&mut self, doomed: &Doomed) -> Result<()> {
        let mut transaction = self.store.connection.transaction()?;
        let doomed_records = records(&transaction, doomed)?;
        transaction.run(
            &format!("UPDATE receipts SET delivery = 'null' WHERE id IN ({RECEIPTS})"),
            doomed.parameters(),
        )?;
        for (id, owner) in doomed_records {
            let sequence = transaction.next_sequence(&owner)?;
            transaction.erase_record(&owner, sequence, &id, &[])?;
        }
        transaction.commit()?;
        self.store.scrub()
    }

    /// Gives one project's records to another, and says how many there were.
    pub fn move_records(&mut self, from: &str, into: &ProjectRef) -> Result<usize> {
        let mut transaction = self.store.connection.transaction()?;
        let moved = records(&transaction, &Doomed { projects: vec![from.to_owned()], ..Doomed::default() })?;
        for (id, owner) in &moved {
            let Some(mut kept) = transaction.record(owner, id)? else { continue };
            let record = &mut kept.record;
            (record.project, record.project_label) = (Some(into.id.clone()), Some(into.label.clone()));
            record.version_id = crate::new_id();
            let sequence = transaction.next_sequence(owner)?;
            transaction.put_record(owner, sequence, &kept)?;
        }
        transaction.commit()?;
        Ok(moved.len())
    }
}

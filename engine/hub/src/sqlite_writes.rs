//! The steps of a write, in SQLite.

use jiff::Timestamp;
use rusqlite::Row;
use terret_base::Result;
use terret_base::database::{Query as _, json_column};
use terret_model::{Delivery, Receipt, Record};

use crate::{Kept, Transaction, wording_key};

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
        let sql = "INSERT INTO records VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
                   ON CONFLICT (id) DO UPDATE SET sequence = ?3, project = ?4, receipt = ?5, item_ref = ?6, is_users = ?7, body = ?8, wording = ?9
                   RETURNING number";
        let body = serde_json::to_string(record)?;
        let number: i64 = self.value(
            sql,
            (
                &record.id,
                owner,
                sequence,
                &record.project,
                receipt,
                item_ref,
                is_users,
                body,
                wording_key(record),
            ),
        )?;
        crate::terms::index(self, number, record)
    }

    fn earlier_versions(&mut self, owner: &str, id: &str) -> Result<Vec<Record>> {
        let sql = "SELECT earlier.body FROM earlier_versions AS earlier JOIN records ON number = record
                   WHERE owner = ? AND id = ? ORDER BY earlier.rowid DESC";
        self.all(sql, [owner, id], |row| json_column(row, 0))
    }

    fn records_worded(&mut self, owner: &str, key: &str) -> Result<Vec<Kept>> {
        let sql = "SELECT body, receipt, item_ref, is_users FROM records INDEXED BY records_by_wording
                   WHERE owner = ? AND wording = ?";
        self.all(sql, [owner, key], read_kept)
    }

    fn is_taken(&mut self, id: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM records WHERE id = ?1) OR EXISTS (SELECT 1 FROM erased_records WHERE id = ?1)";
        self.value(sql, [id])
    }

    fn request(&mut self, owner: &str, key: &str) -> Result<Option<String>> {
        self.first("SELECT record FROM requests WHERE owner = ? AND key = ?", [owner, key], |row| row.get(0))
    }

    fn put_request(&mut self, owner: &str, key: &str, id: &str) -> Result<()> {
        self.run("INSERT INTO requests VALUES (?, ?, ?)", [owner, key, id]).map(drop)
    }

    fn erase_record(&mut self, owner: &str, sequence: u64, id: &str, turn_keys: &[String]) -> Result<()> {
        let number: i64 =
            self.value("DELETE FROM records WHERE owner = ? AND id = ? RETURNING number", [owner, id])?;
        self.run("DELETE FROM record_terms WHERE rowid = ?", [number])?;
        self.run("INSERT INTO erased_records VALUES (?, ?, ?)", (id, owner, sequence))?;
        let sql = "INSERT OR IGNORE INTO purged_turns SELECT ?, value FROM json_each(?)";
        self.run(sql, [owner, &serde_json::to_string(turn_keys)?]).map(drop)
    }

    fn is_purged(&mut self, owner: &str, turn_key: &str) -> Result<bool> {
        self.value(
            "SELECT count(*) > 0 FROM purged_turns WHERE owner = ? AND turn_key = ?",
            [owner, turn_key],
        )
    }

    fn erase_payloads(&mut self, owner: &str, receipt_id: Option<&str>, turn_keys: &[String]) -> Result<()> {
        // The envelope stays, so that erasing the session or the project still finds the other records.
        let sql = "UPDATE receipts SET delivery = json_set(delivery, '$.payload', json_object('sessionRef', delivery ->> '$.payload.sessionRef'))
                   WHERE owner = ?1 AND (id = ?2 OR EXISTS (
                       SELECT 1 FROM json_each(delivery, '$.turns') AS turn WHERE turn.value ->> 'key' IN (SELECT value FROM json_each(?3))))";
        self.run(sql, (owner, receipt_id, serde_json::to_string(turn_keys)?)).map(drop)
    }
}

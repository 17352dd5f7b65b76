//! The steps of one owner's write. They hold no rules.

use std::collections::HashMap;

use jiff::Timestamp;
use terret_base::Result;
use terret_model::{Delivery, Holding, Receipt, Record, Status};

use crate::sql::{Row, Sql, Value};
use crate::{new_id, terms, values, wording_key};

/// A record's current version, with what the rules need to know besides.
#[derive(Debug, Clone)]
pub(crate) struct Kept {
    pub(crate) record: Record,
    /// The id of the receipt whose range it belongs to.
    pub(crate) receipt: Option<String>,
    /// Its name in the payload that it came from.
    pub(crate) item_ref: Option<String>,
    /// The user has written, judged or changed it, so no payload may.
    pub(crate) is_users: bool,
}

/// What a record's row holds now.
struct Stored {
    number: i64,
    version_id: String,
    project: Option<String>,
    is_approved: bool,
}

impl Stored {
    fn of(number: i64, record: &Record) -> Self {
        let (version_id, project) = (record.version_id.clone(), record.project.clone());
        Self { number, version_id, project, is_approved: record.status == Status::Approved }
    }
}

pub(crate) struct Writer<'a> {
    pub(crate) sql: &'a dyn Sql,
    pub(crate) owner: &'a str,
    pub(crate) now: Timestamp,
    /// The owner's last change number, before this write and now.
    sequences: (i64, i64),
    /// The records that this write has read or stored. Any other that it stores is new.
    seen: HashMap<String, Stored>,
    added: HashMap<String, i64>,
}

impl<'a> Writer<'a> {
    /// Locks the owner until the transaction ends, so that a feed in the order of their changes skips nothing.
    pub(crate) fn lock(sql: &'a dyn Sql, owner: &'a str, now: Timestamp) -> Result<Self> {
        let lock = "INSERT INTO owners VALUES (?1, 0, ?2) ON CONFLICT (owner) DO UPDATE SET sequence = owners.sequence RETURNING sequence";
        let sequence = sql.int(lock, values![owner, new_id()])?;
        Ok(Self {
            sql,
            owner,
            now,
            sequences: (sequence, sequence),
            seen: HashMap::new(),
            added: HashMap::new(),
        })
    }

    pub(crate) fn finish(self) -> Result<()> {
        for (project, added) in self.added.iter().filter(|(_, added)| **added != 0) {
            let sql = "INSERT INTO record_counts VALUES (?1, ?2, ?3) ON CONFLICT (owner, project) DO UPDATE SET records = record_counts.records + ?3";
            self.sql.run(sql, values![self.owner, project, *added])?;
        }
        if self.sequences.0 != self.sequences.1 {
            self.sql.run(
                "UPDATE owners SET sequence = ?2 WHERE owner = ?1",
                values![self.owner, self.sequences.1],
            )?;
        }
        Ok(())
    }

    fn next_sequence(&mut self) -> i64 {
        self.sequences.1 += 1;
        self.sequences.1
    }

    /// The receipt of the payload with this digest, even if that has been replaced since.
    pub(crate) fn receipt_for_digest(&self, digest: &str) -> Result<Option<Receipt>> {
        let sql = "SELECT id, digest FROM receipts WHERE owner = ?1 AND digest = ?2";
        self.sql.one(sql, values![self.owner, digest], read_receipt)
    }

    /// The receipts of the payloads that cover these turns, in the turns' order.
    pub(crate) fn receipts_for_turns(&self, keys: &[String]) -> Result<Vec<Receipt>> {
        let sql = "SELECT id, digest FROM receipts WHERE owner = ?1 AND id = ?2";
        let receipt = |id: &String| self.sql.one(sql, values![self.owner, id], read_receipt).transpose();
        crate::read::receipts_holding(self.sql, self.owner, keys)?.iter().filter_map(receipt).collect()
    }

    /// The keys of the turns that a receipt covers now.
    pub(crate) fn turns_of(&self, receipt_id: &str) -> Result<Vec<String>> {
        let sql = "SELECT turn_key FROM held_turns WHERE owner = ?1 AND receipt = ?2";
        self.sql.texts(sql, values![self.owner, receipt_id])
    }

    /// Keeps a payload, and notes that it covers its turns, in place of the payloads that it replaces.
    pub(crate) fn put_receipt(&mut self, receipt: &Receipt, delivery: &Delivery) -> Result<()> {
        for replaced in delivery.replaces.iter().flat_map(|replaces| &replaces.receipts) {
            self.put_holding(&Holding { receipt_id: replaced.clone(), turns: Vec::new() })?;
        }
        let (payload, sequence) = (&delivery.payload, self.next_sequence());
        let keys: Vec<String> = delivery.turns.iter().map(|turn| turn.key.clone()).collect();
        let row = values![
            self.owner,
            &receipt.receipt_id,
            sequence,
            &receipt.digest,
            self.now.to_string(),
            &payload.harness,
            &payload.session_ref,
            delivery.project.as_ref().map(|project| project.id.as_str()),
            &keys[..],
            serde_json::to_string(delivery)?,
        ];
        self.sql.run("INSERT INTO receipts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)", row)?;
        self.hold(&receipt.receipt_id, &delivery.turns)
    }

    /// Makes a receipt cover just these turns. One that is new has no payload.
    pub(crate) fn put_holding(&mut self, holding: &Holding) -> Result<()> {
        let keys: Vec<String> = holding.turns.iter().map(|turn| turn.key.clone()).collect();
        let (id, sequence) = (&holding.receipt_id, self.next_sequence());
        let sql = "INSERT INTO receipts (owner, id, sequence, digest, accepted_at, turn_keys) VALUES (?1, ?2, ?3, 'of ' || ?2, ?4, ?5)
                   ON CONFLICT (owner, id) DO UPDATE SET sequence = ?3";
        self.sql.run(sql, values![self.owner, id, sequence, self.now.to_string(), &keys[..]])?;
        self.sql.run("DELETE FROM held_turns WHERE owner = ?1 AND receipt = ?2", values![self.owner, id])?;
        self.hold(id, &holding.turns)
    }

    fn hold(&self, receipt_id: &str, turns: &[terret_model::TurnRef]) -> Result<()> {
        let sql = "INSERT INTO held_turns VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT (owner, turn_key) DO UPDATE SET receipt = ?3, turn = ?4, turn_digest = ?5";
        for turn in turns {
            self.sql
                .run(sql, values![self.owner, &turn.key, receipt_id, i64::from(turn.turn), &turn.digest])?;
        }
        Ok(())
    }

    /// The records that meet a condition on `?2`, the first stored first.
    pub(crate) fn records_where(&mut self, condition: &str, value: Value) -> Result<Vec<Kept>> {
        let sql = format!(
            "SELECT number, body, receipt, item_ref, is_users FROM records WHERE owner = ?1 AND {condition} ORDER BY number + 0"
        );
        self.sql.all(&sql, values![self.owner, value], |row| {
            let record: Record = row.json(1)?;
            self.seen.insert(record.id.clone(), Stored::of(row.int(0), &record));
            let [receipt, item_ref] = [2, 3].map(|column| row.optional(column).map(str::to_owned));
            Ok(Kept { record, receipt, item_ref, is_users: row.int(4) == 1 })
        })
    }

    pub(crate) fn record(&mut self, id: &str) -> Result<Option<Kept>> {
        Ok(self.records_where("id = ?2", id.into())?.pop())
    }

    pub(crate) fn put_version(&mut self, mut kept: Kept) -> Result<Record> {
        (kept.record.version_id, kept.record.stored_at) = (new_id(), self.now);
        self.put(&kept).map(|()| kept.record)
    }

    /// Keeps a record. If its version is new, the one before is kept too.
    pub(crate) fn put(&mut self, Kept { record, receipt, item_ref, is_users }: &Kept) -> Result<()> {
        let (old, sequence) = (self.seen.remove(&record.id), self.next_sequence());
        let row = values![
            self.owner,
            &record.id,
            sequence,
            &record.project,
            record.kind.as_str(),
            record.status == Status::Approved,
            record.pinned,
            &record.supersedes,
            receipt,
            item_ref,
            *is_users,
            wording_key(record),
            serde_json::to_string(record)?,
        ];
        if let Some(old) = old.as_ref().filter(|old| old.version_id != record.version_id) {
            let sql =
                "INSERT INTO earlier_versions SELECT number, sequence, body FROM records WHERE number = ?1";
            self.sql.run(sql, values![old.number])?;
        }
        let sql = match old {
            None => "INSERT INTO records (owner, id, sequence, project, kind, is_approved, is_pinned, supersedes, receipt, item_ref, is_users, wording, body)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) RETURNING number",
            Some(_) => "UPDATE records SET sequence = ?3, project = ?4, kind = ?5, is_approved = ?6, is_pinned = ?7, supersedes = ?8, receipt = ?9,
                        item_ref = ?10, is_users = ?11, wording = ?12, body = ?13 WHERE owner = ?1 AND id = ?2 RETURNING number",
        };
        let new = Stored::of(self.sql.int(sql, row)?, record);
        terms::index(self.sql, self.owner, new.number, record)?;
        old.iter().try_for_each(|old| self.tally(&record.id, old, -1))?;
        self.tally(&record.id, &new, 1)?;
        self.seen.insert(record.id.clone(), new);
        Ok(())
    }

    /// Notes that a record has come to a project or left it, for the counts and for those with whom it is shared.
    fn tally(&mut self, id: &str, stored: &Stored, added: i64) -> Result<()> {
        *self.added.entry(stored.project.clone().unwrap_or_default()).or_default() += added;
        if let Some(project) = stored.project.as_ref().filter(|_| stored.is_approved) {
            let sql = "INSERT INTO published VALUES (?1, ?2, ?3, ?4) ON CONFLICT (owner, project, id) DO UPDATE SET sequence = ?4";
            self.sql.run(sql, values![self.owner, project, id, self.sequences.1])?;
        }
        Ok(())
    }

    /// Keeps a record with just these earlier versions, which come the latest first.
    pub(crate) fn put_whole(&mut self, kept: &Kept, earlier: &[Record]) -> Result<()> {
        let had_row = self.seen.contains_key(&kept.record.id);
        self.put(kept)?;
        let number = self.seen[&kept.record.id].number;
        if had_row {
            self.sql.run("DELETE FROM earlier_versions WHERE record = ?1", values![number])?;
        }
        for (age, version) in (1_i64..).zip(earlier) {
            let row = values![number, -age, serde_json::to_string(version)?];
            self.sql.run("INSERT INTO earlier_versions VALUES (?1, ?2, ?3)", row)?;
        }
        Ok(())
    }

    pub(crate) fn earlier_versions(&self, id: &str) -> Result<Vec<Record>> {
        crate::read::earlier_versions(self.sql, self.owner, id)
    }

    /// The owner who has, or has erased, a record with this id.
    pub(crate) fn holder(&self, id: &str) -> Result<Option<String>> {
        let sql = "SELECT owner FROM records WHERE id = ?1 UNION ALL SELECT owner FROM erased_records WHERE id = ?1";
        Ok(self.sql.texts(sql, values![id])?.into_iter().next())
    }

    /// The id of the record that the request with this key wrote.
    pub(crate) fn request(&self, key: &str) -> Result<Option<String>> {
        Ok(self
            .sql
            .texts("SELECT record FROM requests WHERE owner = ?1 AND key = ?2", values![self.owner, key])?
            .pop())
    }

    pub(crate) fn put_request(&self, key: &str, id: &str) -> Result<()> {
        self.sql.run("INSERT INTO requests VALUES (?1, ?2, ?3)", values![self.owner, key, id]).map(drop)
    }

    /// Deletes a record and its versions without a trace, and says whether there was one.
    pub(crate) fn drop_record(&mut self, id: &str) -> Result<bool> {
        self.record(id)?;
        self.next_sequence();
        let Some(old) = self.seen.remove(id) else { return Ok(false) };
        self.sql.run("DELETE FROM records WHERE number = ?1", values![old.number])?;
        self.sql.run("DELETE FROM record_terms WHERE rowid = ?1", values![old.number])?;
        self.tally(id, &old, -1).map(|()| true)
    }

    /// The same, but its id stays, and so do these keys of the turns that it cited.
    pub(crate) fn erase_record(&mut self, id: &str, turn_keys: &[String]) -> Result<bool> {
        let had_it = self.drop_record(id)?;
        let sql = "INSERT INTO erased_records VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        self.sql.run(sql, values![id, self.owner, self.sequences.1])?;
        for key in turn_keys {
            self.sql.run(
                "INSERT INTO purged_turns VALUES (?1, ?2) ON CONFLICT DO NOTHING",
                values![self.owner, key],
            )?;
        }
        Ok(had_it)
    }

    /// Those of these turns that a record cited which was erased on its own.
    pub(crate) fn purged_turns(&self, keys: &[String]) -> Result<Vec<String>> {
        let sql = "SELECT value FROM json_each(?2) WHERE (SELECT 1 FROM purged_turns WHERE owner = ?1 AND turn_key = value) = 1";
        self.sql.texts(sql, values![self.owner, keys])
    }

    /// Deletes the content of a receipt's payload.
    pub(crate) fn erase_payload(&self, receipt_id: &str) -> Result<()> {
        let sql = "UPDATE receipts SET delivery = NULL WHERE owner = ?1 AND id = ?2";
        self.sql.run(sql, values![self.owner, receipt_id]).map(drop)
    }
}

fn read_receipt(row: &dyn Row) -> Result<Receipt> {
    Ok(Receipt { receipt_id: row.text(0), digest: row.text(1) })
}

use jiff::Timestamp;
use terret_base::Result;
use terret_model::{Delivery, Holding, Receipt, Record};

use crate::HubError;

/// Where a hub keeps its data. It holds no rules.
pub trait Store {
    /// Runs `work` while no one else writes. It commits durably if `work` succeeds, and else not at all.
    fn write<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Transaction) -> Result<T, HubError>,
    ) -> Result<T, HubError>;

    /// The owner's accepted ranges that hold one of these turns, each whole.
    fn holdings(&self, owner: &str, turn_keys: &[String]) -> Result<Vec<Holding>>;

    /// Leaves no trace of what was erased in indexes, logs or free space.
    fn scrub(&mut self) -> Result<()>;
}

/// A record's current version, with what the rules need to know besides.
#[derive(Debug, Clone)]
pub struct Kept {
    /// The record.
    pub record: Record,
    /// The id of the receipt whose range it belongs to.
    pub receipt: Option<String>,
    /// Its name in the payload that it came from.
    pub item_ref: Option<String>,
    /// The user has written, judged or changed it, so no payload may.
    pub is_users: bool,
}

/// The steps of one write.
pub trait Transaction {
    /// The receipt of the payload with this digest, even if that has been replaced since.
    fn receipt_for_digest(&mut self, owner: &str, digest: &str) -> Result<Option<Receipt>>;

    /// The receipt of the payload that covers this turn.
    fn receipt_for_turn(&mut self, owner: &str, turn_key: &str) -> Result<Option<Receipt>>;

    /// The keys of the turns that a receipt covers now.
    fn turns_of(&mut self, owner: &str, receipt_id: &str) -> Result<Vec<String>>;

    /// Keeps a payload, and notes that it covers its turns, in place of the payloads that it replaces.
    fn put_receipt(
        &mut self,
        owner: &str,
        receipt: &Receipt,
        delivery: &Delivery,
        now: Timestamp,
    ) -> Result<()>;

    /// The owner's next change number. A feed of changes in this order skips nothing.
    fn next_sequence(&mut self, owner: &str) -> Result<u64>;

    /// The record with this id.
    fn record(&mut self, owner: &str, id: &str) -> Result<Option<Kept>>;

    /// The records that belong to a receipt's range, the first stored first.
    fn records_of(&mut self, owner: &str, receipt_id: &str) -> Result<Vec<Kept>>;

    /// Keeps a record. If its version is new, the one before is kept too.
    fn put_record(&mut self, owner: &str, sequence: u64, kept: &Kept) -> Result<()>;

    /// A record's earlier versions, the latest first.
    fn earlier_versions(&mut self, owner: &str, id: &str) -> Result<Vec<Record>>;

    /// The records whose current wording has this key.
    fn records_worded(&mut self, owner: &str, key: &str) -> Result<Vec<Kept>>;

    /// Whether any owner has, or has erased, a record with this id.
    fn is_taken(&mut self, id: &str) -> Result<bool>;

    /// The id of the record that the request with this key wrote.
    fn request(&mut self, owner: &str, key: &str) -> Result<Option<String>>;

    /// Notes which record a request wrote.
    fn put_request(&mut self, owner: &str, key: &str, id: &str) -> Result<()>;

    /// Deletes a record and its versions. Its id stays, and so do these keys of the turns that it cited.
    fn erase_record(&mut self, owner: &str, sequence: u64, id: &str, turn_keys: &[String]) -> Result<()>;

    /// Whether a record that was erased on its own cited this turn.
    fn is_purged(&mut self, owner: &str, turn_key: &str) -> Result<bool>;

    /// Deletes the content of this receipt's payload, and of every payload that ever covered one of these turns.
    fn erase_payloads(&mut self, owner: &str, receipt_id: Option<&str>, turn_keys: &[String]) -> Result<()>;
}

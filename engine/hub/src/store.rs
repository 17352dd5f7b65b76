use jiff::Timestamp;
use terret_base::Result;
use terret_model::{Delivery, Receipt, Record};

use crate::HubError;

/// Where a hub keeps its data. It holds no rules.
pub trait Store {
    /// Runs `work` while no one else writes. It commits durably if `work` succeeds, and else not at all.
    fn write<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Transaction) -> Result<T, HubError>,
    ) -> Result<T, HubError>;

    /// The keys of the turns that the owner's accepted payloads cover.
    fn held_turns(&self, owner: &str) -> Result<Vec<String>>;
}

/// The steps of one write.
pub trait Transaction {
    /// The receipt of the payload that covers this turn.
    fn receipt_for_turn(&mut self, owner: &str, turn_key: &str) -> Result<Option<Receipt>>;

    /// Keeps a payload, and notes that its turns are covered.
    fn put_receipt(
        &mut self,
        owner: &str,
        receipt: &Receipt,
        delivery: &Delivery,
        now: Timestamp,
    ) -> Result<()>;

    /// The owner's next change number. A feed of changes in this order skips nothing.
    fn next_sequence(&mut self, owner: &str) -> Result<u64>;

    /// Keeps a new record, with the receipt of the payload that it came from.
    fn put_record(
        &mut self,
        owner: &str,
        sequence: u64,
        record: &Record,
        receipt: Option<&Receipt>,
    ) -> Result<()>;
}

//! Capture's part in restoring a backup.

use terret_base::database::Query as _;
use terret_base::{Base, Result};

use crate::open_database;

/// Ends every grant of a backup that is about to replace a base, since only a review makes one. The
/// base's pauses and spending take the place of the backup's, so that a restore resets no budget.
pub fn end_restored_grants(restored: &Base, present: &Base) -> Result<()> {
    // This brings both to the same format.
    let (mut connection, _) = (open_database(restored)?, open_database(present)?);
    connection.run("ATTACH ? AS present", [present.file("capture.db")?.to_string_lossy()])?;
    let transaction = connection.transaction()?;
    transaction.execute_batch(
        "DELETE FROM main.grants; DELETE FROM main.listed_turns; DELETE FROM main.pauses;
         INSERT INTO main.pauses SELECT * FROM present.pauses;
         DELETE FROM main.calls WHERE EXISTS (SELECT 1 FROM present.calls);
         INSERT INTO main.calls SELECT * FROM present.calls;",
    )?;
    Ok(transaction.commit()?)
}

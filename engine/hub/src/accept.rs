//! The rules for taking a payload, as the first for its turns or in place of earlier ones.

use terret_model::{Delivery, Evidence, Receipt, Record, Status};

use crate::{HubError, Kept, Writer, new_id, records};

pub(crate) fn accept(writer: &mut Writer, delivery: &Delivery) -> Result<Receipt, HubError> {
    let digest = delivery.digest();
    if let Some(earlier) = writer.transaction.receipt_for_digest(writer.owner, &digest)? {
        return Ok(earlier);
    }
    let mut replaced = replaced_records(writer, delivery)?;
    delivery.validate()?;
    let receipt = Receipt { receipt_id: new_id(), digest };
    writer.transaction.put_receipt(writer.owner, &receipt, delivery, writer.now)?;
    replaced.iter_mut().for_each(|old| old.receipt = Some(receipt.receipt_id.clone()));

    for item in &delivery.payload.evidence {
        let mut record = records::from_item(delivery, item, writer.now);
        match take_counterpart(&mut replaced, item) {
            // The user's verdict stands, and an item that they threw out does not come back.
            Some(old) if old.is_users || old.record.superseded_by.is_some() => {
                writer.put(&old)?;
                continue;
            }
            Some(old) => (record.id, record.supersedes) = (old.record.id, old.record.supersedes),
            None => record.id = new_id(),
        }
        if let Some(id) = &item.supersedes {
            supersede(writer, id, &mut record)?;
        }
        let (receipt, item_ref) = (Some(receipt.receipt_id.clone()), Some(item.item_ref.clone()));
        writer.put_version(Kept { record, receipt, item_ref, is_users: false })?;
    }
    for mut old in replaced {
        if old.is_users || old.record.status == Status::Superseded {
            writer.put(&old)?;
        } else {
            old.record.status = Status::Superseded;
            writer.put_version(old)?;
        }
    }
    Ok(receipt)
}

/// The records of the ranges that the payload replaces. It must name, and wholly cover, every range that it touches.
fn replaced_records(writer: &mut Writer, delivery: &Delivery) -> Result<Vec<Kept>, HubError> {
    let (named, gone) =
        delivery.replaces.as_ref().map(|own| (&own.receipts[..], &own.gone_turns[..])).unwrap_or_default();
    for turn in &delivery.turns {
        let earlier = writer.transaction.receipt_for_turn(writer.owner, &turn.key)?;
        if let Some(earlier) = earlier.filter(|earlier| !named.contains(&earlier.receipt_id)) {
            return Err(HubError::Conflict { earlier });
        }
    }
    let is_carried = |key: &String| delivery.turns.iter().any(|turn| turn.key == *key);
    let mut records = Vec::new();
    for receipt in named {
        let keys = writer.transaction.turns_of(writer.owner, receipt)?;
        if !keys.iter().any(is_carried) || !keys.iter().all(|key| is_carried(key) || gone.contains(key)) {
            return Err(HubError::PartialOverlap);
        }
        records.extend(writer.transaction.records_of(writer.owner, receipt)?);
    }
    Ok(records)
}

/// The earlier record that says the same, or else has the same name.
fn take_counterpart(replaced: &mut Vec<Kept>, item: &Evidence) -> Option<Kept> {
    let same_words = replaced.iter().position(|old| old.record.statement == item.statement.trim());
    let same_name = || replaced.iter().position(|old| old.item_ref.as_ref() == Some(&item.item_ref));
    Some(replaced.remove(same_words.or_else(same_name)?))
}

/// A model's word links the two, but never buries a record that is the user's own.
fn supersede(writer: &mut Writer, id: &str, successor: &mut Record) -> Result<(), HubError> {
    let old = writer.transaction.record(writer.owner, id)?;
    let Some(mut old) = old.filter(|old| old.record.project == successor.project && id != successor.id)
    else {
        return Ok(());
    };
    successor.supersedes = Some(old.record.id.clone());
    if !old.is_users && old.record.status.is_recalled() {
        (old.record.status, old.record.superseded_by) = (Status::Superseded, Some(successor.id.clone()));
        writer.put_version(old)?;
    }
    Ok(())
}

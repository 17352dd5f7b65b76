//! The rules for taking a payload, as the first for its turns or in place of earlier ones.

use terret_model::{Delivery, Evidence, Origin, Receipt, Record, Status};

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
    // Each is read again before it is changed, since a link from another item may have changed it.
    for old in &mut replaced {
        old.receipt = Some(receipt.receipt_id.clone());
        writer.put(old)?;
    }

    let counterparts = pair(writer, &mut replaced, &delivery.payload.evidence)?;
    for (item, counterpart) in delivery.payload.evidence.iter().zip(counterparts) {
        let mut record = records::from_item(delivery, item, writer.now);
        let old = counterpart.map(|id| writer.transaction.record(writer.owner, &id)).transpose()?.flatten();
        match old {
            // The user's verdict stands, and an item that they threw out does not come back.
            Some(old) if old.is_users || old.record.superseded_by.is_some() => continue,
            Some(Kept { record: old, .. }) => {
                (record.id, record.supersedes, record.disputes) = (old.id, old.supersedes, old.disputes);
                if old.status == Status::Disputed && record.status.is_recalled() {
                    record.status = Status::Disputed;
                }
            }
            None if cites_purged_turn(writer, &record)? => {
                writer.transaction.erase_payloads(writer.owner, Some(&receipt.receipt_id), &[])?;
                continue;
            }
            None => record.id = new_id(),
        }
        if writer.was_thrown_out(&record)? {
            record.status = Status::Candidate;
        }
        link(writer, item, &mut record)?;
        let (receipt, item_ref) = (Some(receipt.receipt_id.clone()), Some(item.item_ref.clone()));
        writer.put_version(Kept { record, receipt, item_ref, is_users: false })?;
    }
    for old in replaced {
        let old = writer.transaction.record(writer.owner, &old.record.id)?;
        if let Some(mut old) = old.filter(|old| !old.is_users && old.record.status != Status::Superseded) {
            writer.withdraw(&mut old.record, Origin::Session)?;
            (old.record.status, old.record.revision) = (Status::Superseded, None);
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

/// Takes out, for each item, the id of the earlier record that says or once said the same, or else
/// has the same name.
fn pair(
    writer: &mut Writer,
    replaced: &mut Vec<Kept>,
    items: &[Evidence],
) -> Result<Vec<Option<String>>, HubError> {
    let mut statements = Vec::new();
    for Kept { record, .. } in replaced.iter() {
        let earlier = writer.transaction.earlier_versions(writer.owner, &record.id)?;
        statements.extend(earlier.into_iter().map(|version| (version.id, version.statement)));
    }
    let says = |old: &Kept, item: &Evidence| old.record.statement == item.statement.trim();
    let said = |old: &Kept, item: &Evidence| {
        old.is_users
            && statements
                .iter()
                .any(|(id, statement)| *id == old.record.id && statement == item.statement.trim())
    };
    let is_named = |old: &Kept, item: &Evidence| old.item_ref.as_ref() == Some(&item.item_ref);
    let mut ids = vec![None; items.len()];
    for matches in [&says as &dyn Fn(&Kept, &Evidence) -> bool, &said, &is_named] {
        for (item, id) in items.iter().zip(&mut ids).filter(|(_, id)| id.is_none()) {
            *id = replaced.iter().position(|old| matches(old, item)).map(|at| replaced.remove(at).record.id);
        }
    }
    Ok(ids)
}

/// Nothing is kept of an erased record's words, so any new item from its turns might be it again.
fn cites_purged_turn(writer: &mut Writer, record: &Record) -> Result<bool, HubError> {
    for key in record.cited_keys() {
        if writer.transaction.is_purged(writer.owner, key)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A record that has gone since the packet showed it is no reason to refuse the payload.
fn link(writer: &mut Writer, item: &Evidence, record: &mut Record) -> Result<(), HubError> {
    if let Some(id) = &item.supersedes
        && let Some(old) = writer.peer(record, id)?
    {
        writer.supersede(record, old, record.origin)?;
    }
    if let Some(id) = &item.disputes
        && let Some(other) = writer.peer(record, id)?
    {
        writer.dispute(record, other, record.origin)?;
    }
    Ok(())
}

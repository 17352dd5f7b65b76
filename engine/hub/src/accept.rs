//! The rules for taking a payload, as the first for its turns or in place of earlier ones.

use terret_model::{Delivery, Evidence, Origin, Receipt, Record, Status};

use crate::{HubError, Kept, Writer, new_id, records};

pub(crate) fn accept(writer: &mut Writer, delivery: &Delivery) -> Result<Receipt, HubError> {
    let digest = delivery.digest();
    if let Some(earlier) = writer.receipt_for_digest(&digest)? {
        return Ok(earlier);
    }
    let keys: Vec<String> = delivery.turns.iter().map(|turn| turn.key.clone()).collect();
    let mut replaced = replaced_records(writer, delivery, &keys)?;
    delivery.validate()?;
    let receipt = Receipt { receipt_id: new_id(), digest };
    writer.put_receipt(&receipt, delivery)?;
    // Each is read again before it is changed, since a link from another item may have changed it.
    for old in &mut replaced {
        old.receipt = Some(receipt.receipt_id.clone());
        writer.put(old)?;
    }

    // Nothing is kept of an erased record's words, so any new item from its turns might be it again.
    let purged = writer.purged_turns(&keys)?;
    let counterparts = pair(writer, &mut replaced, &delivery.payload.evidence)?;
    for (item, counterpart) in delivery.payload.evidence.iter().zip(counterparts) {
        let mut record = records::from_item(delivery, item, writer.now);
        let old = counterpart.map(|id| writer.record(&id)).transpose()?.flatten();
        match old {
            // The user's verdict stands, and an item that they threw out does not come back.
            Some(old) if old.is_users || old.record.superseded_by.is_some() => continue,
            Some(Kept { record: old, .. }) => {
                (record.id, record.supersedes, record.disputes) = (old.id, old.supersedes, old.disputes);
                if old.status == Status::Disputed && record.status.is_recalled() {
                    record.status = Status::Disputed;
                }
            }
            None if record.cited_keys().any(|key| purged.contains(key)) => {
                writer.erase_payload(&receipt.receipt_id)?;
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
        let old = writer.record(&old.record.id)?;
        if let Some(mut old) = old.filter(|old| !old.is_users && old.record.status != Status::Superseded) {
            writer.withdraw(&mut old.record, Origin::Session)?;
            (old.record.status, old.record.revision) = (Status::Superseded, None);
            writer.put_version(old)?;
        }
    }
    Ok(receipt)
}

/// The records of the ranges that the payload replaces. It must name, and wholly cover, every range that it touches.
fn replaced_records(
    writer: &mut Writer,
    delivery: &Delivery,
    keys: &[String],
) -> Result<Vec<Kept>, HubError> {
    let (named, gone) =
        delivery.replaces.as_ref().map(|own| (&own.receipts[..], &own.gone_turns[..])).unwrap_or_default();
    if let Some(earlier) =
        writer.receipts_for_turns(keys)?.into_iter().find(|own| !named.contains(&own.receipt_id))
    {
        return Err(HubError::Conflict { earlier });
    }
    let is_carried = |key: &String| keys.contains(key);
    let mut records = Vec::new();
    for receipt in named {
        let keys = writer.turns_of(receipt)?;
        if !keys.iter().any(is_carried) || !keys.iter().all(|key| is_carried(key) || gone.contains(key)) {
            return Err(HubError::PartialOverlap);
        }
        records.extend(writer.records_where("receipt = ?2", receipt.into())?);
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
        let earlier = writer.earlier_versions(&record.id)?;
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

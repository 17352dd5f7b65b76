//! The rules for changing a record. Only the user's approval makes one recalled again.

use terret_model::{Action, Change, Deed, Edit, Origin, Record, Revision, Status};

use crate::{HubError, Outcome, Writer, Written};

pub(crate) fn change(writer: &mut Writer, change: &Change) -> Result<Written, HubError> {
    let mut kept = writer.record(&change.id)?.ok_or(HubError::NoRecord)?;
    let request = change.request_id.as_ref().map(|id| terret_core::digest(["change", &change.id, id]));
    if let Some(earlier) = writer.repeated(request.as_deref())? {
        return Ok(earlier);
    } else if change.version_id.as_ref().is_some_and(|version| *version != kept.record.version_id) {
        return Err(HubError::Outdated);
    }
    check_authority(change, &kept.record)?;

    let (before, was_users) = (kept.record.clone(), kept.is_users);
    let action = apply(writer, change, &mut kept.record)?;
    kept.is_users |= action != Deed::Sweep;
    writer.remember(request.as_deref(), &change.id)?;
    let is_check = matches!(action, Deed::Approve | Deed::Refresh);
    let was_awaited = is_check && (before.needs_recheck(writer.now) || before.corrected_by_agent);
    if kept.record == before && kept.is_users == was_users && !was_awaited {
        return Ok(Written { record: before, outcome: Outcome::Unchanged });
    }
    if is_check {
        kept.record.checked_at = Some(writer.now);
    }
    kept.record.revision = Some(Revision { action, by: change.by, reason: change.reason.clone() });
    kept.record.corrected_by_agent =
        (before.corrected_by_agent && !is_check) || (action, change.by) == (Deed::Edit, Origin::Agent);
    check_new_texts(&before, &kept.record)?;
    Ok(Written { record: writer.put_version(kept)?, outcome: Outcome::Stored })
}

/// Only what is new: the rules for text can tighten, and an old record must stay open to review.
fn check_new_texts(before: &Record, after: &Record) -> Result<(), HubError> {
    let is_reworded = after.statement != before.statement;
    let statement = if is_reworded { &after.statement } else { "unchanged" };
    let mut new = Record::new(after.kind, statement.to_owned(), after.origin, after.stored_at);
    (new.revision, new.sources) = (after.revision.clone(), after.sources.clone());
    Ok(new.validate().and_then(|()| new.check_envelope())?)
}

fn check_authority(change: &Change, record: &Record) -> Result<(), HubError> {
    match &change.action {
        _ if change.by == Origin::User => Ok(()),
        Action::MarkStale => Ok(()),
        Action::Edit(_) if !record.status.is_recalled() => Err(HubError::NoRecord),
        Action::Edit(Edit { kind: None, area: None, supersedes: None, .. })
            if change.version_id.is_some() && change.reason.is_some() =>
        {
            Ok(())
        }
        _ => Err(HubError::NotTheUser),
    }
}

fn apply(writer: &mut Writer, change: &Change, record: &mut Record) -> Result<Deed, HubError> {
    Ok(match &change.action {
        Action::Approve(sources) => {
            sources.iter().for_each(|sources| record.sources.clone_from(sources));
            approve(writer, record)?;
            Deed::Approve
        }
        Action::Refresh(sources) => {
            record.sources.clone_from(sources);
            Deed::Refresh
        }
        Action::Edit(fields) => {
            edit(writer, record, fields)?;
            Deed::Edit
        }
        Action::Dispute(other) => {
            require_recalled(record)?;
            record.status = Status::Disputed;
            if let Some(id) = other {
                let other = writer.peer(record, id)?.ok_or(HubError::NoPeer)?;
                require_recalled(&other.record)?;
                writer.dispute(record, other, change.by)?;
            }
            Deed::Dispute
        }
        Action::Invalidate => {
            record.status = Status::Invalid;
            writer.withdraw(record, change.by).map(|()| Deed::Invalidate)?
        }
        Action::Suppress => {
            record.status = Status::Suppressed;
            writer.withdraw(record, change.by).map(|()| Deed::Suppress)?
        }
        Action::Pin(true) => {
            record.pinned = true;
            require_recalled(record).map(|()| Deed::Pin)?
        }
        Action::Pin(false) => {
            record.pinned = false;
            Deed::Unpin
        }
        Action::MarkStale => {
            if matches!(record.status, Status::Contextual | Status::Approved) {
                record.status = Status::Stale;
            }
            Deed::Sweep
        }
    })
}

/// Approval carries out what the record proposed, and undoes its own replacement.
fn approve(writer: &mut Writer, record: &mut Record) -> Result<(), HubError> {
    record.status = Status::Approved;
    if let Some(id) = record.superseded_by.take()
        && let Some(mut successor) = writer.peer(record, &id)?
        && successor.record.supersedes.take_if(|old| *old == record.id).is_some()
    {
        writer.revise(successor, Deed::Unlink, Origin::User)?;
    }
    if let Some(id) = record.supersedes.clone()
        && let Some(old) = writer.peer(record, &id)?
    {
        writer.supersede(record, old, Origin::User)?;
    }
    // Where the user has approved both sides, both hold.
    writer.end_disputes(record, Origin::User, |other| other.status == Status::Approved)
}

fn edit(writer: &mut Writer, record: &mut Record, edit: &Edit) -> Result<(), HubError> {
    if let Some(statement) = edit.statement.as_ref().filter(|new| **new != record.statement) {
        // The title sums up the old words.
        (record.statement, record.title) = (statement.clone(), None);
    }
    record.attribution = edit.attribution.unwrap_or(record.attribution);
    record.occurred_at = edit.occurred_at.or(record.occurred_at);
    record.kind = edit.kind.unwrap_or(record.kind);
    record.area = edit.area.unwrap_or(record.area);
    let Some(id) = &edit.supersedes else { return Ok(()) };
    require_recalled(record)?;
    let old = writer.peer(record, id)?.ok_or(HubError::NoPeer)?;
    writer.supersede(record, old, Origin::User)
}

fn require_recalled(record: &Record) -> Result<(), HubError> {
    if record.status.is_recalled() { Ok(()) } else { Err(HubError::NotRecalled(record.status)) }
}

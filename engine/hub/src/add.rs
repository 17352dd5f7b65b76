//! The rules for records that come from no payload, and for erasing one.

use terret_model::{Deed, Exported, Origin, Problem, Record, Revision, Status};

use crate::{HubError, Kept, Outcome, Writer, Written, new_id, wording_key};

pub(crate) fn add(
    writer: &mut Writer,
    mut record: Record,
    request_id: Option<&str>,
) -> Result<Written, HubError> {
    let project = record.project.clone().unwrap_or_default();
    let request = request_id.map(|id| terret_core::digest(["add", &project, id]));
    if let Some(earlier) = writer.repeated(request.as_deref())? {
        return Ok(earlier);
    }
    record.validate()?;
    let (by, supersedes, disputes) =
        (record.origin, record.supersedes.take(), std::mem::take(&mut record.disputes));
    let is_users = by == Origin::User;
    record.status = match is_users {
        true => Status::Approved,
        false if record.lacks_source() || writer.was_thrown_out(&record)? => Status::Candidate,
        false => Status::Contextual,
    };
    // An agent says the same again in order to link it, or because it has forgotten.
    let is_same = |old: &Kept| {
        let (is_open, old) =
            (!is_users && !old.is_users && old.record.status != Status::Superseded, &old.record);
        is_open && (old.origin, old.kind, &old.sources) == (by, record.kind, &record.sources)
    };
    let same = writer.worded_alike(&record)?.into_iter().find(is_same).map(|old| old.record);
    record.id = new_id();
    let mut record = same.clone().unwrap_or(record);

    if let Some(id) = supersedes {
        let old = linked(writer, &record, &id)?;
        writer.supersede(&mut record, old, by)?;
    }
    for id in disputes {
        let other = linked(writer, &record, &id)?;
        writer.dispute(&mut record, other, by)?;
    }
    writer.remember(request.as_deref(), &record.id)?;
    if same.as_ref() == Some(&record) {
        return Ok(Written { record, outcome: Outcome::Unchanged });
    }
    let record = writer.put_version(Kept { record, receipt: None, item_ref: None, is_users })?;
    Ok(Written { record, outcome: Outcome::Stored })
}

fn linked(writer: &mut Writer, record: &Record, id: &str) -> Result<Kept, HubError> {
    let other = writer.peer(record, id)?.ok_or(HubError::NoPeer)?;
    let is_done = other.record.superseded_by.as_ref() == Some(&record.id);
    if other.record.status.is_recalled() || is_done {
        Ok(other)
    } else {
        Err(HubError::NotRecalled(other.record.status))
    }
}

pub(crate) fn import(writer: &mut Writer, exported: &Exported, restores: bool) -> Result<bool, HubError> {
    let (record, earlier) = (&exported.record, &exported.earlier_versions);
    let is_id = |id: &str| id.len() == 32 && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    for version in earlier.iter().chain([record]) {
        if version.id != record.id || !is_id(&version.id) || !is_id(&version.version_id) {
            return Err(HubError::Invalid(
                Problem::new("an id", "is not one that terret gave this record").into(),
            ));
        }
        version.validate()?;
    }
    if writer.transaction.is_taken(&record.id)? {
        return Ok(false);
    }
    let kept = |record: &Record| Kept {
        record: record.clone(),
        receipt: None,
        item_ref: None,
        is_users: exported.reviewed && restores,
    };
    earlier.iter().rev().chain([record]).try_for_each(|version| writer.put(&kept(version)))?;
    if !restores && record.status.is_recalled() {
        let mut new = kept(record);
        (new.record.status, new.record.origin) = (Status::Candidate, Origin::Import);
        new.record.revision = Some(Revision { action: Deed::Import, by: Origin::Import, reason: None });
        writer.put_version(new)?;
    }
    Ok(true)
}

pub(crate) fn purge(writer: &mut Writer, id: &str) -> Result<(), HubError> {
    let mut kept = writer.transaction.record(writer.owner, id)?.ok_or(HubError::NoRecord)?;
    writer.withdraw(&mut kept.record, Origin::User)?;
    let versions = writer.transaction.earlier_versions(writer.owner, id)?;
    let cited = versions.iter().chain([&kept.record]).flat_map(Record::cited_keys);
    let turn_keys: Vec<String> = cited.cloned().collect();
    writer.transaction.erase_payloads(writer.owner, kept.receipt.as_deref(), &turn_keys)?;
    let sequence = writer.transaction.next_sequence(writer.owner)?;
    Ok(writer.transaction.erase_record(writer.owner, sequence, id, &turn_keys)?)
}

impl Writer<'_> {
    fn worded_alike(&mut self, record: &Record) -> Result<Vec<Kept>, HubError> {
        Ok(self.transaction.records_worded(self.owner, &wording_key(record))?)
    }

    /// Whether the user has thrown out these very words, and has not taken them back in.
    pub(crate) fn was_thrown_out(&mut self, record: &Record) -> Result<bool, HubError> {
        let statuses: Vec<Status> = self.worded_alike(record)?.iter().map(|old| old.record.status).collect();
        let is_out = statuses.contains(&Status::Invalid) || statuses.contains(&Status::Suppressed);
        Ok(is_out && !statuses.contains(&Status::Approved))
    }

    /// What an earlier request with this key wrote, as it is now.
    pub(crate) fn repeated(&mut self, request: Option<&str>) -> Result<Option<Written>, HubError> {
        let earlier = request.map(|key| self.transaction.request(self.owner, key)).transpose()?;
        let Some(id) = earlier.flatten() else { return Ok(None) };
        let kept = self.transaction.record(self.owner, &id)?.ok_or(HubError::Erased)?;
        Ok(Some(Written { record: kept.record, outcome: Outcome::Repeated }))
    }

    pub(crate) fn remember(&mut self, request: Option<&str>, id: &str) -> Result<(), HubError> {
        Ok(request.map_or(Ok(()), |key| self.transaction.put_request(self.owner, key, id))?)
    }
}

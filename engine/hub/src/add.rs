//! The rules for records that come from no payload.

use terret_model::hub::{Import, ImportResult, WholeRecord};
use terret_model::{Deed, Invalid, Origin, Problem, Record, Revision, Status};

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
    record.validate().and_then(|()| record.check_envelope())?;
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
    // A client that could not reach its hub has already named the record to its user.
    if !is_id(&record.id) || writer.holder(&record.id)?.is_some() {
        record.id = new_id();
    }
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

fn is_id(id: &str) -> bool {
    id.len() == 32 && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

pub(crate) fn import(writer: &mut Writer, import: &Import) -> Result<Vec<ImportResult>, HubError> {
    for holding in &import.holdings {
        let keys: Vec<String> = holding.turns.iter().map(|turn| turn.key.clone()).collect();
        if !keys.is_empty()
            && writer.receipts_for_turns(&keys)?.is_empty()
            && writer.turns_of(&holding.receipt_id)?.is_empty()
        {
            writer.put_holding(holding)?;
        }
    }
    import.records.iter().map(|whole| import_one(writer, whole, import.restores)).collect()
}

fn import_one(writer: &mut Writer, whole: &WholeRecord, restores: bool) -> Result<ImportResult, HubError> {
    let mut exported = whole.exported.clone();
    // Whoever wrote it, it is now the owner's.
    for version in exported.versions_mut() {
        version.author = None;
        let links =
            version.supersedes.iter_mut().chain(&mut version.superseded_by).chain(&mut version.disputes);
        for id in links.chain([&mut version.id]).filter(|id| is_id(id)) {
            if writer.holder(id)?.is_some_and(|holder| holder != writer.owner) {
                *id = id_of_copy(writer.owner, id);
            }
        }
    }
    let (record, earlier) = (exported.record, exported.earlier_versions);
    if let Err(invalid) =
        earlier.iter().chain([&record]).try_for_each(|version| check_version(version, &record.id))
    {
        return Ok(ImportResult::Invalid(invalid));
    }
    let (receipt, item_ref) = (whole.receipt_id.clone(), whole.item_ref.clone());
    let mut kept = Kept { record, receipt, item_ref, is_users: exported.reviewed && restores };
    if writer.holder(&kept.record.id)?.is_some() {
        let here = writer.record(&kept.record.id)?.filter(|here| restores && here.record.author.is_none());
        return here.map_or(Ok(ImportResult::Known), |here| join(writer, here, kept, earlier));
    }
    writer.put_whole(&kept, &earlier)?;
    if !restores && kept.record.status.is_recalled() {
        (kept.record.status, kept.record.origin) = (Status::Candidate, Origin::Import);
        kept.record.revision = Some(Revision { action: Deed::Import, by: Origin::Import, reason: None });
        writer.put_version(kept)?;
    }
    Ok(ImportResult::New)
}

/// Brings in the versions that a record got elsewhere. They lead only if it has not changed here meanwhile.
fn join(
    writer: &mut Writer,
    here: Kept,
    mut theirs: Kept,
    earlier: Vec<Record>,
) -> Result<ImportResult, HubError> {
    let known = writer.earlier_versions(&here.record.id)?;
    let is_new =
        |version: &Record| known.iter().chain([&here.record]).all(|own| own.version_id != version.version_id);
    if !is_new(&theirs.record) {
        return Ok(ImportResult::Known);
    }
    let goes_on = earlier.iter().any(|version| version.version_id == here.record.version_id);
    let mut past = Vec::from_iter(earlier.into_iter().filter(is_new));
    theirs.record.project.clone_from(&here.record.project);
    let (current, passed, result) =
        if goes_on { (theirs, here, ImportResult::New) } else { (here, theirs, ImportResult::Known) };
    past.insert(if goes_on { past.len() } else { 0 }, passed.record);
    past.extend(known);
    past.sort_by_key(|version| std::cmp::Reverse(version.stored_at));
    Ok(writer.put_whole(&current, &past).map(|()| result)?)
}

/// The id that an imported record gets on a served hub where another user has its own.
pub fn id_of_copy(owner: &str, id: &str) -> String {
    terret_core::digest([owner, id])[..32].to_owned()
}

fn check_version(version: &Record, id: &str) -> Result<(), Invalid> {
    if version.id != id || !is_id(id) || !is_id(&version.version_id) {
        return Err(Problem::new("an id", "is not one that terret gave this record").into());
    }
    version.validate().and_then(|()| version.check_envelope())
}

impl Writer<'_> {
    fn worded_alike(&mut self, record: &Record) -> Result<Vec<Kept>, HubError> {
        let alike = self.records_where("wording = ?2", wording_key(record).into())?;
        Ok(alike.into_iter().filter(|kept| kept.record.author.is_none()).collect())
    }

    /// Whether the user has thrown out these very words, and has not taken them back in.
    pub(crate) fn was_thrown_out(&mut self, record: &Record) -> Result<bool, HubError> {
        let statuses: Vec<Status> = self.worded_alike(record)?.iter().map(|old| old.record.status).collect();
        let is_out = statuses.contains(&Status::Invalid) || statuses.contains(&Status::Suppressed);
        Ok(is_out && !statuses.contains(&Status::Approved))
    }

    /// What an earlier request with this key wrote, as it is now.
    pub(crate) fn repeated(&mut self, request: Option<&str>) -> Result<Option<Written>, HubError> {
        let earlier = request.map(|key| self.request(key)).transpose()?;
        let Some(id) = earlier.flatten() else { return Ok(None) };
        let kept = self.record(&id)?.ok_or(HubError::Erased)?;
        Ok(Some(Written { record: kept.record, outcome: Outcome::Repeated }))
    }

    pub(crate) fn remember(&mut self, request: Option<&str>, id: &str) -> Result<(), HubError> {
        Ok(request.map_or(Ok(()), |key| self.put_request(key, id))?)
    }
}

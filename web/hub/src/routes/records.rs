use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use terret_hub::{Doomed, HubError, Written, values};
use terret_model::hub::{Addition, Affected, Import, Imported};
use terret_model::{Action, Change, Exported, ProjectRef, Record, check_ids, check_statement, clean_label};

use crate::Result;
use crate::api::{Nothing, Visit};

const PAGE: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Listing {
    /// Only those of the project with this id.
    project: Option<String>,
    /// The `next` of the page before.
    before: Option<String>,
    /// From 1 to 500, which is the default.
    limit: Option<usize>,
}

/// One page of records.
#[derive(Serialize, JsonSchema)]
pub(super) struct Records {
    records: Vec<Record>,
    /// As `before`, it gives the next page.
    next: Option<String>,
}

pub(super) fn list(visit: &mut Visit, Listing { project, before, limit }: Listing) -> Result<Records> {
    check_ids("project or before", project.iter().chain(&before))?;
    let limit = Some(limit.unwrap_or(PAGE)).filter(|limit| (1..=PAGE).contains(limit));
    let limit = limit.ok_or_else(|| HubError::refused("malformed", "the limit must be from 1 to 500"))?;
    visit.with_teammates()?;
    let records = visit.hub.page(project.as_deref(), before.as_deref(), limit)?;
    Ok(Records { next: records.get(limit - 1).map(|last| last.id.clone()), records })
}

pub(super) fn show(visit: &mut Visit, _: Nothing) -> Result<Exported> {
    visit.with_teammates()?;
    let (hub, id) = (&visit.hub, &visit.id);
    let record = hub.record(id)?.ok_or(HubError::NoRecord)?;
    Ok(Exported {
        record,
        reviewed: hub.is_users(id)?,
        origin_hash: None,
        earlier_versions: hub.earlier_versions(id)?,
    })
}

pub(super) fn add(visit: &mut Visit, mut new: Addition) -> Result<Written> {
    (new.by, new.harness) = (visit.caller.speaking_as(new.by), visit.caller.harness.clone().or(new.harness));
    new.project = visit.projects().ensure(&new.project)?;
    visit.hub.add(&new, visit.now)
}

pub(super) fn change(visit: &mut Visit, mut change: Change) -> Result<Written> {
    let other = match &change.action {
        Action::Dispute(other) => other.as_ref(),
        Action::Edit(edit) => edit.supersedes.as_ref(),
        _ => None,
    };
    check_ids("a record's id", other.into_iter().chain([&change.id]))?;
    change.by = visit.caller.speaking_as(change.by);
    visit.with_teammates()?;
    visit.hub.change(&change, visit.now)
}

pub(super) fn purge(visit: &mut Visit, _: Nothing) -> Result<Affected> {
    visit.with_teammates()?;
    visit.hub.purge(&visit.id, visit.now).map(|()| Affected { records: 1 })
}

pub(super) fn import(visit: &mut Visit, mut import: Import) -> Result<Imported> {
    import.holdings.iter().try_for_each(|holding| holding.check_envelope())?;
    let mut projects = HashMap::new();
    for whole in &mut import.records {
        check_ids("receiptId", &whole.receipt_id)?;
        // Without its name, an item is still known by its words.
        whole.item_ref.take_if(|name| name.contains(char::is_control) || check_statement(name).is_err());
        let (record, origin_hash) = (&whole.exported.record, whole.exported.origin_hash.clone());
        let named = record.project.clone().map(|id| ProjectRef {
            id,
            label: record.project_label.clone().unwrap_or_default(),
            origin_hash,
        });
        if let Some(named) = named.as_ref().filter(|named| !projects.contains_key(&named.id)) {
            projects.insert(named.id.clone(), visit.projects().ensure(named)?.id);
        }
        for version in whole.exported.versions_mut() {
            version.project = named.as_ref().map(|named| projects[&named.id].clone());
            version.project_label = version.project_label.as_deref().map(clean_label);
        }
    }
    Ok(Imported { results: visit.hub.import(&import, visit.now)? })
}

pub(super) fn erase(visit: &mut Visit, mut doomed: Doomed) -> Result<Affected> {
    check_ids("a ref, key or id", doomed.sessions.iter().chain(&doomed.turn_keys).chain(&doomed.projects))?;
    let known = doomed.projects.iter().filter_map(|id| visit.projects().by_id(id).transpose());
    doomed.projects = known.collect::<terret_base::Result<_>>()?;
    let (sql, owner, harness) = (visit.hub.sql(), &visit.caller.owner, visit.caller.harness.as_deref());
    let taken = visit.hub.erase(&doomed, harness, visit.now, |taken| {
        let sessions = [&taken.sessions[..], if harness.is_none() { &doomed.sessions } else { &[] }].concat();
        let observations = "DELETE FROM observations WHERE owner = ?1 AND session_ref IN (SELECT value FROM json_each(?2))";
        sql.run(observations, values![owner, &sessions[..]])?;
        let projects = "DELETE FROM projects WHERE owner = ?1 AND id IN (SELECT value FROM json_each(?2)) AND ?3 IS NULL";
        sql.run(projects, values![owner, &doomed.projects[..], harness]).map(drop)
    })?;
    Ok(Affected { records: taken.records.len() })
}

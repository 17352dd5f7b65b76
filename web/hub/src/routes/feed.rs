use schemars::JsonSchema;
use serde::Serialize;
use terret_hub::values;
use terret_model::hub::{Feed, FeedRequest, HubProject, Share, WholeRecord};
use terret_model::{Delivery, Holding};
use terret_profile::Observed;

use crate::Result;
use crate::api::{Nothing, Visit};

/// One page of a user's data. Only the first has the projects, shares and observations.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Export {
    records: Vec<WholeRecord>,
    holdings: Vec<Holding>,
    /// The payloads as they were accepted, without those that a purge has erased.
    payloads: Vec<Delivery>,
    projects: Vec<HubProject>,
    shares: Vec<Share>,
    observations: Vec<Observed>,
    /// As `cursor`, it gives the next page.
    next: Option<String>,
}

pub(super) fn feed(visit: &mut Visit, request: FeedRequest) -> Result<Feed> {
    visit.with_teammates()?;
    let feed = visit.hub.feed(request.cursor.as_deref())?;
    // Read again, since a record of this page may be the first of its project.
    Ok(Feed { projects: visit.projects().visible()?.0, ..feed })
}

pub(super) fn export(visit: &mut Visit, request: FeedRequest) -> Result<Export> {
    let page = visit.hub.feed(request.cursor.as_deref())?;
    let mut export = Export { next: page.more.then_some(page.cursor), ..Export::default() };
    for source in page.sources {
        export.records.extend(source.records);
        export.holdings.extend(source.holdings);
    }
    let receipts: Vec<String> = export.holdings.iter().map(|holding| holding.receipt_id.clone()).collect();
    let sql = "SELECT delivery FROM receipts WHERE owner = ?1 AND id IN (SELECT value FROM json_each(?2)) AND delivery IS NOT NULL ORDER BY sequence + 0";
    export.payloads =
        visit.hub.sql().all(sql, values![&visit.caller.owner, &receipts[..]], |row| row.json(0))?;
    if request.cursor.is_none() {
        (export.projects, export.observations) = (visit.projects().own()?, super::profile::observed(visit)?);
        export.shares = super::sharing::shares(visit, Nothing {})?.shares;
    }
    Ok(export)
}

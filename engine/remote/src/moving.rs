//! Moves records between the embedded hub and a served one.

use std::collections::HashSet;

use terret_base::Base;
use terret_core::Host;
use terret_history::History;
use terret_hub::Hub;
use terret_model::hub::{Import, ImportResult};

use crate::outbox::{self, Write};
use crate::{Authority, Connection, Result, Stage, connection};

/// What an upload did.
#[derive(Debug, Clone, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Uploaded {
    /// The records that the hub took.
    pub uploaded: usize,
    /// Those that have changed on the hub too, or were erased there. The hub's word stands.
    pub overtaken: usize,
    /// Those that stay here, since the hub refuses their text.
    pub kept: usize,
}

/// What a disconnection did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Left {
    /// The connection that has ended.
    pub connection: Connection,
    /// The user's records that are now in the embedded hub.
    pub records: usize,
    /// The erasures that the hub has not heard of.
    pub unsent_erasures: usize,
}

/// All that the owner has in a hub, without what teammates share.
fn everything(hub: &Hub) -> terret_base::Result<Import> {
    let (mut all, mut cursor) = (Import { restores: true, ..Import::default() }, None);
    loop {
        let page = hub.feed(cursor.as_deref())?;
        for source in page.sources {
            all.records
                .extend(source.records.into_iter().filter(|whole| whole.exported.record.author.is_none()));
            all.holdings.extend(source.holdings.into_iter().filter(|holding| !holding.turns.is_empty()));
        }
        if !page.more {
            return Ok(all);
        }
        cursor = Some(page.cursor);
    }
}

impl Authority {
    /// What an upload would send: the embedded hub's records of these projects, or with none of all.
    pub fn local_records(base: &Base, history: &History, projects: &[String]) -> terret_base::Result<Import> {
        let mut local = everything(&Hub::embedded(base)?)?;
        local.records.retain(|whole| {
            projects.is_empty()
                || projects.iter().any(|id| Some(id) == whole.exported.record.project.as_ref())
        });
        let receipts: HashSet<&String> =
            local.records.iter().filter_map(|whole| whole.receipt_id.as_ref()).collect();
        local.holdings.retain(|holding| projects.is_empty() || receipts.contains(&holding.receipt_id));
        for exported in local.records.iter_mut().map(|whole| &mut whole.exported) {
            let project = exported.record.project.as_deref().and_then(|id| history.project(id).ok());
            exported.origin_hash = project.and_then(|project| project.reference.origin_hash);
        }
        Ok(local)
    }

    /// Moves them up. Each leaves the embedded hub only once the feed has brought it back.
    pub fn upload(&self, local: Import, host: &Host) -> Result<Uploaded> {
        let results = self.import(local, host)?;
        self.exchange(host)?;
        let [uploaded, overtaken] = [ImportResult::New, ImportResult::Known]
            .map(|kind| results.iter().filter(|own| **own == kind).count());
        Ok(Uploaded { uploaded, overtaken, kept: results.len() - uploaded - overtaken })
    }

    /// Goes back to the embedded hub, which takes over the user's records. It can be repeated after an interruption.
    pub fn disconnect(base: &Base, host: &Host) -> Result<Option<Left>> {
        let Some(mut connection) = Connection::last(base)? else { return Ok(None) };
        let (_lock, database) = (connection::lock(base)?, connection::open(base)?);
        let (local, replica, now) = (Hub::embedded(base)?, Hub::replica(base)?, host.now());
        let (own, mut unsent_erasures) = (everything(&replica)?, 0);
        local.import(&own, now)?;
        let mut id = 0;
        while let Some((next, write)) = outbox::next_waiting(&database, id)? {
            id = next;
            let written = match &write {
                Write::Add(addition) => local.add(addition, now).map(Some),
                Write::Change(change) => local.change(change, now).map(Some),
                Write::Purge(_) | Write::Erase(_) => {
                    unsent_erasures += 1;
                    continue;
                }
                Write::Link(link) => local
                    .move_records((&link.from, &link.into), now, || Ok(()))
                    .map(|_| None)
                    .map_err(Into::into),
            };
            match written {
                Err(error) if error.may_pass() => return Err(error),
                Err(error) => outbox::refuse(&database, id, &error.to_string())?,
                Ok(written) => outbox::settle(&database, id, &write, written.as_ref())?,
            }
        }
        let was_in_use =
            connection.stage != Stage::Disconnected || base.path().join(terret_base::KEY_FILE).exists();
        (connection.stage, connection.failure) = (Stage::Disconnected, None);
        connection.save(base)?;
        connection::remove_key(base)?;
        replica.empty_replica(now)?;
        Ok(was_in_use.then_some(Left { connection, records: local.count_in(None)?, unsent_erasures }))
    }
}

//! Sends the outbox, and brings the replica level with the hub.

use std::collections::BTreeMap;

use serde::Serialize;
use terret_base::database::Query as _;
use terret_base::{Base, Lock};
use terret_core::Host;
use terret_history::History;
use terret_hub::{Hub, HubError, Written};
use terret_model::hub::{Feed, FeedRequest};

use crate::authority::Link;
use crate::outbox::{self, Write};
use crate::{Authority, Connection, Result, connection};

/// How many sessions' observations go in one request.
const OBSERVED_AT_ONCE: usize = 50;

/// What an exchange did.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Exchanged {
    /// The writes that the hub took.
    pub sent: usize,
    /// The writes that it refused, which [`Pending`](crate::Pending) lists.
    pub refused: usize,
    /// The changes that came from it.
    pub received: usize,
    #[serde(skip)]
    pub(crate) awaited: Option<Written>,
}

impl Authority {
    /// Asks the hub who the key is, sends what waits, and reads the feed. With the embedded hub it does nothing.
    pub fn exchange(&self, host: &Host) -> Result<Exchanged> {
        let Some(link) = &self.link else { return Ok(Exchanged::default()) };
        let (lock, mut connection) = (link.connection.hold(&link.base)?, link.connection.clone());
        let outcome = link.client(host).and_then(|client| {
            connection.identity = client.identity()?;
            let exchanged = self.flush(link, &lock, host, None)?;
            Ok(Exchanged { received: self.pull(link, &lock, host)?, ..exchanged })
        });
        connection.failure = outcome.as_ref().err().map(|error| (host.now(), error.to_string()));
        if Connection::of(&link.base)?.as_ref() != Some(&connection) {
            connection.save(&link.base)?;
        }
        if outcome.is_ok() {
            self.settle_local(&link.base, host)?;
        }
        outcome
    }

    /// Sends the waiting writes, in order. The refusal of the `awaited` one is the caller's to show; any other is kept.
    pub(crate) fn flush(
        &self,
        link: &Link,
        _: &Lock,
        host: &Host,
        awaited: Option<i64>,
    ) -> Result<Exchanged> {
        let (database, mut done) = (connection::open(&link.base)?, Exchanged::default());
        while let Some((id, write)) = outbox::next_waiting(&database, 0)? {
            match write.send(link.client(host)?) {
                Ok(written) => {
                    outbox::settle(&database, id, &write, written.as_ref())?;
                    done.sent += 1;
                    if awaited == Some(id) {
                        return Ok(Exchanged { awaited: written, ..done });
                    }
                }
                Err(error) if error.may_pass() => return Err(error),
                Err(error) if awaited == Some(id) => {
                    return outbox::remove(&database, id).map_err(Into::into).and(Err(error));
                }
                Err(error) => {
                    outbox::refuse(&database, id, &error.to_string())?;
                    done.refused += 1;
                    if matches!(write, Write::Purge(_) | Write::Erase(_)) {
                        // The replica has erased what the hub keeps.
                        self.hub.change_replica_state(|state| state.cursor = None)?;
                    }
                }
            }
        }
        Ok(done)
    }

    /// Reads the feed if the hub answers. A failure costs nothing, since the next exchange does it again.
    pub(crate) fn catch_up(&self, link: &Link, host: &Host) {
        let _ = link.connection.hold(&link.base).and_then(|lock| {
            // An erasure that waits must go first, or the feed could bring back what it took.
            self.flush(link, &lock, host, None)?;
            self.pull(link, &lock, host)
        });
    }

    fn pull(&self, link: &Link, _: &Lock, host: &Host) -> Result<usize> {
        let (client, history, mut received) = (link.client(host)?, History::open(&link.base, host)?, 0);
        loop {
            let state = self.hub.replica_state()?;
            let page: Feed =
                client.send("POST", "/v1/feed", &FeedRequest { cursor: state.cursor.clone() })?;
            let mut projects = BTreeMap::new();
            for project in &page.projects {
                projects.insert(project.id.clone(), history.adopt_project(project)?);
            }
            let has_moved =
                |(theirs, own): (&String, &String)| projects.get(theirs).is_some_and(|now| now != own);
            if state.cursor.is_some() && state.projects.iter().any(has_moved) {
                self.hub.change_replica_state(|state| state.cursor = None)?;
                continue;
            }
            if page.sources.iter().any(|source| source.id == terret_hub::OWN_SOURCE && source.restarts) {
                connection::open(&link.base)?.run("DELETE FROM observed", [])?;
            }
            received +=
                page.sources.iter().map(|source| source.records.len() + source.gone.len()).sum::<usize>();
            let is_last = !page.more || state.cursor.as_ref() == Some(&page.cursor);
            received += self.hub.take_page(state.cursor.as_deref(), page, projects, host.now())?;
            if is_last {
                return Ok(received);
            }
        }
    }

    /// Takes out of the embedded hub what the served one has, or has erased. A version that only this machine has stays.
    pub(crate) fn settle_local(&self, base: &Base, host: &Host) -> Result<()> {
        let (local, mut moved) = (Hub::embedded(base)?, Vec::new());
        let owner = self.connection().map_or("", |own| &own.identity.user_id);
        for record in local.records(None)? {
            for id in [&record.id, &terret_hub::id_of_copy(owner, &record.id)] {
                let own = self.hub.record(id)?.filter(|there| there.author.is_none());
                let mut versions = own.into_iter().chain(self.hub.earlier_versions(id)?);
                if self.hub.was_erased(id)? || versions.any(|version| version.version_id == record.version_id)
                {
                    moved.push(record.id.clone());
                }
            }
        }
        Ok(if moved.is_empty() { Ok(()) } else { local.hand_over(&moved, host.now()) }?)
    }

    /// If records have left the replica, wipes their traces, and has `elsewhere` do the same in other stores.
    pub fn wipe(&self, elsewhere: impl FnOnce() -> terret_base::Result<()>) -> terret_base::Result<()> {
        let Some(link) = &self.link else { return Ok(()) };
        let _lock = connection::lock(&link.base)?;
        if self.hub.replica_state()?.is_unwiped {
            elsewhere()?;
            self.hub.sql().scrub()?;
            terret_base::database::scrub(&connection::open(&link.base)?)?;
            self.hub.change_replica_state(|state| state.is_unwiped = false)?;
        }
        Ok(())
    }

    /// Sends those of these sessions' profile observations that the hub lacks. Each comes with its `sessionRef`.
    pub fn observe<T: Serialize>(&self, sessions: &[(&str, T)], host: &Host) -> Result<()> {
        let Some(link) = &self.link else { return Ok(()) };
        let (_lock, database) = (link.connection.hold(&link.base)?, connection::open(&link.base)?);
        let mut new = Vec::new();
        for (session_ref, observed) in sessions {
            let digest = terret_core::digest([serde_json::json!(observed).to_string()]);
            let sql = "SELECT count(*) = 0 FROM observed WHERE session_ref = ? AND digest = ?";
            if database.value(sql, (session_ref, &digest))? {
                new.push((session_ref, observed, digest));
            }
        }
        for batch in new.chunks(OBSERVED_AT_ONCE) {
            let body = serde_json::json!({ "sessions": Vec::from_iter(batch.iter().map(|(_, observed, _)| observed)) });
            link.client(host)?.send::<serde::de::IgnoredAny>("POST", "/v1/profile/observations", &body)?;
            for (session_ref, _, digest) in batch {
                database.run("INSERT OR REPLACE INTO observed VALUES (?, ?)", (session_ref, digest))?;
            }
        }
        Ok::<_, HubError>(())
    }
}

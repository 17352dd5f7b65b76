//! The one way to write records, wherever they live.

use std::cell::OnceCell;

use jiff::Timestamp;
use terret_base::Base;
use terret_core::Host;
use terret_hub::{Doomed, Hub, HubError, Outcome, Written, new_id};
use terret_model::hub::{Addition, BODY_BYTES, Holdings, Import, ImportResult, Imported, ProjectLink, Turns};
use terret_model::{Change, Delivery, Holding, ProjectRef, Receipt};

use crate::outbox::{self, Write};
use crate::{Client, Connection, Result, connection};

/// So many keys keep an erasure well inside a request.
const KEYS_AT_ONCE: usize = 10_000;

/// A base's records, or one user's on a served hub.
pub struct Authority {
    /// The hub itself, or the replica.
    pub(crate) hub: Hub,
    pub(crate) link: Option<Link>,
}

pub(crate) struct Link {
    pub(crate) base: Base,
    pub(crate) connection: Connection,
    client: OnceCell<Client>,
}

impl Link {
    pub(crate) fn client(&self, host: &Host) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        self.connection.client(&self.base, host).map(|client| self.client.get_or_init(|| client))
    }
}

impl From<Hub> for Authority {
    fn from(hub: Hub) -> Self {
        Self { hub, link: None }
    }
}

impl Authority {
    /// That of a base.
    pub fn open(base: &Base) -> terret_base::Result<Self> {
        let Some(connection) = Connection::of(base)? else { return Ok(Hub::embedded(base)?.into()) };
        Ok(Self {
            hub: Hub::replica(base)?,
            link: Some(Link { base: base.clone(), connection, client: OnceCell::new() }),
        })
    }

    /// For reading.
    pub fn hub(&self) -> &Hub {
        &self.hub
    }

    /// The served hub of which [`hub`](Self::hub) is a replica.
    pub fn connection(&self) -> Option<&Connection> {
        self.link.as_ref().map(|link| &link.connection)
    }

    /// Why the hub would take no payload of this harness now, if that is known.
    pub fn bar_to_payloads(&self, harness: &str) -> Option<String> {
        let Connection { identity, stage, .. } = self.connection()?;
        match &identity.harness {
            _ if *stage != crate::Stage::Connected => Some(HubError::Changing.to_string()),
            _ if identity.read_only => Some("the hub's key can only read".to_owned()),
            only => only
                .as_ref()
                .filter(|only| *only != harness)
                .map(|only| format!("the hub's key is only for {only}")),
        }
    }

    /// Hands over a payload.
    pub fn accept(&self, delivery: &Delivery, host: &Host) -> Result<Receipt> {
        let Some(link) = &self.link else { return self.hub.accept(delivery, host.now()) };
        if let Some(bar) = self.bar_to_payloads(&delivery.payload.harness) {
            return Err(HubError::Away(bar));
        }
        let route = if delivery.replaces.is_some() { "/v1/payloads/force" } else { "/v1/payloads" };
        let answer = link.client(host)?.send("POST", route, delivery);
        self.catch_up(link, host);
        answer
    }

    /// The accepted ranges that hold one of these turns, as the hub itself says if it answers.
    pub fn current_holdings(&self, turn_keys: &[String], host: &Host) -> Result<Vec<Holding>> {
        let known = self.hub.holdings(turn_keys)?;
        let Some(link) = &self.link else { return Ok(known) };
        let turns = Turns { turn_keys: turn_keys.to_vec() };
        let told = link.client(host).and_then(|client| client.send::<Holdings>("POST", "/v1/turns", &turns));
        let Some(told) = told.ok().filter(|told| told.holdings != known) else { return Ok(known) };
        self.catch_up(link, host);
        Ok(told.holdings)
    }

    /// Adds a record.
    pub fn add(&self, mut addition: Addition, host: &Host) -> Result<Written> {
        let Some(link) = &self.link else { return self.hub.add(&addition, host.now()) };
        addition.supersedes.iter().chain(&addition.disputes).try_for_each(|id| self.hub.require_own(id))?;
        let is_named = addition.request_id.is_some();
        addition.id = Some(new_id());
        addition.request_id.get_or_insert_with(new_id);
        addition.record(host.now()).validate()?;
        let rehearse = |hub: &Hub| hub.add(&addition, host.now());
        self.write(link, Write::Add(addition.clone().into()), is_named, host, rehearse)
    }

    /// Changes a record.
    pub fn change(&self, mut change: Change, host: &Host) -> Result<Written> {
        let Some(link) = &self.link else { return self.hub.change(&change, host.now()) };
        let is_named = change.request_id.is_some();
        change.request_id.get_or_insert_with(new_id);
        // What the hub would refuse for its text must not leave the machine.
        if let Err(error @ (HubError::Invalid(_) | HubError::Teammates(_))) =
            self.hub.rehearse(|hub| hub.change(&change, host.now()))
        {
            return Err(error);
        }
        self.write(link, Write::Change(change.clone().into()), is_named, host, |hub| {
            hub.change(&change, host.now())
        })
    }

    /// The same without the network, for a hook. The next exchange sends it.
    pub fn change_later(&self, mut change: Change, now: Timestamp) -> Result<Written> {
        let Some(link) = &self.link else { return self.hub.change(&change, now) };
        change.request_id.get_or_insert_with(new_id);
        let written = self.hub.rehearse(|hub| hub.change(&change, now))?;
        outbox::push(&connection::open(&link.base)?, &Write::Change(change.into()), now)?;
        Ok(Written { outcome: Outcome::Waiting, ..written })
    }

    /// Sends a write behind those that wait. If the hub is away it stays, unless the replica shows that it would be refused.
    fn write(
        &self,
        link: &Link,
        write: Write,
        is_named: bool,
        host: &Host,
        rehearse: impl FnOnce(&Hub) -> Result<Written>,
    ) -> Result<Written> {
        if link.connection.identity.read_only {
            return Err(HubError::refused("forbidden", "the hub's key can only read"));
        }
        let (lock, database) = (link.connection.hold(&link.base)?, connection::open(&link.base)?);
        let id = outbox::push(&database, &write, host.now())?;
        let answer = self.flush(link, &lock, host, Some(id));
        if let Err(HubError::Away(_)) = answer {
            let written = self.hub.rehearse(rehearse);
            written.is_err().then(|| outbox::remove(&database, id)).transpose()?;
            return Ok(Written { outcome: Outcome::Waiting, ..written? });
        }
        drop(lock);
        self.catch_up(link, host);
        let mut written = answer?.awaited.ok_or(HubError::NoRecord)?;
        if written.outcome == Outcome::Repeated && !is_named {
            written.outcome = Outcome::Stored;
        }
        let projects = self.hub.replica_state()?.projects;
        written.record.project = written.record.project.map(|own| projects.get(&own).cloned().unwrap_or(own));
        Ok(written)
    }

    /// Stores exported records. It needs the hub, since their file keeps them meanwhile.
    pub fn import(&self, import: Import, host: &Host) -> Result<Vec<ImportResult>> {
        let Some(link) = &self.link else { return self.hub.import(&import, host.now()) };
        let client = link.connection.client(&link.base, host)?.patient();
        let (mut results, mut batch, mut bytes) =
            (Vec::new(), Import { restores: import.restores, ..Import::default() }, 0);
        let mut send = |batch: &mut Import| {
            let answer: Result<Imported> = client.send("POST", "/v1/import", batch);
            (batch.records, batch.holdings) = Default::default();
            answer.map(|imported| results.extend(imported.results))
        };
        // Those that are invalid stay here.
        let checked = self.hub.rehearse(|hub| hub.import(&import, host.now()))?;
        let is_sent = |result: &ImportResult| !matches!(result, ImportResult::Invalid(_));
        for (whole, _) in import.records.into_iter().zip(&checked).filter(|(_, result)| is_sent(result)) {
            let size = serde_json::to_vec(&whole).map_err(terret_base::Error::from)?.len();
            if bytes + size > BODY_BYTES / 4 && bytes > 0 {
                send(&mut batch).map(|()| bytes = 0)?;
            }
            bytes += size;
            batch.records.push(whole);
        }
        send(&mut batch)?;
        for holdings in import.holdings.chunks(500) {
            batch.holdings = holdings.to_vec();
            send(&mut batch)?;
        }
        self.catch_up(link, host);
        let mut told = results.into_iter();
        Ok(checked
            .into_iter()
            .map(|own| if is_sent(&own) { told.next().unwrap_or(own) } else { own })
            .collect())
    }

    /// Gives one project's records to another, and says how many there were.
    pub fn move_records(&self, base: &Base, from: &str, into: &ProjectRef, host: &Host) -> Result<usize> {
        let moved = Hub::embedded(base)?.move_records((from, into), host.now(), || Ok(()))?;
        let Some(link) = &self.link else { return Ok(moved) };
        // The hub hears nothing of projects that it does not know.
        let links = self
            .hub_projects(&[from.to_owned()])?
            .into_iter()
            .map(|from| Write::Link(ProjectLink { from, into: into.clone() }));
        let moved = moved + self.hub.count_in(Some(from))?;
        self.order(link, links.collect(), host, || Ok(())).map(|()| moved)
    }

    /// The hub's ids for these projects of the base.
    pub fn hub_projects(&self, own: &[String]) -> Result<Vec<String>> {
        if self.link.is_none() {
            return Ok(Vec::new());
        }
        let known = self.hub.replica_state()?.projects.into_iter();
        Ok(known.filter(|(_, local)| own.contains(local)).map(|(id, _)| id).collect())
    }

    /// How many records [`erase`](Self::erase) would take.
    pub fn count_doomed(&self, base: &Base, doomed: &Doomed) -> terret_base::Result<usize> {
        let local = Hub::embedded(base)?.doomed(doomed, None)?.records.len();
        let Some(Connection { identity, .. }) = self.connection().filter(|own| !own.identity.read_only)
        else {
            return Ok(local);
        };
        Ok(local + self.hub.doomed(doomed, identity.harness.as_deref())?.records.len())
    }

    /// Erases here at once, and on the hub as soon as it answers.
    pub fn erase(&self, base: &Base, doomed: &Doomed, host: &Host) -> Result<()> {
        let mut records = Hub::embedded(base)?.erase(doomed, None, host.now(), |_| Ok(()))?.records;
        let keys = doomed
            .turn_keys
            .chunks(KEYS_AT_ONCE)
            .map(|keys| Doomed { turn_keys: keys.to_vec(), ..Doomed::default() });
        let sessions = doomed
            .sessions
            .chunks(KEYS_AT_ONCE)
            .map(|own| Doomed { sessions: own.to_vec(), ..Doomed::default() });
        let projects = [self.hub_projects(&doomed.projects)?, doomed.projects.clone()].concat();
        let projects = (!projects.is_empty()).then(|| Doomed { projects, ..Doomed::default() });
        let writes = projects.into_iter().chain(sessions).chain(keys).map(Write::Erase).collect();
        let Some(link) = self.link.as_ref().filter(|link| !link.connection.identity.read_only) else {
            keep_for_return(base, writes, host)?;
            return Ok(outbox::erase(base, doomed, &records)?);
        };
        self.order(link, writes, host, || {
            records.extend(
                self.hub
                    .erase(doomed, link.connection.identity.harness.as_deref(), host.now(), |_| Ok(()))?
                    .records,
            );
            Ok(outbox::erase(base, doomed, &records)?)
        })
    }

    /// Likewise for one record.
    pub fn purge(&self, base: &Base, id: &str, host: &Host) -> Result<()> {
        let here = || {
            self.hub.purge(id, host.now())?;
            Ok(outbox::erase(base, &Doomed::default(), &[id.to_owned()])?)
        };
        let Some(link) = &self.link else {
            return here().and_then(|()| keep_for_return(base, vec![Write::Purge(id.to_owned())], host));
        };
        let local = Hub::embedded(base)?;
        if local.record(id)?.is_some() {
            local.purge(id, host.now())?;
            if self.hub.record(id)?.is_none() {
                return Ok(());
            }
        }
        self.hub.require_own(id)?;
        if link.connection.identity.read_only || link.connection.identity.harness.is_some() {
            return Err(HubError::refused("forbidden", "the hub's key cannot purge a record"));
        }
        self.order(link, vec![Write::Purge(id.to_owned())], host, here)
    }

    /// Puts writes into the outbox, does their local part, and sends them if the hub answers.
    fn order(
        &self,
        link: &Link,
        writes: Vec<Write>,
        host: &Host,
        here: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (lock, database) = (link.connection.hold(&link.base)?, connection::open(&link.base)?);
        writes.iter().try_for_each(|write| outbox::push(&database, write, host.now()).map(drop))?;
        here()?;
        let sent = self.flush(link, &lock, host, None);
        drop(lock);
        match sent {
            Ok(_) => self.catch_up(link, host),
            Err(HubError::Away(_)) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// A hub that the user has left still has its copy, which must not come back when they return.
fn keep_for_return(base: &Base, erasures: Vec<Write>, host: &Host) -> Result<()> {
    if Connection::left(base)?.is_some() {
        let database = connection::open(base)?;
        erasures.iter().try_for_each(|write| outbox::push(&database, write, host.now()).map(drop))?;
    }
    Ok(())
}

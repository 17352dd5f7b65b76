//! The rules for changing a ledger.

use jiff::Timestamp;
use rusqlite::Connection;

use crate::chain::{self, Body, Entry, Event, Header};
use crate::{Draft, Item, Kind, Ledger, Result, Source, Task, TaskError, Tasks, Via};

const ACTIVE_LIMIT: usize = 100;
const ENTRY_LIMIT: usize = 5_000;

/// A ledger within a transaction.
pub(crate) struct Writer<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) ledger: Ledger,
    pub(crate) source: Source,
    task: &'a str,
    now: Timestamp,
}

impl Tasks<'_> {
    /// Adds an item, which is verified only if the user is the way. One that is there already is not added twice.
    pub fn add(&self, task: &Task, draft: &Draft, via: Via) -> Result<Item> {
        self.write(task, via, |writer| writer.add(draft))
    }

    /// Makes candidates the user's own.
    pub fn protect(&self, task: &Task, numbers: &[u32]) -> Result<Vec<Item>> {
        self.write(task, Via::Terminal, |writer| writer.verify(numbers))
    }

    /// Retires items. A verified one is retired only by the user.
    pub fn drop_items(&self, task: &Task, numbers: &[u32], via: Via) -> Result<()> {
        self.write(task, via, |writer| writer.drop_items(numbers))
    }

    /// Switches protection on or off for the user. The items stay.
    pub fn switch(&self, task: &Task, on: bool) -> Result<()> {
        self.write(task, Via::Terminal, |writer| writer.switch(on))
    }

    /// Stores the task if need be, and makes a change whole or not at all.
    pub(crate) fn write<T>(
        &self,
        task: &Task,
        via: Via,
        change: impl FnOnce(&mut Writer) -> Result<T>,
    ) -> Result<T> {
        self.check_on_the_record(task)?;
        let transaction = self.connection.unchecked_transaction()?;
        task.store(&transaction, self.host.now())?;
        let source = Source::new(via, task.current.clone());
        let outcome = change(&mut Writer::new(&transaction, &task.id, source, self.host.now())?)?;
        transaction.commit()?;
        Ok(outcome)
    }

    pub(crate) fn check_on_the_record(&self, task: &Task) -> Result<()> {
        // Without history, nothing says that it may be stored.
        let history = self.history.ok_or(TaskError::OffTheRecord)?;
        let is_left_out = task.current.as_ref().map(|session| history.leaves_out(&session.session_ref));
        if is_left_out.transpose()? == Some(true) || history.excludes(&task.folder)? {
            return Err(TaskError::OffTheRecord);
        }
        Ok(())
    }
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        connection: &'a Connection,
        task: &'a str,
        source: Source,
        now: Timestamp,
    ) -> Result<Self> {
        Ok(Self { connection, ledger: Ledger::read(connection, task)?, source, task, now })
    }

    pub(crate) fn add(&mut self, draft: &Draft) -> Result<Item> {
        let Draft { kind, text, reason, mut replaces, mut clashes_with, concerns } = draft.checked()?;
        let (active, is_by_user) = (self.ledger.active(), self.source.via.is_user());
        let twin = active.iter().find(|item| (item.kind, &item.text, &item.reason) == (kind, &text, &reason));
        match twin.map(|twin| (*twin).clone()) {
            // The user's word must not carry out a replacement that only an agent asked for.
            Some(twin) if is_by_user && !twin.verified => replaces.push(twin.number),
            Some(twin) if replaces.is_empty() && clashes_with.is_empty() => {
                self.switch_on_for_user()?;
                return Ok(twin);
            }
            _ => {}
        }
        if kind == Kind::NextAction && self.source.via != Via::Handoff {
            replaces.extend(active.iter().filter(|item| item.kind == kind).map(|item| item.number));
        }
        for numbers in [&mut replaces, &mut clashes_with] {
            numbers.sort_unstable();
            numbers.dedup();
        }
        let is_freed = |item: &&Item| is_by_user || !item.verified;
        let freed = self.actives(&replaces)?.into_iter().filter(is_freed).count();
        self.actives(&clashes_with)?;
        // An agent that fills the ledger must not lock the user out of it.
        if active.iter().filter(|item| item.verified || !is_by_user).count() >= ACTIVE_LIMIT + freed {
            return Err(TaskError::Full { what: "active items", limit: ACTIVE_LIMIT });
        }
        self.switch_on_for_user()?;
        self.append(Event::Added { kind, replaces, clashes_with, concerns }, Some(Body::new(text, reason)))?;
        self.ledger.items().last().cloned().ok_or(TaskError::Empty)
    }

    pub(crate) fn verify(&mut self, numbers: &[u32]) -> Result<Vec<Item>> {
        self.actives(numbers)?;
        self.switch_on_for_user()?;
        self.append(Event::Verified(numbers.to_vec()), None)?;
        Ok(numbers.iter().filter_map(|number| self.ledger.item(*number)).cloned().collect())
    }

    pub(crate) fn drop_items(&mut self, numbers: &[u32]) -> Result<()> {
        match self.actives(numbers)?.into_iter().find(|item| item.verified) {
            Some(item) if !self.source.via.is_user() => Err(TaskError::Protected(item.number)),
            _ => self.append(Event::Dropped(numbers.to_vec()), None),
        }
    }

    pub(crate) fn switch(&mut self, on: bool) -> Result<()> {
        if self.ledger.is_off() == on { self.append(Event::Switched { on }, None) } else { Ok(()) }
    }

    pub(crate) fn erase(&mut self, numbers: &[u32]) -> Result<()> {
        for &number in numbers {
            let item = self.ledger.item(number).ok_or(TaskError::NoItem(number))?;
            chain::erase_body(self.connection, self.task, self.ledger.entry_of(item))?;
        }
        self.append(Event::Erased(numbers.to_vec()), None)
    }

    /// Whoever protects something wants it restored.
    fn switch_on_for_user(&mut self) -> Result<()> {
        if self.source.via.is_user() { self.switch(true) } else { Ok(()) }
    }

    fn actives(&self, numbers: &[u32]) -> Result<Vec<&Item>> {
        numbers.iter().map(|number| self.ledger.active_item(*number)).collect()
    }

    fn append(&mut self, event: Event, body: Option<Body>) -> Result<()> {
        if self.ledger.entries >= ENTRY_LIMIT && !self.source.via.is_user() {
            return Err(TaskError::Full { what: "changes by agents", limit: ENTRY_LIMIT });
        }
        let entry = Entry { header: Header { at: self.now, source: self.source.clone(), event }, body };
        chain::append(self.connection, self.task, &entry)?;
        self.ledger.apply(entry);
        Ok(())
    }
}

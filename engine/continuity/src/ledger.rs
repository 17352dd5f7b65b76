//! What a task's entries add up to.

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::chain::{self, Entry, Event};
use crate::{Item, Kind, Result, Status, Task, TaskError, Tasks};

/// A task's items as they stand now.
#[derive(Debug, Clone, Default)]
pub struct Ledger {
    items: Vec<Item>,
    /// For each item, the entry that added it.
    added_by: Vec<usize>,
    pub(crate) entries: usize,
    is_off: bool,
}

impl Tasks<'_> {
    /// Reads a task's ledger, and checks its chain.
    pub fn ledger(&self, task: &Task) -> Result<Ledger> {
        let snapshot = Transaction::new_unchecked(&self.connection, TransactionBehavior::Deferred)?;
        Ledger::read(&snapshot, &task.id)
    }

    /// Why each ledger that cannot be read cannot be.
    pub fn faults(&self) -> Result<Vec<TaskError>> {
        Ok(self.all()?.iter().filter_map(|task| self.ledger(task).err()).collect())
    }
}

impl Ledger {
    pub(crate) fn read(connection: &Connection, task: &str) -> Result<Self> {
        let mut ledger = Self::default();
        chain::read(connection, task)?.into_iter().for_each(|entry| ledger.apply(entry));
        // Otherwise a constraint could lose its body, and no link would show it.
        match ledger.items.iter().find(|item| item.text.is_empty() && item.status != Status::Erased) {
            Some(item) => Err(TaskError::Broken { task: task.to_owned(), entry: ledger.entry_of(item) }),
            None => Ok(ledger),
        }
    }

    /// Every item that it has had, in order.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Whether protection is switched off, so that nothing is restored.
    pub fn is_off(&self) -> bool {
        self.is_off
    }

    /// The active items: verified ones first, then by kind, and the newer before the older.
    pub fn active(&self) -> Vec<&Item> {
        let mut active: Vec<&Item> = self.items.iter().rev().filter(|item| item.is_active()).collect();
        active.sort_by_key(|item| (!item.verified, item.kind));
        active
    }

    /// The item with this number, if it is active.
    pub fn active_item(&self, number: u32) -> Result<&Item> {
        self.item(number).filter(|item| item.is_active()).ok_or(TaskError::NoItem(number))
    }

    /// The active items that an active item clashes with, whichever of the two said so.
    pub fn rivals(&self, item: &Item) -> Vec<&Item> {
        let names = |one: &Item, other: &Item| {
            one.clashes_with.contains(&other.number) || one.replaces.contains(&other.number)
        };
        let is_rival = |other: &&Item| other.is_active() && (names(item, other) || names(other, item));
        self.items.iter().filter(|_| item.is_active()).filter(is_rival).collect()
    }

    /// Whether an item is in a clash about the goal, the scope, a permission or a step that cannot be undone.
    pub(crate) fn needs_the_user(&self, item: &Item) -> bool {
        let is_grave = |side: &Item| {
            side.concerns.is_some()
                || side.kind == Kind::Objective
                || (side.verified && side.kind.is_binding())
        };
        self.rivals(item).into_iter().any(|rival| is_grave(rival) || is_grave(item))
    }

    pub(crate) fn item(&self, number: u32) -> Option<&Item> {
        self.items.get(index(number)?)
    }

    pub(crate) fn entry_of(&self, item: &Item) -> usize {
        index(item.number).and_then(|index| self.added_by.get(index).copied()).unwrap_or_default()
    }

    pub(crate) fn apply(&mut self, Entry { header, body }: Entry) {
        self.entries += 1;
        match header.event {
            Event::Added { kind, replaces, clashes_with, concerns } => {
                let (body, verified) = (body.unwrap_or_default(), header.source.via.is_user());
                self.replace(&replaces, verified);
                self.added_by.push(self.entries);
                self.items.push(Item {
                    number: self.items.last().map_or(1, |last| last.number + 1),
                    kind,
                    text: body.text,
                    reason: body.reason,
                    status: Status::Active,
                    verified,
                    source: header.source,
                    at: header.at,
                    replaces,
                    clashes_with,
                    concerns,
                });
            }
            Event::Verified(numbers) => {
                let mut replaced = Vec::new();
                self.change(&numbers, |item| {
                    item.verified = true;
                    replaced.extend(&item.replaces);
                });
                self.replace(&replaced, true);
            }
            Event::Dropped(numbers) => self.change(&numbers, |item| item.status = Status::Dropped),
            Event::Erased(numbers) => self.change(&numbers, |item| {
                (item.status, item.text, item.reason) = (Status::Erased, String::new(), None);
            }),
            Event::Switched { on } => self.is_off = !on,
        }
    }

    fn replace(&mut self, numbers: &[u32], is_by_user: bool) {
        self.change(numbers, |old| {
            if old.is_active() && (is_by_user || !old.verified) {
                old.status = Status::Replaced;
            }
        });
    }

    fn change(&mut self, numbers: &[u32], mut change: impl FnMut(&mut Item)) {
        for index in numbers.iter().copied().filter_map(index) {
            self.items.get_mut(index).map(&mut change);
        }
    }
}

fn index(number: u32) -> Option<usize> {
    usize::try_from(number).ok()?.checked_sub(1)
}

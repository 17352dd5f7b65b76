//! The rules for records that replace or contradict each other. Each function stores the other
//! record, and leaves it to the caller to store the one that it was given.

use terret_model::{Deed, Origin, Record, Revision, Status};

use crate::{HubError, Kept, Writer};

impl Writer<'_> {
    /// Another record of the same project.
    pub(crate) fn peer(&mut self, record: &Record, id: &str) -> Result<Option<Kept>, HubError> {
        let other = self.record(id)?;
        Ok(other.filter(|other| {
            other.record.project == record.project && other.record.author.is_none() && id != record.id
        }))
    }

    /// A model's word never buries a record that is the user's: the two then stand side by side. What
    /// is not recalled itself only names what it would replace.
    pub(crate) fn supersede(
        &mut self,
        successor: &mut Record,
        mut old: Kept,
        by: Origin,
    ) -> Result<(), HubError> {
        successor.supersedes = Some(old.record.id.clone());
        let is_open = old.record.status.is_recalled() || old.record.status == Status::Candidate;
        if !successor.status.is_recalled() || !is_open {
            return Ok(());
        } else if old.is_users && by != Origin::User {
            return self.contest(successor, old, by);
        }
        successor.disputes.retain(|id| *id != old.record.id);
        old.record.disputes.retain(|id| *id != successor.id);
        self.withdraw(&mut old.record, by)?;
        (old.record.status, old.record.superseded_by) = (Status::Superseded, Some(successor.id.clone()));
        self.revise(old, Deed::Supersede, by)
    }

    /// Links the two, and marks them as disputed. What the user wrote or judged keeps its status
    /// against a model's word.
    pub(crate) fn dispute(
        &mut self,
        record: &mut Record,
        mut other: Kept,
        by: Origin,
    ) -> Result<(), HubError> {
        if !record.status.is_recalled() || !other.record.status.is_recalled() {
            return Ok(());
        }
        if record.status == Status::Contextual {
            record.status = Status::Disputed;
        }
        if by == Origin::User || !other.is_users {
            other.record.status = Status::Disputed;
        }
        self.contest(record, other, by)
    }

    fn contest(&mut self, record: &mut Record, mut other: Kept, by: Origin) -> Result<(), HubError> {
        if record.disputes.contains(&other.record.id) || !other.record.status.is_recalled() {
            return Ok(());
        }
        record.disputes.push(other.record.id.clone());
        other.record.disputes.push(record.id.clone());
        self.revise(other, Deed::Dispute, by)
    }

    /// Ends the disputes of a record that is no longer recalled. The others keep their status.
    pub(crate) fn withdraw(&mut self, record: &mut Record, by: Origin) -> Result<(), HubError> {
        self.end_disputes(record, by, |_| true)
    }

    pub(crate) fn end_disputes(
        &mut self,
        record: &mut Record,
        by: Origin,
        is_settled: impl Fn(&Record) -> bool,
    ) -> Result<(), HubError> {
        for id in std::mem::take(&mut record.disputes) {
            let Some(mut other) = self.peer(record, &id)? else { continue };
            if is_settled(&other.record) {
                other.record.disputes.retain(|id| *id != record.id);
                self.revise(other, Deed::Unlink, by)?;
            } else {
                record.disputes.push(id);
            }
        }
        Ok(())
    }

    pub(crate) fn revise(&mut self, mut kept: Kept, action: Deed, by: Origin) -> Result<(), HubError> {
        kept.record.revision = Some(Revision { action, by, reason: None });
        Ok(self.put_version(kept).map(drop)?)
    }
}

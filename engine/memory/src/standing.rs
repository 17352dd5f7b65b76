use terret_base::Result;
use terret_model::{Kind, Record, Stage, Status};

use crate::Memory;

/// More of one kind than any start pack has room for.
const PER_KIND: usize = 24;

impl Memory {
    /// Up to `limit` of a project's records of one kind that may be recalled, the approved first.
    pub fn latest(&self, project: &str, kind: Kind, limit: usize) -> Result<Vec<Record>> {
        let records = self.hub().of_kind(project, kind, PER_KIND.max(limit))?.into_iter();
        Ok(self.restored(records.filter(|record| record.status.is_recalled()).take(limit).collect()))
    }

    /// What holds in a project whatever is asked, the most needed first: its pinned records, and then
    /// its constraints, decisions and open failures in turn, so that no kind crowds out another.
    pub fn standing(&self, project: &str) -> Result<Vec<Record>> {
        let (store, when) = (self.hub(), |record: &Record| record.occurred_at.unwrap_or(record.stored_at));
        let of_kind = |kind| -> Result<Vec<Record>> {
            let mut records = store.of_kind(project, kind, PER_KIND)?;
            records.retain(|record| record.status.is_recalled() && !record.pinned);
            records
                .sort_by_key(|record| std::cmp::Reverse((record.status == Status::Approved, when(record))));
            Ok(records)
        };
        let mut failures = of_kind(Kind::Failure)?;
        let outcomes = if failures.is_empty() { Vec::new() } else { of_kind(Kind::Outcome)? };
        let is_closed = |failure: &Record| {
            let ends_it = |later: &Record| {
                let episodes = later.episode.as_ref().zip(failure.episode.as_ref());
                when(later) >= when(failure)
                    && episodes.is_some_and(|(end, own)| {
                        end.title == own.title && matches!(end.stage, Stage::Done | Stage::Dropped)
                    })
            };
            outcomes.iter().chain([failure]).any(ends_it)
        };
        failures.retain(|failure| !is_closed(failure));

        let mut ranked: Vec<(usize, Record)> =
            [of_kind(Kind::Constraint)?, of_kind(Kind::Decision)?, failures]
                .into_iter()
                .flat_map(|records| records.into_iter().enumerate())
                .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let pinned = store.pinned(project)?.into_iter().filter(|record| record.status.is_recalled());
        Ok(self.restored(pinned.chain(ranked.into_iter().map(|(_, record)| record)).collect()))
    }
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;
    use terret_base::Base;
    use terret_core::Host;
    use terret_model::{Exported, Origin};

    use super::*;

    #[test]
    fn pinned_records_lead_and_what_no_longer_holds_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(folder.path());
        let mut memory = Memory::open(&Base::resolve(&host, None).unwrap()).unwrap();
        let mut add = |kind, statement: &str, days: i64, change: &dyn Fn(&mut Record)| {
            let at = host.now() - SignedDuration::from_hours(24 * days);
            let mut record = Record::new(kind, statement.into(), Origin::User, at);
            record.status = Status::Contextual;
            change(&mut record);
            record.id = terret_core::digest([statement])[..32].to_owned();
            (record.version_id, record.project) = (record.id.clone(), Some("p".into()));
            let exported =
                Exported { record, reviewed: false, origin_hash: None, earlier_versions: Vec::new() };
            assert_eq!(
                memory.import(vec![exported], true, &host).unwrap(),
                [terret_model::hub::ImportResult::New]
            );
        };
        let episode = |title: &str, stage: Stage| {
            serde_json::from_value(serde_json::json!({ "title": title, "stage": stage })).ok()
        };
        add(Kind::Fact, "pinned", 90, &|record| record.pinned = true);
        add(Kind::Decision, "approved", 80, &|record| record.status = Status::Approved);
        add(Kind::Decision, "unreviewed", 1, &|_| {});
        add(Kind::Decision, "superseded", 1, &|record| record.status = Status::Superseded);
        add(Kind::Failure, "old", 31, &|_| {});
        add(Kind::Failure, "mended", 3, &|record| record.episode = episode("import", Stage::Building));
        add(Kind::Failure, "open", 3, &|record| record.episode = episode("export", Stage::Building));
        add(Kind::Outcome, "it works", 2, &|record| record.episode = episode("import", Stage::Done));

        let standing = memory.standing("p").unwrap();
        let statements: Vec<&str> = standing.iter().map(|record| record.statement.as_str()).collect();
        assert_eq!(statements, ["pinned", "approved", "open", "unreviewed", "old"]);
    }
}

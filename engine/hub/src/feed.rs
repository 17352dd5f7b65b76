//! The change feed: what has changed for one reader since their cursor.
//!
//! The cursor only holds positions. What the reader may see is decided anew for each page, so a forged one opens nothing.

use std::collections::BTreeMap;

use terret_base::Result;
use terret_model::hub::{Feed, FeedSource, WholeRecord};
use terret_model::{Exported, Record};

use crate::{Hub, Shared, values};

/// The name of the source that is the reader's own memory.
pub const OWN_SOURCE: &str = "own";

/// The most changes in one page.
const PAGE: usize = 500;

/// For each source, its generation and the last change that was read.
type Positions = BTreeMap<String, (String, i64)>;

impl Hub {
    /// The next page, without its projects.
    pub fn feed(&self, cursor: Option<&str>) -> Result<Feed> {
        let before: Positions =
            cursor.and_then(|cursor| serde_json::from_str(cursor).ok()).unwrap_or_default();
        let (mut feed, mut after, mut room) = (Feed::default(), Positions::new(), PAGE);
        let mut owners = BTreeMap::new();
        for shared in [None].into_iter().chain(self.shared.iter().map(Some)) {
            let owner = shared.map_or(&self.owner, |shared| &shared.owner);
            if !owners.contains_key(owner) {
                let sql = "SELECT generation, sequence FROM owners WHERE owner = ?1";
                owners
                    .insert(owner, self.sql().one(sql, values![owner], |row| Ok((row.text(0), row.int(1))))?);
            }
            let (generation, last) = owners[owner].clone().unwrap_or_default();
            let name = |shared: &Shared| short_digest(&[&shared.owner, &shared.project, &shared.seen_as]);
            let (id, generation) =
                (shared.map_or(OWN_SOURCE.to_owned(), name), short_digest(&[owner, &generation]));
            // A reader who is ahead of the hub knew a database that has since been put back from a backup.
            let known = before.get(&id).filter(|(own, position)| *own == generation && *position <= last);
            let mut position = known.map_or(0, |(_, position)| *position);
            let mut source =
                FeedSource { id: id.clone(), restarts: known.is_none(), ..FeedSource::default() };
            if position < last && room > 0 {
                room -= match shared {
                    None => self.own_changes(&mut source, &mut position, room)?,
                    Some(shared) => self.shared_changes(shared, &mut source, &mut position, room)?,
                };
            }
            after.insert(id, (generation, position));
            feed.sources.push(source);
        }
        (feed.cursor, feed.more) = (serde_json::to_string(&after)?, room == 0);
        Ok(feed)
    }

    /// One statement, so that all three tables are read as they stood at one moment.
    fn own_changes(&self, source: &mut FeedSource, position: &mut i64, room: usize) -> Result<usize> {
        let sql = "
            SELECT sequence, 'record', body, receipt, item_ref, is_users FROM records WHERE owner = ?1 AND sequence > ?2
            UNION ALL SELECT sequence, 'gone', id, NULL, NULL, CAST(0 AS BIGINT) FROM erased_records WHERE owner = ?1 AND sequence > ?2
            UNION ALL SELECT sequence, 'receipt', id, NULL, NULL, CAST(0 AS BIGINT) FROM receipts WHERE owner = ?1 AND sequence > ?2
            ORDER BY 1 LIMIT ?3";
        let mut receipts = Vec::new();
        let rows = self.sql().all(sql, values![&self.owner, *position, room], |row| {
            *position = row.int(0);
            match row.optional(1) {
                Some("gone") => source.gone.push(row.text(2)),
                Some("receipt") => receipts.push(row.text(2)),
                _ => {
                    let [receipt_id, item_ref] = [3, 4].map(|column| row.optional(column).map(str::to_owned));
                    source.records.push(WholeRecord {
                        exported: alone(row.json(2)?, row.int(5) == 1),
                        receipt_id,
                        item_ref,
                    });
                }
            }
            Ok(())
        })?;
        let ids: Vec<String> = source.records.iter().map(|whole| whole.exported.record.id.clone()).collect();
        let sql = "SELECT earlier.body FROM records JOIN earlier_versions AS earlier ON record = number
                   WHERE id IN (SELECT value FROM json_each(?1)) ORDER BY earlier.sequence DESC";
        for version in self.sql().all(sql, values![&ids[..]], |row| row.json::<Record>(0))? {
            let at = ids.iter().position(|id| *id == version.id);
            at.into_iter().for_each(|at| source.records[at].exported.earlier_versions.push(version.clone()));
        }
        source.holdings = self.holdings_of(&receipts)?;
        Ok(rows.len())
    }

    fn shared_changes(
        &self,
        shared: &Shared,
        source: &mut FeedSource,
        position: &mut i64,
        room: usize,
    ) -> Result<usize> {
        let sql = "SELECT published.sequence, published.id, body FROM published
                   LEFT JOIN records ON records.id = published.id AND records.owner = ?1 AND records.project = ?2 AND is_approved = 1
                   WHERE published.owner = ?1 AND published.project = ?2 AND published.sequence > ?3 ORDER BY 1 LIMIT ?4";
        let rows = self.sql().all(sql, values![&shared.owner, &shared.project, *position, room], |row| {
            *position = row.int(0);
            match row.json::<Option<Record>>(2)? {
                Some(record) => source.records.push(alone(shared.present(record), false).into()),
                None => source.gone.push(row.text(1)),
            }
            Ok(())
        })?;
        Ok(rows.len())
    }
}

fn alone(record: Record, reviewed: bool) -> Exported {
    Exported { record, reviewed, origin_hash: None, earlier_versions: Vec::new() }
}

fn short_digest(parts: &[&String]) -> String {
    terret_core::digest(parts.iter().copied())[..16].to_owned()
}

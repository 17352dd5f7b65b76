use jiff::civil::Date;
use serde::Serialize;
use serde_json::json;
use terret_model::{Record, Stage, Status};

use super::{Desk, Scope};
use crate::error::Result;
use crate::output::{BOLD, DIM, Line, NAME};

const SHOWN_ID: usize = 8;

#[derive(Serialize)]
struct Day {
    date: Option<Date>,
    episodes: Vec<Episode>,
}

#[derive(Serialize)]
struct Episode {
    project: Option<String>,
    title: Option<String>,
    /// How far it had come by the end of the day.
    stage: Option<Stage>,
    records: Vec<Record>,
}

impl Desk<'_> {
    pub(super) fn timeline(&self, scope: &Scope) -> Result {
        let (mut records, zone, out) = (self.standing(scope)?, self.app.host.time_zone(), &self.app.out);
        records.retain(|record| record.status.is_recalled() || record.status == Status::Superseded);
        records.reverse();
        records.sort_by_key(|record| (record.occurred_at.is_none(), record.occurred_at));
        let date = |record: &Record| record.occurred_at.map(|at| zone.to_datetime(at).date());
        let day = |records: &[Record]| Day { date: date(&records[0]), episodes: episodes(records) };
        let days: Vec<Day> = records.chunk_by(|a, b| date(a) == date(b)).map(day).collect();

        Ok(out.report(&json!({ "days": days }), || {
            for day in &days {
                out.line(Line::of(BOLD, day.date.map_or("undated".to_owned(), |date| date.to_string())))?;
                for episode in &day.episodes {
                    let label = episode.records[0].project_label.as_ref().filter(|_| scope.all_projects);
                    let facts: String = episode
                        .stage
                        .map(Stage::as_str)
                        .into_iter()
                        .chain(label.map(String::as_str))
                        .map(|fact| format!("  {fact}"))
                        .collect();
                    let title = episode.title.as_deref().unwrap_or("(no episode)").replace('\n', " ");
                    out.line(Line::from(format!("  {title}")).styled(DIM, facts))?;
                    for record in &episode.records {
                        let id =
                            Line::from("    ").styled(NAME, record.id.get(..SHOWN_ID).unwrap_or(&record.id));
                        let facts = id.styled(DIM, format!("  {}, {}:", record.kind, record.status));
                        out.line(facts.plain(format!(" {}", record.statement.replace('\n', " "))))?;
                    }
                }
            }
            if days.is_empty() { self.say_none(scope, "records") } else { Ok(()) }
        })?)
    }
}

/// One day's records, in order, under the episodes in the order of their first records.
fn episodes(records: &[Record]) -> Vec<Episode> {
    let mut episodes: Vec<Episode> = Vec::new();
    for record in records {
        let (title, stage) = record.episode.clone().map(|episode| (episode.title, episode.stage)).unzip();
        match episodes.iter_mut().find(|known| known.title == title && known.project == record.project) {
            Some(known) => {
                known.stage = stage;
                known.records.push(record.clone());
            }
            None => episodes.push(Episode {
                project: record.project.clone(),
                title,
                stage,
                records: vec![record.clone()],
            }),
        }
    }
    episodes
}

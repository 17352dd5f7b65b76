//! The tools that write records. They keep to the caller's project, whatever may be recalled from others.

mod reply;
mod schema;

use std::path::Path;

use rmcp::model::JsonObject;
use terret_core::Host;
use terret_history::{History, Place, Project};
use terret_hub::HubError;
use terret_memory::{Author, Freshness, Memory, Note};
use terret_model::{Action, Change, Edit, Origin, Record, Role, Status, TurnSource};

use self::reply::Reply;
pub(crate) use self::schema::{CORRECT, Correction, UPDATE, Update, tools};
use crate::Server;
use crate::answer::Failure;

const CLOSEST: usize = 3;

/// A record of another project looks like one that does not exist.
const NO_RECORD: &str = "this project has no such record";

/// The records that one call may write.
pub(crate) struct Desk<'a> {
    pub(crate) memory: Memory,
    pub(crate) freshness: Freshness<'a>,
    pub(crate) host: &'a Host,
}

impl Update {
    /// A note without its sources.
    pub(crate) fn note<'a>(&'a self, project: &'a Project, harness: Option<&'a str>) -> Note<'a> {
        Note {
            statement: &self.statement,
            kind: self.kind,
            author: Author::Agent(harness),
            project,
            checkout: None,
            files: Vec::new(),
            turns: Vec::new(),
            supersedes: self.supersedes.clone(),
            disputes: self.disputes.clone(),
            request_id: self.request_id.as_deref(),
        }
    }

    /// The references of turns, and the paths.
    pub(crate) fn checked_sources(&self) -> Result<(Vec<&str>, Vec<&str>), Failure> {
        if self.sources.is_empty() && self.kind.needs_source() {
            return Err(format!(
                "a {} needs `sources`: files of the project, or references of turns. What the user \
                 has just decided belongs in your final report",
                self.kind
            )
            .into());
        }
        Ok(self.sources.iter().map(|source| source.trim()).partition(|source| source.starts_with("turn:")))
    }
}

impl Desk<'_> {
    pub(crate) fn save(&mut self, mut note: Note) -> Result<Reply, Failure> {
        for link in note.supersedes.iter_mut().chain(&mut note.disputes) {
            *link = self.known_record(Some(&note.project.reference.id), link)?.id;
        }
        let written = self.memory.add(note, self.host)?;
        let record = &written.record;
        let stored = match &record.supersedes {
            _ if record.status == Status::Candidate => {
                "The user has thrown out this statement before. It is not recalled unless they approve it."
            }
            Some(old) if record.disputes.contains(old) => {
                "Saved as a proposal. The user's own record stands beside it until they choose."
            }
            Some(_) => "Saved as unreviewed, in place of the other record.",
            None => "Saved as unreviewed.",
        };
        let mut closest = Vec::new();
        for other in self.memory.closest(record, CLOSEST)? {
            if !record.disputes.contains(&other.id) && other.author.is_none() {
                closest.push(self.freshness.as_it_stands(other)?);
            }
        }
        Ok(Reply::new(written.outcome, stored, record, &closest))
    }

    /// Corrects a record of this project, or with `None` of any.
    pub(crate) fn correct(
        &mut self,
        correction: &Correction,
        project: Option<&str>,
    ) -> Result<Reply, Failure> {
        let date = correction.date.as_ref().map(|date| terret_memory::past_time(date, self.host));
        let edit = Edit {
            statement: correction.statement.clone(),
            attribution: correction.attribution,
            occurred_at: date.transpose().map_err(|why| format!("`date` {why}"))?,
            ..Edit::default()
        };
        if edit == Edit::default() {
            return Err("give the new `statement`, `attribution` or `date`".into());
        }
        let id = self.known_record(project, &correction.reference)?.id;
        let mut change = Change::new(&id, Action::Edit(edit), Origin::Agent);
        change.reason = Some(correction.user_request.clone());
        change.version_id = Some(correction.version_id.trim().to_owned());
        change.request_id.clone_from(&correction.request_id);
        let written = self.memory.change(change, self.host).map_err(|error| match error {
            HubError::Outdated => {
                format!("{error}; recall it again, and see whether the correction still applies").into()
            }
            HubError::NoRecord => NO_RECORD.into(),
            other => Failure::from(other),
        })?;
        let record = self.freshness.as_it_stands(written.record)?;
        let stored = "Corrected. Its sources and status stay, and the user will see the change in review.";
        Ok(Reply::new(written.outcome, stored, &record, &[]))
    }

    fn known_record(&self, project: Option<&str>, name: &str) -> Result<Record, Failure> {
        let is_known = |record: &Record| record.status.is_recalled() || record.status == Status::Superseded;
        let id = Some(Record::id_in(name))
            .filter(|id| terret_model::check_ids("", [id]).is_ok())
            .ok_or(NO_RECORD)?;
        let is_in_project = |record: &Record| project.is_none() || record.project.as_deref() == project;
        let record = self
            .memory
            .record(&id)?
            .filter(|record| is_in_project(record) && is_known(record))
            .ok_or(NO_RECORD)?;
        self.memory.hub().require_own(&id)?;
        Ok(record)
    }
}

impl Server {
    pub(crate) fn update_memory(
        &self,
        update: &Update,
        folder: &Path,
        meta: &JsonObject,
    ) -> Result<Reply, Failure> {
        let (turns, files) = update.checked_sources()?;
        let (mut history, place) = (History::open(&self.base, &self.host)?, Place::of(folder, &self.host));
        if history.excludes(folder)? {
            return Err("the user has excluded this folder, so nothing of it is stored".into());
        }
        let project = history.ensure_project(&place)?;
        let turn = |reference| turn_source(&history, &project.reference.id, reference);
        // A path may start at the top of the project, or where the agent works.
        let file = |path| {
            Some(place.checkout().join(path))
                .filter(|path| path.exists())
                .unwrap_or_else(|| folder.join(path))
        };
        self.desk(&history, &place)?.save(Note {
            checkout: Some(place.checkout()),
            files: files.into_iter().map(file).collect(),
            turns: turns.into_iter().map(turn).collect::<Result<_, _>>()?,
            ..update.note(&project, self.calling_harness(meta))
        })
    }

    pub(crate) fn correct_claim(
        &self,
        correction: &Correction,
        history: &History,
        folder: &Path,
    ) -> Result<Reply, Failure> {
        let place = Place::of(folder, &self.host);
        // No project has the empty id.
        let project = history.find_project(&place)?.map(|project| project.reference.id).unwrap_or_default();
        self.desk(history, &place)?.correct(correction, Some(&project))
    }

    fn desk<'a>(&'a self, history: &'a History, place: &Place) -> Result<Desk<'a>, Failure> {
        Ok(Desk {
            memory: Memory::open(&self.base)?,
            freshness: Freshness::new(history, place)?,
            host: &self.host,
        })
    }

    fn calling_harness(&self, meta: &JsonObject) -> Option<&str> {
        // An environment may be inherited from another harness, and a request's own word may not.
        let in_request = self.registry.iter().find(|harness| {
            harness.calling_session(&self.host, meta)
                != harness.calling_session(&self.host, &JsonObject::new())
        });
        let around = || self.registry.iter().find(|harness| harness.is_inside(&self.host));
        in_request.or_else(around).map(|harness| harness.id())
    }
}

/// Reads `turn:SESSION:NUMBER`, whatever signature follows it.
fn turn_source(history: &History, project: &str, reference: &str) -> Result<TurnSource, Failure> {
    let unknown = || format!("this project has no turn `{}`", terret_text::shorten(reference, 80));
    let mut parts = reference.split(|c: char| !c.is_ascii_alphanumeric()).skip(1);
    let (session_ref, number) =
        parts.next().zip(parts.next().and_then(|number| number.parse::<u32>().ok())).ok_or_else(unknown)?;
    let session = history.session(session_ref)?.filter(|session| session.project.as_deref() == Some(project));
    let session = session.ok_or_else(unknown)?;
    let head = history.turn_heads(&session)?.into_iter().find(|head| head.number == number && !head.rewound);
    let head = head.ok_or_else(unknown)?;
    Ok(TurnSource {
        harness: session.harness,
        session_ref: session.session_ref,
        turn: number,
        // An agent's citation does not make its statement the user's.
        role: Role::Assistant,
        at: head.reported_at.or(head.at),
        locator: String::new(),
        turn_key: head.key,
        turn_digest: head.digest,
    })
}

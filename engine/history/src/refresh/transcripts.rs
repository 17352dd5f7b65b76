//! Which transcripts have changed, and how far each has been read.

use std::hash::BuildHasher as _;
use std::io;
use std::time::UNIX_EPOCH;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use rusqlite::Connection;
use terret_base::database::Query as _;
use terret_base::{Home, Result};
use terret_core::{Discovery, Reading, SessionSource, Skipped, Transcript, digest};

use crate::schema::{fact, set_fact};
use crate::store::writer::Origin;

/// A transcript that has changed.
pub(super) struct Job<'a> {
    /// Its row in `transcripts`.
    id: String,
    pub(super) harness: &'a str,
    pub(super) source: &'a dyn SessionSource,
    pub(super) transcript: Transcript,
    pub(super) cursor: Option<String>,
    /// What was wrong with the part before the cursor.
    problem: Option<String>,
}

/// What is stored of a transcript.
struct Known {
    stamp: String,
    parser_version: u32,
    problem: Option<String>,
}

/// The fact that holds a [`Fingerprint`] whose transcripts are all read, with what was wrong with them.
const ALL_READ: &str = "all read";

/// Changes with any transcript that is there to read.
type Fingerprint = u64;

/// What a look at the homes found.
pub(super) struct Changes<'a> {
    /// The transcripts to read, the newest first.
    pub(super) jobs: Vec<Job<'a>>,
    /// What could not be listed.
    pub(super) unlisted: Vec<Skipped>,
    /// What was wrong with the other transcripts when they were last read.
    pub(super) problems: Vec<Skipped>,
    fingerprint: Fingerprint,
}

impl Changes<'_> {
    /// Notes that the jobs are done, with all their problems, unless one is to be tried again.
    pub(super) fn note_all_read(&self, connection: &Connection, problems: &[Skipped]) -> Result<()> {
        let problems: Vec<_> = problems.iter().map(|skipped| (&skipped.path, &skipped.reason)).collect();
        let note = serde_json::to_string(&(self.fingerprint, problems))?;
        let is_done = self.jobs.is_empty()
            || connection.value("SELECT NOT EXISTS (SELECT 1 FROM transcripts WHERE stamp = '')", [])?;
        set_fact(connection, ALL_READ, is_done.then_some(&note))
    }
}

pub(super) fn changes<'a>(connection: &Connection, homes: &[Home<'a>]) -> Result<Changes<'a>> {
    let mut discoveries = discover(homes);
    let mut changes =
        Changes { jobs: Vec::new(), unlisted: Vec::new(), problems: Vec::new(), fingerprint: 0 };
    for (home, source, discovery) in &mut discoveries {
        changes.unlisted.append(&mut discovery.skipped);
        let hasher = FixedState::with_seed(FixedState::default().hash_one((
            home.harness.id(),
            &home.installation.home,
            source.parser_version(),
        )));
        let hashes = discovery
            .transcripts
            .iter()
            .map(|transcript| hasher.hash_one((&transcript.id, &transcript.stamp)));
        changes.fingerprint = hashes.fold(changes.fingerprint, u64::wrapping_add);
    }
    let noted = fact(connection, ALL_READ)?
        .and_then(|note| serde_json::from_str::<(Fingerprint, Vec<(String, String)>)>(&note).ok());
    if let Some((_, problems)) = noted.filter(|(fingerprint, _)| *fingerprint == changes.fingerprint) {
        changes.problems =
            problems.into_iter().map(|(path, reason)| Skipped::new(path.as_ref(), reason)).collect();
        return Ok(changes);
    }

    let known = connection.all("SELECT id, stamp, parser_version, problem FROM transcripts", [], |row| {
        Ok((row.get(0)?, Known { stamp: row.get(1)?, parser_version: row.get(2)?, problem: row.get(3)? }))
    })?;
    let mut known: HashMap<String, Known> = known.into_iter().collect();
    let Changes { jobs, problems: skipped, .. } = &mut changes;
    for (home, source, discovery) in discoveries {
        let harness = home.harness.id();
        for transcript in discovery.transcripts {
            let id = row_id(home, &transcript);
            let before = known.remove(&id).filter(|known| known.parser_version == source.parser_version());
            let mut job = Job { id, harness, source, transcript, cursor: None, problem: None };
            match before {
                Some(known) if known.stamp == job.transcript.stamp => {
                    skipped.extend(known.problem.map(|reason| job.skipped(reason)));
                    continue;
                }
                Some(known) => {
                    job.cursor =
                        connection.value("SELECT cursor FROM transcripts WHERE id = ?", [&job.id])?;
                    job.problem = known.problem;
                }
                None => {}
            }
            jobs.push(job);
        }
    }
    jobs.sort_by(|a, b| {
        (b.transcript.modified, &a.transcript.id).cmp(&(a.transcript.modified, &b.transcript.id))
    });
    Ok(changes)
}

fn row_id(home: &Home, transcript: &Transcript) -> String {
    digest([
        home.harness.id().as_bytes(),
        home.installation.home.as_os_str().as_encoded_bytes(),
        transcript.id.as_bytes(),
    ])
}

impl crate::History {
    /// The first of these homes that still has one of a session's transcripts.
    pub fn home_of<'a, 'b>(
        &self,
        session: &crate::Session,
        homes: &'b [Home<'a>],
    ) -> Result<Option<&'b Home<'a>>> {
        let own =
            self.connection.all("SELECT id FROM transcripts WHERE session = ?", [session.id], |row| {
                row.get::<_, String>(0)
            })?;
        let has_it = |(home, _, discovery): &(&Home, _, Discovery)| {
            discovery.transcripts.iter().any(|transcript| own.contains(&row_id(home, transcript)))
        };
        Ok(discover(homes).into_iter().find(has_it).map(|(home, ..)| home))
    }
}

/// The homes that exist are listed side by side, since every search waits for this.
fn discover<'a, 'b>(homes: &'b [Home<'a>]) -> Vec<(&'b Home<'a>, &'a dyn SessionSource, Discovery)> {
    let sources = homes
        .iter()
        .filter(|home| home.installation.has_files())
        .filter_map(|home| Some((home, home.harness.sessions()?)));
    std::thread::scope(|scope| {
        let listings: Vec<_> = sources
            .map(|(home, source)| (home, source, scope.spawn(move || source.discover(&home.installation))))
            .collect();
        let finish =
            |(home, source, listing): (&'b Home<'a>, _, std::thread::ScopedJoinHandle<Discovery>)| {
                let failed = |_| {
                    let mut discovery = Discovery::default();
                    discovery.skipped.push(Skipped::new(
                        &home.installation.home,
                        "the adapter failed on this folder".into(),
                    ));
                    discovery
                };
                (home, source, listing.join().unwrap_or_else(failed))
            };
        listings.into_iter().map(finish).collect()
    })
}

impl Job<'_> {
    pub(super) fn origin(&self) -> Origin<'_> {
        let modified = self.transcript.modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        Origin {
            transcript: &self.id,
            harness: self.harness,
            modified: i64::try_from(modified).unwrap_or(i64::MAX),
        }
    }

    fn skipped(&self, reason: String) -> Skipped {
        Skipped::new(self.transcript.paths.last().map_or(self.transcript.id.as_ref(), AsRef::as_ref), reason)
    }

    /// Stores how the read ended, in the transaction of its last turns, and returns what was wrong.
    pub(super) fn finish(
        &self,
        connection: &Connection,
        end: io::Result<Reading>,
        session: Option<i64>,
        is_session: bool,
    ) -> Result<Option<Skipped>> {
        let (stamp, cursor, problem) = match end {
            Ok(reading) => {
                let is_resumed = self.cursor.is_some() && !reading.whole;
                let problem = problem(&reading, is_session).or(self.problem.clone().filter(|_| is_resumed));
                // Until a session is stored, its description has to be read again.
                (
                    self.transcript.stamp.as_str(),
                    reading.cursor.filter(|_| session.is_some() || is_resumed),
                    problem,
                )
            }
            // The harness moved or cleaned it up just now.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            // The system's refusals can end without the file changing, so those are tried again.
            Err(cause) if cause.raw_os_error().is_some() || cause.kind() == io::ErrorKind::WouldBlock => {
                ("", None, Some(cause.to_string()))
            }
            Err(cause) => (self.transcript.stamp.as_str(), None, Some(cause.to_string())),
        };
        connection.run(
            "INSERT INTO transcripts VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
             SET session = coalesce(?2, session), stamp = ?3, parser_version = ?4, cursor = ?5, problem = ?6",
            (&self.id, session, stamp, self.source.parser_version(), cursor, &problem),
        )?;
        Ok(problem.map(|reason| self.skipped(reason)))
    }
}

fn problem(reading: &Reading, is_session: bool) -> Option<String> {
    match reading.bad_records {
        _ if reading.whole && !is_session && reading.bad_records + reading.unknown_records > 0 => {
            Some("found data, but understood none of it".to_owned())
        }
        0 => None,
        1 => Some("1 record could not be parsed; the rest was read".to_owned()),
        count => Some(format!("{count} records could not be parsed; the rest was read")),
    }
}

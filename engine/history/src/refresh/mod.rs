//! Brings the archive up to date: finds what changed, reads it on every core, and stores it in order.

mod exclusions;
mod forks;
mod masked;
mod reader;
mod survey;
mod turns;
mod writer;

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use terret_base::database::Query as _;
use terret_base::{Home, Lock, Result};
use terret_core::{SessionSource, Skipped, Transcript, digest};
use terret_text::Analyzer;

use self::exclusions::Exclusions;
use self::reader::Part;
pub use self::survey::{FoundProject, survey};
use self::writer::{Progress, Writer};
use crate::History;

/// How many transcripts the readers may be ahead of the writer. With the size of a part, it bounds memory.
const READ_AHEAD: usize = 16;

/// The writer commits before it waits longer than this for a reader, so that others can write.
const IDLE_COMMIT: Duration = Duration::from_millis(200);

/// What to do while another process refreshes the same base.
#[derive(Debug, Clone, Copy)]
pub enum Patience {
    /// Wait for it, then refresh.
    Unlimited,
    /// Wait this long, then go on with what is there.
    UpTo(Duration),
}

/// What a refresh did.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Refreshed {
    /// Another process is refreshing, so the archive may be behind.
    pub is_elsewhere: bool,
    /// How much was read.
    pub bytes_read: u64,
    /// Records of types that their adapter does not know, in what was read.
    pub unknown_records: u64,
    /// What could not be read, now or when it last changed.
    pub skipped: Vec<Skipped>,
}

/// A transcript that has changed.
struct Job<'a> {
    /// Its row in `transcripts`.
    id: String,
    harness: &'a str,
    source: &'a dyn SessionSource,
    transcript: Transcript,
    cursor: Option<String>,
    /// What was wrong with the part before the cursor.
    problem: Option<String>,
}

impl Job<'_> {
    fn skipped(&self, reason: String) -> Skipped {
        Skipped::new(self.transcript.paths.last().map_or(self.transcript.id.as_ref(), AsRef::as_ref), reason)
    }
}

impl History {
    /// Reads what is new in these homes. `progress` is told the bytes done and the bytes in all.
    pub fn refresh(
        &mut self,
        homes: &[Home],
        patience: Patience,
        progress: &dyn Fn(u64, u64),
    ) -> Result<Refreshed> {
        let lock = self.base.file("history.lock")?;
        let _lock = match patience {
            Patience::Unlimited => Lock::take(&lock, || {})?,
            Patience::UpTo(wait) => match Lock::take_within(&lock, wait)? {
                Some(lock) => lock,
                None => return Ok(Refreshed { is_elsewhere: true, ..Refreshed::default() }),
            },
        };
        let exclusions = Exclusions::new(self.base.settings()?.excluded_folders(), &self.host);
        exclusions.apply_changes(&mut self.connection)?;
        let mut refreshed = Refreshed::default();
        if self.read_changed(homes, &exclusions, &mut refreshed, progress)? {
            self.read_changed(homes, &exclusions, &mut refreshed, progress)?;
        }
        exclusions.erase_marked(&mut self.connection)?;
        refreshed.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(refreshed)
    }

    /// Whether the settings leave out the sessions that start in this folder.
    pub fn excludes(&self, folder: &std::path::Path) -> Result<bool> {
        let mut info = terret_core::SessionInfo::default();
        info.cwd = Some(folder.to_string_lossy().into());
        Ok(Exclusions::new(self.base.settings()?.excluded_folders(), &self.host).rule_for(&info).is_some())
    }

    /// Says whether this has made further transcripts due.
    fn read_changed(
        &self,
        homes: &[Home],
        exclusions: &Exclusions,
        refreshed: &mut Refreshed,
        progress: &dyn Fn(u64, u64),
    ) -> Result<bool> {
        refreshed.skipped.clear();
        let jobs = self.changed(homes, &mut refreshed.skipped)?;
        let total = jobs.iter().map(|job| job.transcript.bytes).sum();
        let mut done = 0;
        let mut advance = |job: &Job| {
            done += job.transcript.bytes;
            progress(done, total);
        };
        let mut writer = Writer::new(&self.connection, &self.host, refreshed);
        let mut forks = run(&jobs.iter().collect::<Vec<_>>(), exclusions, &mut writer, &mut advance)?;
        // A fork of a fork has more copies than its parent has.
        forks.sort_by_key(|(copies, job)| (*copies, &job.transcript.id));
        writer.stop_deferring_forks();
        run(
            &forks.into_iter().map(|(_, job)| job).collect::<Vec<_>>(),
            exclusions,
            &mut writer,
            &mut advance,
        )?;
        writer.commit()?;
        Ok(writer.has_reopened_forks)
    }

    /// The transcripts to read, oldest first: where copies are unmarked, the older file is the original.
    fn changed<'a>(&self, homes: &[Home<'a>], skipped: &mut Vec<Skipped>) -> Result<Vec<Job<'a>>> {
        let sql = "SELECT id, stamp, parser_version, problem FROM transcripts";
        let known =
            self.connection.all(sql, [], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?, row.get(3)?))))?;
        let mut known: HashMap<String, (String, u32, Option<String>)> = known.into_iter().collect();

        let mut jobs = Vec::new();
        for home in homes {
            let (harness, Some(source)) = (home.harness.id(), home.harness.sessions()) else { continue };
            let discovery = source.discover(&home.installation);
            skipped.extend(discovery.skipped);
            for transcript in discovery.transcripts {
                let folder = home.installation.home.as_os_str().as_encoded_bytes();
                let id = digest([harness.as_bytes(), folder, transcript.id.as_bytes()]);
                let before = known.remove(&id).filter(|(_, version, _)| *version == source.parser_version());
                let mut job = Job { id, harness, source, transcript, cursor: None, problem: None };
                match before {
                    Some((stamp, _, problem)) if stamp == job.transcript.stamp => {
                        skipped.extend(problem.map(|reason| job.skipped(reason)));
                        continue;
                    }
                    Some((_, _, problem)) => {
                        job.cursor = self
                            .connection
                            .value("SELECT cursor FROM transcripts WHERE id = ?", [&job.id])?;
                        job.problem = problem;
                    }
                    None => {}
                }
                jobs.push(job);
            }
        }
        jobs.sort_by(|a, b| {
            (a.transcript.modified, &a.transcript.id).cmp(&(b.transcript.modified, &b.transcript.id))
        });
        Ok(jobs)
    }
}

/// Reads the jobs side by side and writes them in order. Returns the forks that must wait for their
/// parents, each with its number of copied turns.
fn run<'a>(
    jobs: &[&'a Job<'a>],
    exclusions: &Exclusions,
    writer: &mut Writer,
    advance: &mut dyn FnMut(&Job),
) -> Result<Vec<(usize, &'a Job<'a>)>> {
    let (announce, announced) = sync_channel(READ_AHEAD);
    let queue = Mutex::new((jobs.iter(), announce));
    // Taking a job and announcing it are one step, which is what keeps the order.
    let take_job = || -> Option<(&Job, SyncSender<Part>)> {
        let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        let (job, (send, receive)) = (*queue.0.next()?, sync_channel(1));
        queue.1.send((job, receive)).ok()?;
        Some((job, send))
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from).min(jobs.len()) {
            scope.spawn(|| {
                let mut analyzer = Analyzer::default();
                while let Some((job, parts)) = take_job() {
                    reader::read(job, exclusions, &mut analyzer, &parts);
                }
            });
        }
        // Leaving this closure drops the receivers, which stops the readers.
        let mut forks = Vec::new();
        for (job, parts) in announced.into_iter().take(jobs.len()) {
            match write(job, &parts, writer)? {
                Some(copies) => forks.push((copies, job)),
                None => advance(job),
            }
        }
        Ok(forks)
    })
}

/// Stores one transcript. If it is a fork that must wait, returns its number of copied turns.
fn write(job: &Job, parts: &Receiver<Part>, writer: &mut Writer) -> Result<Option<usize>> {
    let mut progress = Progress::default();
    loop {
        match parts.recv_timeout(IDLE_COMMIT) {
            Ok(part) => {
                if let Some(copies) = writer.must_wait(&part, &progress)? {
                    return Ok(Some(copies));
                }
                writer.write(job, part, &mut progress)?;
            }
            Err(RecvTimeoutError::Timeout) => writer.commit()?,
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
        }
    }
}

//! Brings the archive up to date: finds what changed, reads it on every core, and stores it in order.

mod reader;
mod survey;
mod transcripts;

use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use terret_base::{Home, Lock, Result};
use terret_core::Skipped;
use terret_text::Analyzer;

use self::reader::Delivery;
pub use self::survey::{FoundProject, survey};
use self::transcripts::Job;
use crate::History;
use crate::schema::{fact, set_fact};
use crate::store::exclusions::Exclusions;
use crate::store::rebuild::rebuild_if_outdated;
use crate::store::remask::mask_again_if_outdated;
use crate::store::writer::{Progress, Writer};

/// A refresh that has more than this to read is a long one, and no other process waits for it.
pub const LONG_RUN_BYTES: u64 = 48 << 20;
pub(crate) const LONG_RUN: &str = "long run";

const LOCK_POLL: Duration = Duration::from_millis(5);

/// How many transcripts the readers may be ahead of the writer. With the size of a part, it bounds memory.
const READ_AHEAD: usize = 16;

/// More readers than this would only wait for the one writer, and each takes memory.
const READERS: usize = 4;

/// The writer commits before it waits longer than this for a reader, so that others can write.
const IDLE_COMMIT: Duration = Duration::from_millis(200);

/// What to do while another process refreshes the same base.
#[derive(Debug, Clone, Copy)]
pub enum Patience {
    /// Wait for it, then refresh.
    Unlimited,
    /// Wait this long at most, and not at all for a long run, then go on with what is there.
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

impl History {
    /// Reads what is new in these homes, the newest first. `progress` is told the bytes done and the
    /// bytes in all, of the transcripts that are read whole.
    pub fn refresh(
        &mut self,
        homes: &[Home],
        patience: Patience,
        progress: &dyn Fn(u64, u64),
    ) -> Result<Refreshed> {
        let Some(_lock) = self.lock_with(patience)? else {
            return Ok(Refreshed { is_elsewhere: true, ..Refreshed::default() });
        };
        mask_again_if_outdated(&mut self.connection)?;
        rebuild_if_outdated(&mut self.connection)?;
        let exclusions = Exclusions::new(self.base.settings()?.excluded_folders(), &self.host);
        exclusions.apply_changes(&mut self.connection)?;
        self.take_inbox()?;
        let mut refreshed = Refreshed::default();
        if self.read_changed(homes, &exclusions, &mut refreshed, progress)? {
            self.read_changed(homes, &exclusions, &mut refreshed, progress)?;
        }
        if refreshed.bytes_read > 0 {
            self.drop_told_doubles()?;
        }
        set_fact(&self.connection, LONG_RUN, None)?;
        exclusions.erase_marked(&mut self.connection)?;
        refreshed.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(refreshed)
    }

    /// Waits until no other process changes the archive.
    pub(crate) fn lock(&self) -> Result<Lock> {
        Lock::take(&self.base.file("history.lock")?, || {})
    }

    fn lock_with(&self, patience: Patience) -> Result<Option<Lock>> {
        let Patience::UpTo(wait) = patience else { return self.lock().map(Some) };
        let (path, start) = (self.base.file("history.lock")?, Instant::now());
        loop {
            let lock = Lock::take_within(&path, LOCK_POLL)?;
            if lock.is_some() || start.elapsed() > wait || fact(&self.connection, LONG_RUN)?.is_some() {
                return Ok(lock);
            }
        }
    }

    /// Says whether this has made further transcripts due.
    fn read_changed(
        &self,
        homes: &[Home],
        exclusions: &Exclusions,
        refreshed: &mut Refreshed,
        progress: &dyn Fn(u64, u64),
    ) -> Result<bool> {
        let mut changes = transcripts::changes(&self.connection, homes)?;
        refreshed.skipped = std::mem::take(&mut changes.problems);
        let is_more_due =
            !changes.jobs.is_empty() && self.read_all(&changes.jobs, exclusions, refreshed, progress)?;
        changes.note_all_read(&self.connection, &refreshed.skipped)?;
        refreshed.skipped.append(&mut changes.unlisted);
        Ok(is_more_due)
    }

    fn read_all(
        &self,
        jobs: &[Job],
        exclusions: &Exclusions,
        refreshed: &mut Refreshed,
        progress: &dyn Fn(u64, u64),
    ) -> Result<bool> {
        let size = |job: &Job| if job.cursor.is_none() { job.transcript.bytes } else { 0 };
        let (total, mut done) = (jobs.iter().map(size).sum(), 0);
        set_fact(&self.connection, LONG_RUN, (total > LONG_RUN_BYTES).then_some(""))?;
        progress(done, total);
        let mut advance = |job: &Job| {
            done += size(job);
            progress(done, total);
        };
        let mut run = Run { exclusions, writer: Writer::new(&self.connection, &self.host)?, refreshed };
        let mut forks = run.read(&jobs.iter().collect::<Vec<_>>(), &mut advance)?;
        // A fork of a fork has more copies than its parent has.
        forks.sort_by_key(|(copies, job)| (*copies, &job.transcript.id));
        run.writer.defers_forks = false;
        run.read(&forks.into_iter().map(|(_, job)| job).collect::<Vec<_>>(), &mut advance)?;
        run.writer.finish()?;
        Ok(run.writer.has_reopened_forks)
    }
}

struct Run<'a> {
    exclusions: &'a Exclusions<'a>,
    writer: Writer<'a>,
    refreshed: &'a mut Refreshed,
}

impl Run<'_> {
    /// Reads the jobs side by side and writes them in order. Returns the forks that must wait for their
    /// parents, each with its number of copied turns.
    fn read<'j>(
        &mut self,
        jobs: &[&'j Job<'j>],
        advance: &mut dyn FnMut(&Job),
    ) -> Result<Vec<(usize, &'j Job<'j>)>> {
        let (announce, announced) = sync_channel(READ_AHEAD);
        let (queue, exclusions) = (Mutex::new((jobs.iter(), announce)), self.exclusions);
        // Taking a job and announcing it are one step, which is what keeps the order.
        let take_job = || -> Option<(&Job, SyncSender<Delivery>)> {
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            let (job, (send, receive)) = (*queue.0.next()?, sync_channel(1));
            queue.1.send((job, receive)).ok()?;
            Some((job, send))
        };
        let cores =
            if jobs.len() > 1 { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 };
        std::thread::scope(|scope| {
            for _ in 0..cores.min(READERS).min(jobs.len()) {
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
                match self.write(job, &parts)? {
                    Some(copies) => forks.push((copies, job)),
                    None => advance(job),
                }
            }
            Ok(forks)
        })
    }

    /// Stores one transcript. If it is a fork that must wait, returns its number of copied turns.
    fn write(&mut self, job: &Job, parts: &Receiver<Delivery>) -> Result<Option<usize>> {
        let mut progress = Progress::default();
        loop {
            let (part, end) = match parts.recv_timeout(IDLE_COMMIT) {
                Ok(delivery) => delivery,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {
                    self.writer.commit()?;
                    continue;
                }
            };
            if let Some(copies) = self.writer.must_wait(&part, &progress)? {
                return Ok(Some(copies));
            }
            self.writer.write(&job.origin(), &part, &mut progress)?;
            if let Some(end) = end {
                if let Ok(reading) = &end {
                    self.refreshed.bytes_read += reading.bytes_read;
                    self.refreshed.unknown_records += reading.unknown_records;
                }
                self.refreshed.skipped.extend(job.finish(
                    self.writer.begin()?,
                    end,
                    progress.session,
                    part.info.is_some(),
                )?);
            }
            self.writer.commit_if_due()?;
        }
    }
}

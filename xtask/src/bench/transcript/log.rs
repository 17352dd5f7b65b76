//! The file of a transcript, and the times and ids in it.

use std::io::{BufWriter, Write as _};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use fastrand::Rng;
use fs_err::File;
use jiff::Timestamp;
use serde_json::Value;

pub(super) struct Log {
    file: BufWriter<File>,
    line: Vec<u8>,
    pub(super) bytes: u64,
    pub(super) lines: u64,
    pub(super) longest_line: u64,
    /// When the last record was written.
    modified: Timestamp,
}

impl Log {
    pub(super) fn create(path: &Path) -> Result<Self> {
        Ok(Self {
            file: create(path)?,
            line: Vec::new(),
            bytes: 0,
            lines: 0,
            longest_line: 0,
            modified: Timestamp::UNIX_EPOCH,
        })
    }

    pub(super) fn append(&mut self, record: &Value, at: Timestamp) -> Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, record)?;
        self.line.push(b'\n');
        self.file.write_all(&self.line)?;
        self.bytes += self.line.len() as u64;
        self.lines += 1;
        self.longest_line = self.longest_line.max(self.line.len() as u64);
        self.modified = at;
        Ok(())
    }

    pub(super) fn save(&mut self) -> Result<()> {
        self.file.flush()?;
        let modified = UNIX_EPOCH + Duration::from_millis(self.modified.as_millisecond().try_into()?);
        Ok(self.file.get_ref().file().set_modified(modified)?)
    }

    pub(super) fn divert(&mut self, path: &Path) -> Result<()> {
        self.save()?;
        self.file = create(path)?;
        Ok(())
    }
}

fn create(path: &Path) -> Result<BufWriter<File>> {
    path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
    Ok(BufWriter::with_capacity(1 << 18, File::create(path)?))
}

/// Makes up times and ids.
pub(super) struct Stamps {
    pub(super) rng: Rng,
    /// Unix seconds.
    clock: f64,
    end: f64,
}

impl Stamps {
    pub(super) fn new(seed: u64, start: Timestamp, end: Timestamp) -> Self {
        Self { rng: Rng::with_seed(seed), clock: start.as_second() as f64, end: end.as_second() as f64 }
    }

    /// Advances the clock, more slowly near the end, which it never passes.
    pub(super) fn wait(&mut self, seconds: f64) {
        self.clock += seconds.min((self.end - self.clock) / 100.0);
    }

    pub(super) fn milliseconds(&self) -> i64 {
        (self.clock * 1000.0) as i64
    }

    pub(super) fn now(&self) -> Timestamp {
        Timestamp::from_millisecond(self.milliseconds()).expect("the clock lies between two timestamps")
    }

    /// The time of the next record.
    pub(super) fn tick(&mut self) -> String {
        let pause = self.rng.f64() * 4.0;
        self.wait(pause);
        format!("{:.3}", self.now())
    }

    pub(super) fn uuid4(&mut self) -> String {
        uuid::Builder::from_random_bytes(self.rng.u128(..).to_be_bytes()).as_uuid().to_string()
    }

    pub(super) fn uuid7(&mut self) -> String {
        let random = std::array::from_fn(|_| self.rng.u8(..));
        uuid::Builder::from_unix_timestamp_millis(self.milliseconds() as u64, &random).as_uuid().to_string()
    }

    pub(super) fn hex(&mut self, digits: usize) -> String {
        (0..digits).map(|_| self.rng.digit(16)).collect()
    }

    pub(super) fn id(&mut self, prefix: &str) -> String {
        format!("{prefix}_{}", self.hex(24))
    }
}

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::{Result, files};

/// An exclusive lock on a file. It ends with this value, or with the process.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Takes the lock. If it is held, calls `on_wait` once and waits as long as it takes.
    pub fn take(path: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        if let Some(lock) = Self::take_within(path, Duration::ZERO)? {
            return Ok(lock);
        }
        on_wait();
        let file = open(path)?;
        file.lock()?;
        Ok(Self { _file: file })
    }

    /// Takes the lock, unless it stays held for this long.
    pub fn take_within(path: &Path, patience: Duration) -> Result<Option<Self>> {
        let (file, start) = (open(path)?, Instant::now());
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { _file: file })),
                Err(TryLockError::WouldBlock) if start.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(cause)) => return Err(cause.into()),
            }
        }
    }
}

fn open(path: &Path) -> Result<File> {
    files::create_private_file(path, "")?;
    Ok(fs_err::OpenOptions::new().write(true).open(path)?.into())
}

//! Where a restore or a repair puts what it replaces.

use std::io;
use std::path::{Path, PathBuf};

use terret_base::{Base, files};

use crate::Keeper;

/// The folder that holds all that was set aside from a base. It may not exist.
pub fn set_aside_folder(base: &Base) -> PathBuf {
    base.path().join("set-aside")
}

impl Keeper<'_> {
    /// A name in that folder which nothing has yet.
    pub(crate) fn new_aside(&self) -> PathBuf {
        let time = self.host.now().strftime("%Y-%m-%dT%H-%M-%SZ").to_string();
        let (parent, mut number) = (set_aside_folder(self.base), 1);
        let mut folder = parent.join(&time);
        while folder.exists() {
            number += 1;
            folder = parent.join(format!("{time}-{number}"));
        }
        folder
    }
}

/// Moves a database into a folder, and says where it now lies.
pub(crate) fn move_database(path: &Path, folder: &Path) -> io::Result<PathBuf> {
    files::create_private_folder(folder)?;
    let target = folder.join(path.file_name().unwrap_or_default());
    // The side files go first: a new database must not meet the old one's log.
    for ending in ["-wal", "-shm", "-journal", ""] {
        let [mut from, mut to] = [path, &target].map(|path| path.as_os_str().to_owned());
        from.push(ending);
        to.push(ending);
        match fs_err::rename(&from, &to) {
            Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => {
                fs_err::copy(&from, &to).and_then(|_| fs_err::remove_file(&from))?;
            }
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
    }
    Ok(target)
}

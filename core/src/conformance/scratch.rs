//! The throwaway home of one case.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Host, Platform};

pub(super) const PLATFORMS: [Platform; 3] = [Platform::Linux, Platform::MacOs, Platform::Windows];

/// Every file's bytes, by its path in the home.
pub(super) type Tree = BTreeMap<PathBuf, Vec<u8>>;

pub(super) struct Scratch {
    folder: TempDir,
    pub(super) host: Host,
}

impl Scratch {
    pub(super) fn new(platform: Platform) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("terret-check-").tempdir()?;
        let host = Host::new(folder.path().join("home")).with_platform(platform);
        fs_err::create_dir(host.home())?;
        Ok(Self { folder, host })
    }

    /// A path beside the home.
    pub(super) fn outside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn tree(&self) -> io::Result<Tree> {
        let (mut tree, mut folders) = (Tree::new(), vec![self.host.home().to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in fs_err::read_dir(folder)? {
                let entry = entry?;
                if entry.file_type()?.is_dir() {
                    folders.push(entry.path());
                } else if entry.file_type()?.is_file() {
                    tree.insert(self.relative(&entry.path()).to_owned(), fs_err::read(entry.path())?);
                }
            }
        }
        Ok(tree)
    }

    /// A file that is not as it was in `before`.
    pub(super) fn changed_since(&self, before: &Tree) -> io::Result<Option<String>> {
        let now = self.tree()?;
        let changed = now.keys().chain(before.keys()).find(|name| now.get(*name) != before.get(*name));
        Ok(changed.map(|name| name.display().to_string()))
    }

    pub(super) fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(self.host.home()).unwrap_or(path)
    }
}

pub(super) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    fs_err::write(path, bytes)
}

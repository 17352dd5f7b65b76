//! Owner-only files, and writes that happen whole or not at all.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As many links as Linux follows in one path.
const LINK_LIMIT: usize = 40;

/// The path with every link followed, even when its last parts do not exist yet.
pub fn physical(path: &Path) -> PathBuf {
    fn follow(path: &Path, links_left: &mut usize) -> PathBuf {
        if let Ok(existing) = dunce::canonicalize(path) {
            return existing;
        }
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return path.to_owned() };
        let parent = follow(parent, links_left);
        match std::fs::read_link(parent.join(name)) {
            Ok(target) if *links_left > 0 => {
                *links_left -= 1;
                follow(&parent.join(target), links_left)
            }
            _ => parent.join(name),
        }
    }
    follow(path, &mut { LINK_LIMIT })
}

/// Creates an owner-only folder. Parents that are missing get the usual mode.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|cause| naming("create the folder", path, cause))
}

/// Creates an owner-only file with this text, unless the file exists.
pub fn create_private_file(path: &Path, text: &str) -> io::Result<()> {
    let mut options = fs_err::OpenOptions::new();
    #[cfg(unix)]
    fs_err::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => file?.write_all(text.as_bytes()),
    }
}

/// New content for a file, written and synced beside it. Dropping it changes nothing.
pub struct Staged<'a> {
    file: NamedTempFile,
    target: &'a Path,
}

impl<'a> Staged<'a> {
    /// Stages the content with the target's mode and owner, or owner-only if there is no target yet.
    pub fn new(target: &'a Path, content: &[u8]) -> io::Result<Self> {
        let stage = || {
            let mut file =
                tempfile::Builder::new().prefix(".terret-").tempfile_in(target.parent().unwrap_or(target))?;
            file.write_all(content)?;
            if let Ok(metadata) = std::fs::metadata(target) {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::MetadataExt as _;
                    // This matters under sudo, where it works. Anyone else may be refused a group.
                    let _ =
                        std::os::unix::fs::fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
                }
                file.as_file().set_permissions(metadata.permissions())?;
            }
            file.as_file().sync_all()?;
            Ok(Self { file, target })
        };
        stage().map_err(|cause| naming("write", target, cause))
    }

    /// Puts the content in the target's place.
    pub fn commit(self) -> io::Result<()> {
        self.file
            .persist(self.target)
            .map(drop)
            .map_err(|failed| naming("replace", self.target, failed.error))
    }
}

fn naming(action: &str, path: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot {action} `{}`: {cause}", path.display()))
}

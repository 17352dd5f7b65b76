//! The source files that a checkout has now.

use std::io::Read as _;
use std::path::PathBuf;

use terret_core::digest;
use terret_history::is_excluded;

use crate::outline::{self, Format};
use crate::store::Snapshot;
use crate::{Graph, GraphError, Result};

pub(crate) const FILE_LIMIT: usize = 100_000;
const SIZE_LIMIT: u64 = 2 << 20;

/// Other people's code, whether or not it is ignored.
const DEPENDENCIES: [&str; 2] = ["node_modules", "site-packages"];

pub(crate) struct Found {
    pub(crate) path: String,
    pub(crate) format: Format,
    pub(crate) stamp: String,
    location: PathBuf,
}

impl Found {
    /// Its hash, and its content or else why that is skipped.
    pub(crate) fn read(&self) -> (String, Result<Vec<u8>, String>) {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(&self.location)
            .and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes));
        let content = match read {
            Ok(size) if size as u64 > SIZE_LIMIT => Err("skipped: it is larger than 2 MiB".to_owned()),
            Ok(_) => Ok(bytes),
            Err(error) => Err(format!("skipped: {error}")),
        };
        (
            digest([outline::VERSION.as_bytes(), content.as_deref().unwrap_or_else(|why| why.as_bytes())]),
            content,
        )
    }
}

impl Graph<'_> {
    /// The files in the order of their paths, and what kept the walk from seeing more.
    pub(crate) fn survey(&self) -> Result<(Vec<Found>, Vec<String>)> {
        let (is_in_git, host, excluded) =
            (self.root.join(".git").exists(), self.host.clone(), self.excluded.clone());
        let is_own = move |entry: &ignore::DirEntry| {
            let is_foreign = || {
                DEPENDENCIES.iter().any(|name| entry.file_name() == *name)
                    || entry.path().join(".git").exists()
                    || is_excluded(entry.path(), &excluded, &host)
            };
            !(entry.file_type().is_some_and(|kind| kind.is_dir()) && is_foreign())
        };
        let mut walk = ignore::WalkBuilder::new(&self.root);
        walk.current_dir(&self.root).require_git(is_in_git).parents(is_in_git).filter_entry(is_own);
        let (mut files, mut warnings) = (Vec::new(), Vec::new());
        for entry in walk.build() {
            let Ok(entry) = entry.inspect_err(|error| warnings.push(error.to_string())) else { continue };
            warnings.extend(entry.error().map(ToString::to_string));
            let inside = entry.path().strip_prefix(&self.root).unwrap_or(entry.path());
            let path = inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            let Some(format) = Format::of(&path) else { continue };
            let Some(metadata) = entry.metadata().ok().filter(|metadata| metadata.is_file()) else {
                continue;
            };
            if inside.to_str().is_none() || terret_redact::has_secret(&path) {
                warnings.push(format!("{}: skipped: its path cannot be stored", terret_redact::mask(&path)));
                continue;
            }
            let stamp = format!("{} {:?}", metadata.len(), metadata.modified().ok());
            files.push(Found {
                path,
                format,
                stamp: digest([outline::VERSION, &stamp]),
                location: entry.into_path(),
            });
            if files.len() > FILE_LIMIT {
                return Err(GraphError::TooManyFiles);
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok((files, warnings))
    }

    /// How many files have been added, changed or removed since the build.
    pub(crate) fn changed_files(&self, snapshot: &Snapshot) -> Result<usize> {
        let mut known = snapshot.versions()?;
        let has_changed = |file: &&Found| {
            known.remove(&file.path).is_none_or(|old| old.stamp != file.stamp && old.hash != file.read().0)
        };
        Ok(self.survey()?.0.iter().filter(has_changed).count() + known.len())
    }
}

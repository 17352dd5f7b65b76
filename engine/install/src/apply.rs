//! Writes a plan's files, and puts them all back if one cannot be written.

use std::io;
use std::path::{Path, PathBuf};

use terret_base::files::{self, Staged};
use terret_core::digest;

use crate::plan::{File, missing_folders};
use crate::{InstallError, Plan, Result};

pub(crate) fn run(
    plan: &Plan,
    folder: &Path,
    before_write: &mut dyn FnMut(&Path) -> io::Result<()>,
) -> Result<()> {
    let changed: Vec<(&PathBuf, &File)> =
        plan.files.iter().filter(|(_, file)| file.before != file.after).collect();
    let backups = folder.join("backups");
    for (path, file) in &changed {
        file.before.as_ref().map(|text| back_up(&backups, path, text)).transpose()?;
    }
    plan.journal_before.merged_with(&plan.journal).save(folder)?;

    let mut made_folders = Vec::new();
    let mut written = Vec::new();
    let mut write_all = || -> Result<()> {
        for &(path, file) in &changed {
            made_folders.extend(missing_folders(path));
            replace(path, file.before.as_deref(), file.after.as_deref(), before_write)?;
            written.push((path, file));
        }
        Ok(plan.journal.save(folder)?)
    };
    let Err(cause) = write_all() else { return Ok(()) };

    let mut stuck = None;
    for (path, file) in written.into_iter().rev() {
        if let Err(second) = replace(path, file.after.as_deref(), file.before.as_deref(), &mut |_| Ok(())) {
            stuck = Some((path.clone(), io::Error::other(second.to_string())));
        }
    }
    remove_empty(made_folders);
    match stuck {
        // The merged journal stays, so that an uninstall finds what is left.
        Some((path, second)) => {
            Err(InstallError::RollbackFailed { cause: cause.into(), path, second, backups })
        }
        None => {
            // If this fails too, the journal only claims parts that are not there, which does no harm.
            let _ = plan.journal_before.save(folder);
            Err(cause)
        }
    }
}

/// Changes a file from `expected` to `wanted`, unless someone else has changed it meanwhile.
fn replace(
    path: &Path,
    expected: Option<&str>,
    wanted: Option<&str>,
    before_write: &mut dyn FnMut(&Path) -> io::Result<()>,
) -> Result<()> {
    if wanted.is_some() {
        fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    }
    let staged = wanted.map(|text| Staged::new(path, text.as_bytes())).transpose()?;
    before_write(path)?;
    let current = match fs_err::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        other => Some(other?),
    };
    if current.as_deref() != expected.map(str::as_bytes) || path.is_symlink() {
        return Err(InstallError::KeepsChanging(path.to_owned()));
    }
    Ok(staged.map_or_else(|| fs_err::remove_file(path), Staged::commit)?)
}

/// Keeps each file's previous text, and only that: configs hold keys.
fn back_up(backups: &Path, path: &Path, text: &str) -> io::Result<()> {
    files::create_private_folder(backups)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let backup = backups.join(format!("{}-{name}", &digest([path.as_os_str().as_encoded_bytes()])[..8]));
    Staged::new(&backup, text.as_bytes())?.commit()
}

/// Removes the folders that terret made and no longer needs.
pub(crate) fn tidy(plan: &Plan) {
    remove_empty(plan.journal_before.folders.difference(&plan.journal.folders).cloned().collect());
}

fn remove_empty(mut folders: Vec<PathBuf>) {
    folders.sort();
    for folder in folders.iter().rev() {
        // This fails for a folder that has come to hold something, which is as it should be.
        let _ = std::fs::remove_dir(folder);
    }
}

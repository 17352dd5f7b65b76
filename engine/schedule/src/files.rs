//! The files that describe a timer.

use std::io;
use std::path::{Path, PathBuf};

use terret_base::files::Staged;

use crate::State;
use crate::entry::Place;

/// A path, and the text that belongs there.
pub(crate) type File = (PathBuf, String);

pub(crate) fn write(place: &Place, files: &[File]) -> io::Result<()> {
    fs_err::create_dir_all(&place.folder)?;
    files.iter().try_for_each(|(path, text)| Staged::new(path, text.as_bytes())?.commit())
}

/// Also removes the folders that were made for them, once those are empty.
pub(crate) fn remove<'a>(place: &Place, paths: impl IntoIterator<Item = &'a PathBuf>) -> io::Result<()> {
    for path in paths {
        match fs_err::remove_file(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
        let is_ours =
            |folder: &&Path| folder.starts_with(&place.users_folder) && *folder != place.users_folder;
        path.ancestors().skip(1).take_while(is_ours).for_each(|folder| drop(std::fs::remove_dir(folder)));
    }
    Ok(())
}

pub(crate) fn state(files: &[File], is_on: bool) -> State {
    if files.iter().any(|(path, _)| !path.exists()) {
        State::Gone
    } else if !is_on {
        State::Off
    } else if files.iter().all(|(path, text)| std::fs::read(path).is_ok_and(|found| found == text.as_bytes()))
    {
        State::Running
    } else {
        State::Changed
    }
}

/// Text inside an XML element.
pub(crate) fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

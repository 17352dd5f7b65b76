//! All that a scheduler is told, which the base remembers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use terret_base::files::physical;
use terret_base::{Base, LONGEST_INTERVAL};
use terret_core::{Host, digest};

use crate::error::{Result, ScheduleError};
use crate::{Scheduler, Timer, Wish};

/// What a run needs from the user's shell to find terret's data, the desktop and the network.
const CARRIED: [&str; 8] = [
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "XDG_RUNTIME_DIR",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
];

/// These are carried in either letter case, unless they hold a login.
const PROXIES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

/// What the harnesses' launchers start.
const INTERPRETERS: [&str; 5] = ["node", "bun", "sh", "env", "git"];

/// A scheduler on this machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) scheduler: Scheduler,
    pub(crate) control: PathBuf,
    pub(crate) folder: PathBuf,
    /// As much of the folder's path as existed before the timer did.
    pub(crate) users_folder: PathBuf,
}

impl Place {
    pub(crate) fn new(scheduler: Scheduler, control: PathBuf, folder: PathBuf, old: Option<&Self>) -> Self {
        let existing = || folder.ancestors().find(|above| above.exists()).unwrap_or(&folder).to_owned();
        let users_folder =
            old.filter(|old| old.folder == folder).map_or_else(existing, |old| old.users_folder.clone());
        Self { scheduler, control, folder, users_folder }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) place: Place,
    /// Letters, digits, `-` and `_`.
    pub(crate) name: String,
    pub(crate) program: String,
    pub(crate) base: String,
    asked_minutes: u32,
    pub(crate) variables: BTreeMap<String, String>,
}

impl Entry {
    pub(crate) fn new(host: &Host, base: &Base, wish: Wish, place: Place) -> Result<Self> {
        if !(1..=LONGEST_INTERVAL).contains(&wish.minutes) {
            return Err(ScheduleError::Interval(wish.minutes));
        }
        let (scheduler, folder) = (place.scheduler, base.path().to_string_lossy());
        let unfit = |path: &str, why| ScheduleError::Path { scheduler, path: path.to_owned(), why };
        if let Some(path) = [wish.program, &folder].into_iter().find(|path| !is_one_line(path)) {
            return Err(unfit(path, "it holds a line break or another control character"));
        }
        let mut entry = Self {
            place,
            name: format!("terret-{}-{}", base.name(), &digest([folder.as_bytes()])[..8]),
            program: wish.program.to_owned(),
            base: folder.into_owned(),
            asked_minutes: wish.minutes,
            variables: carried_variables(host),
        };

        let needed = needed_folders(host, wish.harness_programs);
        let mut path = search_path(host, &needed);
        loop {
            entry.variables.insert("PATH".into(), path.join(":"));
            let Some(why) = scheduler.backend().objection(host, &entry) else { return Ok(entry) };
            let spare = path.iter().rposition(|folder| !needed.iter().any(|own| own == Path::new(folder)));
            path.remove(spare.ok_or_else(|| unfit(&entry.base, why))?);
        }
    }

    pub(crate) fn minutes(&self) -> u32 {
        self.place.scheduler.backend().rounded(self.asked_minutes)
    }

    /// The program, and then its arguments.
    pub(crate) fn command(&self) -> [&str; 5] {
        [&self.program, "--base", &self.base, "sync", "--scheduled"]
    }

    pub(crate) fn settings_file(&self) -> PathBuf {
        Path::new(&self.base).join("terret.toml")
    }

    pub(crate) fn timer(&self) -> Timer {
        Timer {
            scheduler: self.place.scheduler,
            minutes: self.minutes(),
            asked_minutes: self.asked_minutes,
            name: self.name.clone(),
            program: self.program.clone(),
        }
    }
}

fn is_one_line(text: &str) -> bool {
    !text.contains(char::is_control)
}

fn carried_variables(host: &Host) -> BTreeMap<String, String> {
    let with_value = |name: String| {
        let value = host.variable(&name)?.to_str().filter(|value| is_one_line(value))?;
        Some((name, value.to_owned()))
    };
    let proxies = PROXIES.into_iter().flat_map(|name| [name.to_owned(), name.to_lowercase()]);
    let proxies = proxies.filter_map(with_value).filter(|(_, value)| !value.contains(['@', '?']));
    CARRIED.map(String::from).into_iter().filter_map(with_value).chain(proxies).collect()
}

fn needed_folders(host: &Host, harness_programs: &[PathBuf]) -> Vec<PathBuf> {
    let interpreters = INTERPRETERS.into_iter().filter_map(|name| host.find_program(name));
    let programs = interpreters.chain(harness_programs.iter().cloned());
    let mut folders: Vec<PathBuf> =
        programs.filter_map(|program| Some(program.parent()?.to_owned())).collect();
    // A version manager's folder on PATH may be a link that ends with this shell.
    folders.extend(folders.iter().map(|folder| physical(folder)).collect::<Vec<_>>());
    folders
}

/// The folders of this shell's PATH, and then the needed ones, each once.
fn search_path(host: &Host, needed: &[PathBuf]) -> Vec<String> {
    let own = host.variable("PATH").into_iter().flat_map(std::env::split_paths);
    let mut path: Vec<String> = Vec::new();
    for folder in own.chain(needed.iter().cloned()).filter(|folder| folder.is_absolute() && folder.is_dir()) {
        let text = folder.to_str().filter(|text| is_one_line(text) && !text.contains(':'));
        path.extend(text.filter(|text| !path.iter().any(|known| known == text)).map(String::from));
    }
    path
}

//! Where hooks act.

use std::path::{Path, PathBuf};

use terret_base::Settings;
use terret_base::files::physical;
use terret_core::Host;

/// No hook acts in a folder that holds this file, or below it.
pub const OPT_OUT_FILE: &str = ".terret-disable";

/// Whether `TERRET_DISABLE` is set, as it is for every program that terret itself runs.
pub fn is_disabled(host: &Host) -> bool {
    host.variable("TERRET_DISABLE").is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
}

/// Decides by an event's own folder, and never by the working directory of the hook's process.
pub struct Gate<'a> {
    /// The machine.
    pub host: &'a Host,
    /// The base's settings.
    pub settings: &'a Settings,
    /// The folders in which hooks act. Without any, they act everywhere.
    pub workspaces: &'a [PathBuf],
}

impl Gate<'_> {
    /// The folder with its links followed, if hooks may act there.
    pub fn admit(&self, folder: &Path) -> Option<PathBuf> {
        let folder =
            dunce::canonicalize(folder).ok().filter(|found| folder.is_absolute() && found.is_dir())?;
        let holds_it = |workspace: &PathBuf| folder.starts_with(physical(&self.host.absolute(workspace)));
        let is_admitted = (self.workspaces.is_empty() || self.workspaces.iter().any(holds_it))
            && folder.ancestors().all(|above| above.join(OPT_OUT_FILE).symlink_metadata().is_err())
            && !terret_history::is_excluded(&folder, self.settings.excluded_folders(), self.host);
        is_admitted.then_some(folder)
    }
}

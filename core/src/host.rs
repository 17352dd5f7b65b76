use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The operating system whose conventions apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Platform {
    /// Linux, and any other system that follows the XDG folder rules.
    Linux,
    /// macOS.
    MacOs,
    /// Windows.
    Windows,
}

impl Platform {
    fn current() -> Self {
        match std::env::consts::OS {
            "macos" => Self::MacOs,
            "windows" => Self::Windows,
            _ => Self::Linux,
        }
    }
}

/// The home folder, environment, platform and clock, as one value.
///
/// Nothing else in terret reads these from the process, so a test can describe any machine and
/// cannot reach the real one.
#[derive(Clone)]
pub struct Host {
    home: PathBuf,
    cwd: PathBuf,
    platform: Platform,
    variables: BTreeMap<OsString, OsString>,
    parent_process: Option<u32>,
    fixed_time: Option<Timestamp>,
}

impl Host {
    /// A host with this home as its working directory, and an empty environment.
    pub fn new(home: impl Into<PathBuf>) -> Self {
        let home = home.into();
        Self {
            cwd: home.clone(),
            home,
            platform: Platform::current(),
            variables: BTreeMap::new(),
            parent_process: None,
            fixed_time: None,
        }
    }

    /// The machine that this process runs on.
    #[expect(clippy::disallowed_methods, reason = "the one place that reads the process")]
    pub fn from_process() -> io::Result<Self> {
        let home = std::env::home_dir()
            .filter(|home| home.is_absolute())
            .ok_or_else(|| io::Error::other("cannot find the home folder; set HOME to an absolute path"))?;
        let cwd = std::env::current_dir()
            .map_err(|cause| io::Error::other(format!("cannot read the working directory: {cause}")))?;
        let mut host = Self::new(home).with_cwd(cwd);
        for (name, value) in std::env::vars_os() {
            host = host.with_variable(name, value);
        }
        #[cfg(unix)]
        {
            host.parent_process = Some(std::os::unix::process::parent_id());
        }
        Ok(host)
    }

    /// Sets one environment variable.
    #[must_use]
    pub fn with_variable(mut self, name: impl AsRef<OsStr>, value: impl Into<OsString>) -> Self {
        self.variables.insert(self.variable_key(name.as_ref()), value.into());
        self
    }

    /// Sets the working directory.
    #[must_use]
    pub fn with_cwd(mut self, cwd: impl Into<PathBuf>) -> Self {
        self.cwd = cwd.into();
        self
    }

    /// Sets the platform. Call it before setting variables: Windows ignores their letter case.
    #[must_use]
    pub fn with_platform(mut self, platform: Platform) -> Self {
        self.platform = platform;
        self
    }

    /// Stops the clock at this time.
    #[must_use]
    pub fn with_time(mut self, time: Timestamp) -> Self {
        self.fixed_time = Some(time);
        self
    }

    /// The user's home folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The working directory.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The operating system.
    pub fn platform(&self) -> Platform {
        self.platform
    }

    /// The id of the process that started this one, where the platform tells.
    pub fn parent_process(&self) -> Option<u32> {
        self.parent_process
    }

    /// The time now.
    #[expect(clippy::disallowed_methods, reason = "the one place that reads the clock")]
    pub fn now(&self) -> Timestamp {
        self.fixed_time.unwrap_or_else(Timestamp::now)
    }

    /// The user's time zone. A stopped clock is in UTC.
    pub fn time_zone(&self) -> TimeZone {
        if self.fixed_time.is_some() { TimeZone::UTC } else { TimeZone::system() }
    }

    /// An environment variable. An empty one counts as unset.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = self.variables.get(&self.variable_key(name.as_ref()))?;
        (!value.is_empty()).then_some(value)
    }

    /// A variable that holds a path, made [absolute](Self::absolute).
    pub fn path_variable(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(|path| self.absolute(path))
    }

    /// The names of all variables that are set.
    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().filter(|(_, value)| !value.is_empty()).filter_map(|(name, _)| name.to_str())
    }

    /// A path as the user typed it, made absolute: `~` is the home, and a relative path starts at
    /// the working directory. Links are not followed.
    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        let joined = path.strip_prefix("~").map_or_else(|_| self.cwd.join(path), |rest| self.home.join(rest));
        joined.components().collect()
    }

    /// The platform's folder for programs' data.
    pub fn data_dir(&self) -> PathBuf {
        let from = |name| self.variable(name).map(PathBuf::from);
        match self.platform {
            Platform::Linux => self.xdg_dir("XDG_DATA_HOME", ".local/share"),
            Platform::MacOs => self.home.join("Library/Application Support"),
            Platform::Windows => {
                from("LOCALAPPDATA").unwrap_or_else(|| self.home.join("AppData").join("Local"))
            }
        }
    }

    /// The platform's folder for programs' settings.
    pub fn config_dir(&self) -> PathBuf {
        match self.platform {
            Platform::Linux => self.xdg_dir("XDG_CONFIG_HOME", ".config"),
            Platform::MacOs => self.home.join("Library/Application Support"),
            Platform::Windows => {
                self.variable("APPDATA").map_or_else(|| self.home.join("AppData").join("Roaming"), Into::into)
            }
        }
    }

    /// A folder under the XDG rules, which some programs follow on every platform: the variable if it
    /// is absolute, or else this path in the home.
    pub fn xdg_dir(&self, variable: &str, default: &str) -> PathBuf {
        let set = self.variable(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        set.unwrap_or_else(|| self.home.join(default))
    }

    /// Looks for a program on this host's `PATH`. Relative entries are passed over, so that a
    /// repository cannot supply the program.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let folders = std::env::split_paths(self.variable("PATH")?).filter(|folder| folder.is_absolute());
        which::which_in(name, Some(std::env::join_paths(folders).ok()?), &self.home).ok()
    }

    fn variable_key(&self, name: &OsStr) -> OsString {
        match self.platform {
            Platform::Windows => name.to_ascii_uppercase(),
            _ => name.to_owned(),
        }
    }
}

// The environment holds keys, so it stays out of debug output.
impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Host").field("home", &self.home).field("cwd", &self.cwd).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_data_folder_follows_the_platform() {
        let on = |platform| Host::new("/u").with_platform(platform);
        assert_eq!(on(Platform::Linux).data_dir(), Path::new("/u/.local/share"));
        assert_eq!(on(Platform::Linux).with_variable("XDG_DATA_HOME", "/d").data_dir(), Path::new("/d"));
        assert_eq!(
            on(Platform::Linux).with_variable("XDG_DATA_HOME", "d").data_dir(),
            Path::new("/u/.local/share")
        );
        assert_eq!(on(Platform::MacOs).data_dir(), Path::new("/u/Library/Application Support"));
        assert_eq!(on(Platform::Windows).with_variable("LocalAppData", "/l").data_dir(), Path::new("/l"));
    }

    #[test]
    fn typed_paths_become_absolute() {
        let host = Host::new("/u").with_cwd("/work");
        assert_eq!(host.absolute("~/a/"), Path::new("/u/a"));
        assert_eq!(host.absolute("./a"), Path::new("/work/a"));
        assert_eq!(host.absolute("/a"), Path::new("/a"));
    }
}

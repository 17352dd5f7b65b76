//! Where OpenCode keeps things. It follows the XDG rules on every platform, and its home is its data folder.

use std::path::{Path, PathBuf};

use terret_core::{Host, Installation};

/// The config files of a folder that both versions read. The later one wins.
pub(crate) const CONFIG_NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

const PROGRAM_NAMES: [&str; 2] = ["opencode", "opencode2"];

/// The places of the programs after the first start with this.
const OTHER_PROGRAM: &str = "program-";

pub(crate) fn locate(host: &Host) -> Installation {
    let folder = |variable, default| host.xdg_dir(variable, default).join("opencode");
    let mut installation = Installation::at(folder("XDG_DATA_HOME", ".local/share"))
        .with_variables(host, &["XDG_DATA_HOME"])
        .with_place("config", folder("XDG_CONFIG_HOME", ".config"))
        .with_place("state", folder("XDG_STATE_HOME", ".local/state"))
        .with_place("cache", folder("XDG_CACHE_HOME", ".cache"));
    let database = host.variable("OPENCODE_DB").filter(|name| *name != ":memory:");
    let optional = [
        ("database", database.map(|name| installation.home.join(name))),
        ("config-folder", host.path_variable("OPENCODE_CONFIG_DIR")),
        ("config-file", host.path_variable("OPENCODE_CONFIG")),
    ];
    installation.places.extend(optional.into_iter().filter_map(|(name, path)| Some((name.into(), path?))));

    let mut programs = find_programs(host).into_iter();
    installation.program = programs.next();
    installation
        .places
        .extend(programs.enumerate().map(|(index, path)| (format!("{OTHER_PROGRAM}{index}"), path)));
    installation
}

/// Either name can be either version, and one can hide behind another on `PATH`.
fn find_programs(host: &Host) -> Vec<PathBuf> {
    let on_path = host.variable("PATH").into_iter().flat_map(std::env::split_paths);
    let folders: Vec<_> =
        on_path.chain([".local/bin", ".opencode/bin"].map(|name| host.home().join(name))).collect();
    let hosts: Vec<_> =
        folders.iter().map(|folder| Host::new(host.home()).with_variable("PATH", folder)).collect();
    let found =
        PROGRAM_NAMES.iter().flat_map(|name| hosts.iter().filter_map(move |host| host.find_program(name)));
    let mut targets = std::collections::HashSet::new();
    // A version manager's shims are links to one program, which goes by the name that it is called by.
    found
        .filter(|path| targets.insert((path.file_name().map(PathBuf::from), path.canonicalize().ok())))
        .collect()
}

pub(crate) fn programs(installation: &Installation) -> impl Iterator<Item = &PathBuf> {
    let others = installation.places.iter().filter(|(name, _)| name.starts_with(OTHER_PROGRAM));
    installation.program.iter().chain(others.map(|(_, path)| path)).filter(|path| path.is_file())
}

/// The name to type. Where both are installed, `opencode2` is version 2.
pub(crate) fn program_name(installation: &Installation, wants_version_2: bool) -> &'static str {
    let [usual, second] = PROGRAM_NAMES;
    let has =
        |name: &str| programs(installation).any(|path| path.file_stem().is_some_and(|stem| stem == name));
    if has(second) && (wants_version_2 || !has(usual)) { second } else { usual }
}

/// Even `--version` makes the folders, so they prove nothing.
pub(crate) fn is_in_use(installation: &Installation) -> bool {
    let mut signs = vec![database(installation), installation.home.join("storage")];
    signs.extend(CONFIG_NAMES.map(|name| config_folder(installation).join(name)));
    installation.has_program() || signs.iter().any(|path| path.exists())
}

pub(crate) fn database(installation: &Installation) -> PathBuf {
    installation.places.get("database").cloned().unwrap_or_else(|| installation.home.join("opencode.db"))
}

/// The folder that both versions read: `OPENCODE_CONFIG_DIR` adds one in version 1, and is the only one in 2.
pub(crate) fn config_folder(installation: &Installation) -> &Path {
    installation.places.get("config-folder").map_or(installation.place("config"), PathBuf::as_path)
}

#[cfg(test)]
mod tests {
    use terret_core::Platform;

    use super::*;

    #[test]
    fn the_folders_are_the_same_on_every_platform() {
        for platform in [Platform::Linux, Platform::MacOs, Platform::Windows] {
            let found = locate(&Host::new("/u").with_platform(platform).with_variable("APPDATA", "/roaming"));
            assert_eq!(database(&found), Path::new("/u/.local/share/opencode/opencode.db"));
            assert_eq!(config_folder(&found), Path::new("/u/.config/opencode"));
            assert_eq!(found.place("state"), Path::new("/u/.local/state/opencode"));
        }
    }

    #[test]
    fn variables_move_them() {
        let host =
            Host::new("/u").with_variable("XDG_DATA_HOME", "/d").with_variable("XDG_CONFIG_HOME", "/c");
        let with = |name, value| locate(&host.clone().with_variable(name, value));
        assert_eq!(config_folder(&locate(&host)), Path::new("/c/opencode"));
        assert_eq!(config_folder(&with("OPENCODE_CONFIG_DIR", "~/mine")), Path::new("/u/mine"));
        assert_eq!(database(&with("OPENCODE_DB", "work.db")), Path::new("/d/opencode/work.db"));
        assert_eq!(database(&with("OPENCODE_DB", "/x/work.db")), Path::new("/x/work.db"));
        assert_eq!(database(&with("OPENCODE_DB", ":memory:")), Path::new("/d/opencode/opencode.db"));
    }
}

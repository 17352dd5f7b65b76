//! Cursor's folders, which move independently of each other, and its program.

use std::path::{Path, PathBuf};

use terret_core::{Host, Installation, Platform};

use crate::PROGRAM;

pub(crate) const CONFIG_VARIABLE: &str = "CURSOR_CONFIG_DIR";
pub(crate) const DATA_VARIABLE: &str = "CURSOR_DATA_DIR";

/// The place of the CLI's settings and chats.
pub(crate) const CONFIG: &str = "config";
/// The place of the transcripts.
pub(crate) const DATA: &str = "data";
/// The editor's `User` folder.
pub(crate) const EDITOR: &str = "editor";
/// `cursor` in the XDG config folder. On Linux it holds the CLI's login.
pub(crate) const XDG: &str = "xdg";

pub(crate) fn installation(host: &Host) -> Installation {
    let home = host.home().join(".cursor");
    let xdg = host.xdg_dir("XDG_CONFIG_HOME", ".config").join("cursor");
    let usual_config = if host.variable("XDG_CONFIG_HOME").is_some() { &xdg } else { &home };
    let mut installation = Installation::at(&home)
        .with_variables(host, &[CONFIG_VARIABLE, DATA_VARIABLE])
        .with_place(CONFIG, host.path_variable(CONFIG_VARIABLE).unwrap_or_else(|| usual_config.clone()))
        .with_place(DATA, host.path_variable(DATA_VARIABLE).unwrap_or_else(|| home.clone()))
        .with_place(EDITOR, host.config_dir().join("Cursor").join("User"))
        .with_place(XDG, xdg)
        .with_program(host, &[PROGRAM, "agent"]);
    // Other products install an `agent` too. Its version is checked before it is given any work.
    let has_files = installation.has_files();
    let program = installation.program.take();
    installation.program = installed_on_windows(host)
        .filter(|_| !program.as_deref().is_some_and(is_named_cursor))
        .or(program.filter(|program| has_files || is_named_cursor(program)));
    installation
}

/// Whether the program, or the file that it links to, is or lies in something called `cursor-agent`.
pub(crate) fn is_named_cursor(program: &Path) -> bool {
    let is_named =
        |path: &Path| path.ancestors().any(|part| part.file_stem().is_some_and(|stem| stem == PROGRAM));
    is_named(program) || program.canonicalize().is_ok_and(|target| is_named(&target))
}

fn installed_on_windows(host: &Host) -> Option<PathBuf> {
    let launcher = host.data_dir().join(PROGRAM).join("agent.cmd");
    (host.platform() == Platform::Windows && launcher.is_file()).then_some(launcher)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(host: &Host) -> [String; 4] {
        let found = installation(host);
        [found.home.as_path(), found.place(CONFIG), found.place(DATA), found.place(EDITOR)]
            .map(|path| path.to_string_lossy().replace('\\', "/"))
    }

    #[test]
    fn the_editors_folder_follows_the_platform() {
        let on = |platform| Host::new("/u").with_platform(platform);
        assert_eq!(
            places(&on(Platform::Linux)),
            ["/u/.cursor", "/u/.cursor", "/u/.cursor", "/u/.config/Cursor/User"]
        );
        assert_eq!(places(&on(Platform::MacOs))[3], "/u/Library/Application Support/Cursor/User");
        assert_eq!(places(&on(Platform::Windows))[3], "/u/AppData/Roaming/Cursor/User");
        assert_eq!(places(&on(Platform::Windows).with_variable("AppData", "/r"))[3], "/r/Cursor/User");
    }

    #[test]
    fn no_variable_moves_the_home() {
        let host = Host::new("/u").with_platform(Platform::Linux).with_variable("XDG_CONFIG_HOME", "/x");
        assert_eq!(places(&host), ["/u/.cursor", "/x/cursor", "/u/.cursor", "/x/Cursor/User"]);
        let host = host.with_variable(CONFIG_VARIABLE, "/c").with_variable(DATA_VARIABLE, "~/d");
        assert_eq!(places(&host), ["/u/.cursor", "/c", "/u/d", "/x/Cursor/User"]);
    }
}

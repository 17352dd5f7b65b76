//! Kiro's folders and its program.

use terret_core::{Host, Installation, Platform};

use crate::{HOME_VARIABLE, PROGRAM};

/// The place of the CLI's database, which holds the login and the oldest engine's sessions.
pub(crate) const DATA: &str = "data";
/// The places of the 0.x editor's sessions: on the desktop, and on a host that it connects to.
pub(crate) const EDITORS: [&str; 2] = ["editor", "remote-editor"];
/// `~/.kiro`, which some releases use although the variable names another home.
pub(crate) const USUAL_HOME: &str = "usual-home";

const AGENT_STORAGE: &str = "User/globalStorage/kiro.kiroagent";

pub(crate) fn installation(host: &Host) -> Installation {
    let is_windows = host.platform() == Platform::Windows;
    let data = host.data_dir().join(if is_windows { "Kiro-Cli" } else { PROGRAM });
    let mut installation = Installation::standard(host, PROGRAM, HOME_VARIABLE, ".kiro")
        .with_place(DATA, &data)
        .with_place(EDITORS[0], host.config_dir().join("Kiro").join(AGENT_STORAGE))
        .with_place(EDITORS[1], host.home().join(".kiro-server/data").join(AGENT_STORAGE))
        .with_place(USUAL_HOME, host.home().join(".kiro"));
    let installed = Some(data.join("kiro-cli.exe")).filter(|program| is_windows && program.is_file());
    installation.program = installation.program.or(installed);
    installation
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn the_folders_follow_the_platform() {
        for (platform, data, editor) in [
            (Platform::Linux, "/u/.local/share/kiro-cli", "/u/.config"),
            (Platform::MacOs, "/u/Library/Application Support/kiro-cli", "/u/Library/Application Support"),
            (Platform::Windows, "/u/AppData/Local/Kiro-Cli", "/u/AppData/Roaming"),
        ] {
            let found = installation(&Host::new("/u").with_platform(platform));
            assert_eq!([found.home.as_path(), found.place(DATA)], [Path::new("/u/.kiro"), Path::new(data)]);
            assert_eq!(
                found.place(EDITORS[0]),
                Path::new(editor).join("Kiro/User/globalStorage/kiro.kiroagent")
            );
        }
    }

    #[test]
    fn the_variable_moves_the_home_alone() {
        let found =
            installation(&Host::new("/u").with_platform(Platform::Linux).with_variable(HOME_VARIABLE, "/k"));
        let expected = ["/k", "/u/.kiro", "/u/.local/share/kiro-cli"].map(Path::new);
        assert_eq!([found.home.as_path(), found.place(USUAL_HOME), found.place(DATA)], expected);
    }
}

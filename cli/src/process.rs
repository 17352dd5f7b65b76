//! The programs that are the user's own rather than a harness's in isolation: a pager, a browser, a session that
//! is reopened, and terret's own refresh.
#![expect(
    clippy::disallowed_methods,
    reason = "these keep the user's terminal and environment, which the runner withholds"
)]

use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use terret_core::{Host, Platform};

/// Starts the user's pager, unless they have none or have switched it off.
pub(crate) fn pager(host: &Host) -> Option<Child> {
    let chosen = ["TERRET_PAGER", "PAGER"].iter().find_map(|name| host.variable(name)?.to_str());
    let words = shlex::split(chosen.unwrap_or("less"))?;
    let (program, args) = words.split_first()?;
    let mut command = Command::new(host.find_program(program)?);
    if host.variable("LESS").is_none() {
        // Colours pass, and what fits on one screen is simply printed.
        command.env("LESS", "FRX");
    }
    command.args(args).stdin(Stdio::piped()).spawn().ok()
}

/// Shows an address in the user's browser. Says whether there was one to start.
pub(crate) fn open_browser(host: &Host, address: &str) -> bool {
    let has_screen = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| host.variable(name).is_some());
    let usual = match host.platform() {
        Platform::MacOs => Some("open"),
        Platform::Windows => Some("rundll32 url.dll,FileProtocolHandler"),
        _ if host.variable("WSL_DISTRO_NAME").is_some() && host.find_program("wslview").is_some() => {
            Some("wslview")
        }
        _ => has_screen.then_some("xdg-open"),
    };
    let start = |line: &str| {
        let words = shlex::split(line)?;
        let (program, args) = words.split_first()?;
        let mut command = Command::new(host.find_program(program)?);
        command.args(args.iter().filter(|arg| *arg != "%s")).arg(address);
        spawn_apart(command).ok()
    };
    host.variable("BROWSER")
        .and_then(|line| line.to_str())
        .and_then(start)
        .or_else(|| start(usual?))
        .is_some()
}

/// Hands the terminal over to a program. On Unix this returns only if the program cannot start.
pub(crate) fn hand_over(
    program: &Path,
    args: &[String],
    folder: &Path,
    variables: &[(&String, &std::path::PathBuf)],
) -> io::Result<()> {
    let mut command = Command::new(program);
    command.args(args).current_dir(folder).env("PWD", folder).envs(variables.iter().copied());
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    return command.status().map(drop);
}

/// Has another terret run this very command, and ends as it does. It returns only if that cannot start.
pub(crate) fn carry_on_as(program: &Path) -> io::Error {
    let mut command = Command::new(program);
    command.args(std::env::args_os().skip(1));
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::exec(&mut command);
    #[cfg(not(unix))]
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// Starts terret again with these arguments, so that it outlives this process and its group.
pub(crate) fn detach(args: &[&std::ffi::OsStr], folder: &Path) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(args).current_dir(folder);
    spawn_apart(command)
}

fn spawn_apart(mut command: Command) -> io::Result<()> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn()?;
    // Otherwise it would stay a zombie for as long as this process runs.
    std::thread::spawn(move || child.wait());
    Ok(())
}

//! The path by which harnesses and the timer start terret. It must outlast this run.

use std::io;
use std::path::{Path, PathBuf};

use terret_base::files::{self, physical};
use terret_core::Host;

/// This program, or the place of its copy if it lies in a folder that a package runner throws away.
pub(crate) fn lasting_path(host: &Host) -> io::Result<PathBuf> {
    let own = std::env::current_exe()?;
    if is_fleeting(&own) {
        return Ok(place_of_copy(host));
    }
    // A package manager's link on PATH survives an upgrade; the file behind it may not.
    Ok(host.find_program("terret").filter(|on_path| physical(on_path) == physical(&own)).unwrap_or(own))
}

/// Makes or renews that copy, if this program needs one.
pub(crate) fn keep_copy(host: &Host) -> io::Result<()> {
    let (own, copy) = (std::env::current_exe()?, place_of_copy(host));
    if !is_fleeting(&own) {
        return Ok(());
    }
    let (folder, content) = (copy.parent().unwrap_or(&copy), fs_err::read(&own)?);
    if std::fs::read(&copy).is_ok_and(|kept| kept == content) {
        return Ok(());
    }
    files::create_private_folder(&terret_base::data_folder(host))?;
    files::create_private_folder(folder)?;
    let staged = files::Staged::new(&copy, &content)?;
    if cfg!(windows) {
        // A running program can be moved there, and not replaced.
        let _ = std::fs::rename(&copy, copy.with_extension("old"));
    }
    staged.commit()?;
    fs_err::set_permissions(&copy, fs_err::metadata(own)?.permissions())
}

/// The same, but a copy that agents already start is left at its version.
pub(crate) fn keep_first_copy(host: &Host) -> io::Result<()> {
    if place_of_copy(host).exists() { Ok(()) } else { keep_copy(host) }
}

fn place_of_copy(host: &Host) -> PathBuf {
    terret_base::data_folder(host).join(".bin").join(format!("terret{}", std::env::consts::EXE_SUFFIX))
}

/// Whether it was unpacked by `npx`, `pnpm dlx`, `yarn dlx` or `bunx`.
fn is_fleeting(program: &Path) -> bool {
    let folders: Vec<_> = program.iter().map(|name| name.to_string_lossy()).collect();
    let above = &folders[..folders.iter().position(|name| name == "node_modules").unwrap_or(0)];
    above
        .iter()
        .any(|name| name == "_npx" || name == "dlx" || name.starts_with("dlx-") || name.starts_with("bunx-"))
}

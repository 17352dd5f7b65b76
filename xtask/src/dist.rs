//! Makes the files of a release under `target/dist`. It publishes nothing.

use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::json;
use sha2::{Digest as _, Sha256};
use terret_fixtures::TestHome;

use crate::live::platform;
use crate::{cargo, run_to_end, workspace};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

const TEXTS: [&str; 3] = ["README.md", "LICENSE-MIT", "LICENSE-APACHE"];
const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "terret.bash"), ("zsh", "_terret"), ("fish", "terret.fish"), ("powershell", "_terret.ps1")];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Pack this program for this machine [default: a release build]
    #[arg(long, value_name = "FILE")]
    pub(crate) program: Option<PathBuf>,
    /// Also pack the programs of other machines, which lie here as in `darwin-arm64/terret`
    #[arg(long, value_name = "DIR")]
    pub(crate) others: Option<PathBuf>,
}

/// Returns the folder with the archives, the npm package and `SHA256SUMS`.
pub(crate) fn run(options: &Options) -> Result<PathBuf> {
    let own =
        options.program.as_ref().map_or_else(release_build, |program| Ok(fs_err::canonicalize(program)?))?;
    let mut programs = options.others.as_deref().map(programs_in).transpose()?.unwrap_or_default();
    programs.retain(|(name, _)| *name != platform());
    programs.push((platform(), own.clone()));

    let (dist, scratch) = (workspace().join("target/dist"), tempfile::tempdir()?);
    let _ = std::fs::remove_dir_all(&dist);
    fs_err::create_dir_all(&dist)?;
    let home = TestHome::new(own);
    let version = home.terret(&["--version"]).stdout;
    ensure!(version.trim() == format!("terret {VERSION}"), "the program is not terret {VERSION}");
    for (platform, program) in &programs {
        archive(&home, program, &scratch.path().join(format!("terret-{VERSION}-{platform}")), &dist)?;
    }
    npm_package(&programs, &scratch.path().join("npm"), &dist)?;
    fs_err::write(dist.join("SHA256SUMS"), checksums(&dist)?)?;
    eprintln!("The release is in {}", dist.display());
    Ok(dist)
}

fn release_build() -> Result<PathBuf> {
    let target = workspace().join("target");
    run_to_end(
        cargo().args(["build", "--release", "--locked", "--package", "terret", "--target-dir"]).arg(&target),
    )?;
    Ok(target.join("release/terret"))
}

fn programs_in(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let program = |entry: std::io::Result<fs_err::DirEntry>| {
        let entry = entry?;
        let program = ["terret", "terret.exe"]
            .map(|name| entry.path().join(name))
            .into_iter()
            .find(|path| path.is_file());
        let program = program.with_context(|| format!("{} holds no terret", entry.path().display()))?;
        Ok((entry.file_name().to_string_lossy().into_owned(), program))
    };
    fs_err::read_dir(folder)?.map(program).collect()
}

fn archive(home: &TestHome, program: &Path, folder: &Path, dist: &Path) -> Result<()> {
    copy_program(program, folder)?;
    copy_texts(folder)?;
    run_to_end(Command::new("cp").arg("-R").arg(workspace().join("docs")).arg(folder))?;
    home.terret(&["man-pages", &folder.join("man").to_string_lossy()]).success();
    fs_err::create_dir(folder.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        fs_err::write(
            folder.join("completions").join(file),
            home.terret(&["completions", shell]).success().stdout,
        )?;
    }
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut tar = Command::new("tar");
    // The builder's own user name is none of the release's business.
    tar.args(["--owner=0", "--group=0", "--numeric-owner", "-czf"]).arg(dist.join(format!("{name}.tar.gz")));
    run_to_end(tar.arg(&*name).current_dir(folder.join("..")).env("COPYFILE_DISABLE", "1"))
}

/// It has no install script and downloads nothing.
fn npm_package(programs: &[(String, PathBuf)], folder: &Path, dist: &Path) -> Result<()> {
    for (platform, program) in programs {
        copy_program(program, &folder.join("programs").join(platform))?;
    }
    copy_program(&workspace().join("xtask/npm/terret.js"), folder)?;
    copy_texts(folder)?;
    let package = json!({
        "name": "terret",
        "version": VERSION,
        "description": "One work memory for every coding agent you use",
        "license": env!("CARGO_PKG_LICENSE"),
        "bin": { "terret": "terret.js" },
        "engines": { "node": ">=18" },
    });
    fs_err::write(folder.join("package.json"), format!("{package:#}\n"))?;
    let mut npm = Command::new("npm");
    run_to_end(npm.args(["pack", "--loglevel=error", "--pack-destination"]).arg(dist).current_dir(folder))
}

fn copy_program(program: &Path, folder: &Path) -> Result<()> {
    let copy = folder.join("terret").with_extension(program.extension().unwrap_or_default());
    fs_err::create_dir_all(folder)?;
    fs_err::copy(program, &copy)?;
    // A workflow's artefacts lose their mode.
    Ok(fs_err::set_permissions(copy, std::fs::Permissions::from_mode(0o755))?)
}

fn copy_texts(folder: &Path) -> Result<()> {
    Ok(TEXTS.iter().try_for_each(|name| fs_err::copy(workspace().join(name), folder.join(name)).map(drop))?)
}

/// As `sha256sum --check` reads them.
fn checksums(dist: &Path) -> Result<String> {
    let mut names =
        fs_err::read_dir(dist)?.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
    names.sort();
    let line = |name: &std::ffi::OsString| {
        Ok(format!("{}  {}\n", hex::encode(Sha256::digest(fs_err::read(dist.join(name))?)), name.display()))
    };
    names.iter().map(line).collect()
}

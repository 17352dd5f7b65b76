//! The package manager that installed this program. It is asked for the same package, from the same source,
//! in the same place.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use semver::Version;
use serde::Deserialize;
use serde::de::IgnoredAny;
use terret_core::{Host, Invocation, Runner};

use crate::app::{App, block_on_until_signal};
use crate::error::{CliError, Result};
use crate::progress::Progress;

const PACKAGE: &str = "terret";
const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";
/// Of a failed installer's output.
const LINES_SHOWN: usize = 8;

pub(super) struct Installer {
    name: &'static str,
    args: Vec<OsString>,
    /// The installer usually lies there too, where a timer's short PATH does not find it.
    programs: PathBuf,
}

impl Installer {
    /// For a physical path.
    pub(super) fn of(program: &Path, version: &Version) -> Result<Self> {
        npm(program, version).or_else(|| cargo(program, version)).unwrap_or_else(|| {
            Err(CliError::new(format!("neither cargo nor npm installed `{}`", program.display()))
                .hint(format!("get terret {version} the way that you got this one")))
        })
    }

    /// Installs, and asks the new program whether it is what was wanted.
    pub(super) fn run(&self, app: &App, program: &Path, version: &Version, deadline: Duration) -> Result {
        let name = self.name;
        let by_hand = format!("try it yourself: {}", self.command_line());
        let failure = |cause: String| CliError::new(cause).hint(&by_hand);
        let host = self.with_its_folder(&app.host)?;
        let installer = host.find_program(name).ok_or_else(|| failure(format!("{name} is not on PATH")))?;
        let progress = Progress::steps("Updating");
        progress.set(0, 1);
        progress.say(&format!("{name} is installing terret {version}"));

        // Installers obey files in the folders above their own, so that is neither a repository nor a shared one.
        let runner = Runner::new(&host, app.base.path());
        let (installed, said) = block_on_until_signal(async {
            let job = runner.job(deadline)?;
            let installed =
                job.run(Invocation::new(installer).args(&self.args).inherit(host.variable_names())).await?;
            Ok((installed, job.run(Invocation::new(program).args(["--version"])).await))
        })?
        .map_err(|error: terret_core::RunError| failure(format!("{name} did not finish: {error}")))?;

        if !installed.success {
            let lines: Vec<&str> = installed.stderr.trim_end().lines().collect();
            let end = lines[lines.len().saturating_sub(LINES_SHOWN)..].iter();
            // A registry's address can hold a token.
            let end: String = end
                .map(|line| format!("\n  {}", terret_text::shorten(&terret_redact::mask(line), 300)))
                .collect();
            return Err(failure(format!("{name} could not install terret {version}{end}")));
        } else if !said.is_ok_and(|said| said.stdout.trim() == format!("{PACKAGE} {version}")) {
            return Err(failure(format!(
                "{name} has finished, but `{}` is not terret {version}",
                program.display()
            )));
        }
        Ok(())
    }

    fn with_its_folder(&self, host: &Host) -> Result<Host> {
        let folders = host.variable("PATH").into_iter().flat_map(std::env::split_paths);
        let path = std::env::join_paths(folders.chain([self.programs.clone()])).map_err(CliError::new)?;
        Ok(host.clone().with_variable("PATH", path))
    }

    fn command_line(&self) -> String {
        let words = self.args.iter().map(|word| crate::output::quoted(word.as_ref()));
        words.fold(self.name.to_owned(), |line, word| line + " " + &word)
    }
}

/// `None` unless cargo's own list, beside the program's folder, names the package.
fn cargo(program: &Path, version: &Version) -> Option<Result<Installer>> {
    #[derive(Deserialize)]
    struct List {
        installs: BTreeMap<String, IgnoredAny>,
    }
    let programs = program.parent().filter(|folder| folder.ends_with("bin"))?;
    let root = programs.parent().filter(|_| program.file_stem() == Some(PACKAGE.as_ref()))?;
    let file = std::io::BufReader::new(fs_err::File::open(root.join(".crates2.json")).ok()?);
    let List { installs } = serde_json::from_reader(file).ok()?;
    // An entry reads `NAME VERSION (KIND+ADDRESS)`.
    let entry = installs.keys().find(|entry| entry.split(' ').next() == Some(PACKAGE))?;
    let source = entry.split_once(" (")?.1.strip_suffix(')')?;
    let from = match source.split_once('+')? {
        _ if source == CRATES_IO => Vec::new(),
        ("registry", address) => vec![format!("--index={address}")],
        ("sparse", _) => vec![format!("--index={source}")],
        ("git", address) => {
            vec![format!("--git={}", address.split(['?', '#']).next()?), format!("--tag=v{version}")]
        }
        _ => {
            return Some(Err(CliError::new("cargo built this terret from a folder").hint(format!(
                "check out version {version} there, and run `cargo install --locked --path cli`"
            ))));
        }
    };
    let words = ["install", PACKAGE, "--locked", &format!("--version=={version}")].map(OsString::from);
    let args =
        words.into_iter().chain(from.into_iter().map(Into::into)).chain(["--root".into(), root.into()]);
    Some(Ok(Installer { name: "cargo", args: args.collect(), programs: programs.to_owned() }))
}

/// `None` unless the program lies in a `node_modules`.
fn npm(program: &Path, version: &Version) -> Option<Result<Installer>> {
    let modules = program.ancestors().filter(|folder| folder.ends_with("node_modules")).last()?;
    let (owner, package) = (modules.parent()?, format!("{PACKAGE}@{version}"));
    let is_windows = cfg!(windows);
    let prefix = if is_windows { Some(owner) } else { owner.parent().filter(|_| owner.ends_with("lib")) };
    let is_global = program.starts_with(modules.join(PACKAGE)) && !owner.join("package.json").exists();
    Some(match prefix.filter(|_| is_global) {
        Some(prefix) => Ok(Installer {
            name: "npm",
            args: vec!["install".into(), package.into(), "--global".into(), "--prefix".into(), prefix.into()],
            programs: if is_windows { prefix.to_owned() } else { prefix.join("bin") },
        }),
        None if owner.parent().is_some_and(|folder| folder.ends_with("_npx")) => {
            Err(CliError::new("npx runs this terret, and has not installed it")
                .hint(format!("run `npx {package}`")))
        }
        None => Err(CliError::new(format!("this terret belongs to the packages of `{}`", owner.display()))
            .hint(format!("have them take {package}; terret updates only a global install of npm's"))),
    })
}

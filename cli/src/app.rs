//! What every command starts from.

use std::sync::Arc;
use std::time::Duration;

use terret_base::{Base, Home, UserFolders};
use terret_capture::{Capture, Exclusive};
use terret_core::{Harness, Host, Registry, Runner};
use terret_history::{History, Patience, Refreshed};

use crate::adapters::{self, Added};
use crate::args::{Cli, Command};
use crate::error::{CliError, Result};
use crate::output::{Out, notice, quoted};
use crate::progress::Progress;

/// How long a reading command waits for another process's refresh.
const READER_PATIENCE: Duration = Duration::from_secs(3);

pub(crate) struct App {
    pub(crate) host: Host,
    pub(crate) base: Base,
    pub(crate) registry: Arc<Registry>,
    pub(crate) added: Added,
    pub(crate) out: Out,
}

impl App {
    pub(crate) fn new(registry: Registry, cli: &Cli) -> Result<Self> {
        let host = Host::from_process()?;
        let (base, out) = (Base::resolve(&host, cli.base.as_deref())?, Out::new(cli.json, &host));
        // A harness starts the server without the variables that may have moved these folders.
        let is_server = matches!(
            cli.command,
            Some(Command::Mcp { .. } | Command::History(crate::commands::history::Command::Refresh { .. }))
        ) || matches!(&cli.command, Some(Command::Sync(args)) if args.is_unattended());
        let folders = if is_server { base.user_folders(&host) } else { UserFolders::of(&host) };
        let (registry, added) = adapters::add(registry, &host, &folders);
        for (file, why) in &added.problems {
            notice("warning", &format!("skipped {}: {why}", out.path(file)));
        }
        Ok(Self { host, base, registry: Arc::new(registry), added, out })
    }

    pub(crate) fn harness(&self, name: &str) -> Result<&dyn Harness> {
        self.registry.find(name).ok_or_else(|| {
            let id = adapters::id_of(name);
            if terret_external::on_path(&self.host).contains_key(&id) {
                return CliError::new(format!("the adapter `{id}` is a program that you have not trusted"))
                    .hint(format!("`terret harness trust {id}` lets terret run it"));
            }
            let known: Vec<&str> = self.registry.iter().map(Harness::id).collect();
            CliError::usage(format!("there is no harness `{name}`"))
                .hint(format!("choose from {}", known.join(", ")))
        })
    }

    /// What a suggested command must end with to reach this base.
    pub(crate) fn base_flag(&self) -> String {
        let is_implied = Base::resolve(&self.host, None).is_ok_and(|implied| implied.is_default());
        if is_implied && self.base.is_default() {
            String::new()
        } else {
            format!(" --base {}", self.spelling_of(&self.base))
        }
    }

    /// A base's name if that leads to it, or else its path.
    pub(crate) fn spelling_of(&self, base: &Base) -> String {
        let named = Base::resolve(&self.host, Some(base.name().as_ref()));
        if named.is_ok_and(|named| named == *base) { base.name().to_owned() } else { quoted(base.path()) }
    }

    /// Runs programs for a command that may not touch the base.
    pub(crate) fn runner(&self) -> Runner {
        Runner::new(&self.host, std::env::temp_dir())
    }

    /// A harness's name for people, given its id.
    pub(crate) fn harness_name<'a>(&'a self, id: &'a str) -> &'a str {
        self.registry.find(id).map_or(id, Harness::name)
    }

    /// Every harness, where this shell's environment puts it.
    pub(crate) fn located_homes(&self) -> Vec<Home<'_>> {
        self.registry.iter().map(|harness| Home::locate(harness, &self.host)).collect()
    }

    /// The harnesses with these names, each once.
    pub(crate) fn named_homes(&self, names: &[String]) -> Result<Vec<Home<'_>>> {
        let ids = names.iter().map(|name| Ok(self.harness(name)?.id())).collect::<Result<Vec<_>>>()?;
        Ok(self.located_homes().into_iter().filter(|home| ids.contains(&home.harness.id())).collect())
    }

    /// The archive, brought up to date unless another process is busy with that.
    pub(crate) fn history(&self) -> Result<History> {
        Ok(self.history_as_it_is()?.0)
    }

    /// The same, with whether another process is still indexing.
    pub(crate) fn history_as_it_is(&self) -> Result<(History, bool)> {
        let (history, refreshed) = self.refreshed_history(Patience::UpTo(READER_PATIENCE))?;
        if refreshed.is_elsewhere {
            notice("note", "another terret is still indexing, so this may be incomplete");
        }
        Ok((history, refreshed.is_elsewhere))
    }

    pub(crate) fn refreshed_history(&self, patience: Patience) -> Result<(History, Refreshed)> {
        // Looking for every program on PATH would be a good part of a search.
        let without_path = self.host.clone().with_variable("PATH", "");
        let readable = self.registry.iter().filter(|harness| harness.sessions().is_some());
        self.base.remember_homes(
            &self.host,
            &readable.map(|harness| Home::locate(harness, &without_path)).collect::<Vec<_>>(),
        )?;
        let mut history = History::open(&self.base, &self.host)?;
        let progress = Progress::bytes("Indexing sessions");
        let homes = self.base.homes(&self.registry, &self.host)?;
        let refreshed = history.refresh(&homes, patience, &|done, total| progress.set(done, total))?;
        Ok((history, refreshed))
    }

    pub(crate) fn capture<'a>(&'a self, history: &'a History) -> Result<Capture<'a>> {
        Ok(Capture::open(&self.base, &self.host, &self.registry, history)?)
    }

    /// The harness whose agent is running this command, if one is.
    pub(crate) fn surrounding_harness(&self) -> Option<&dyn Harness> {
        self.registry.iter().find(|harness| harness.is_inside(&self.host))
    }

    /// An agent with a shell is not the user. An agent can unset a variable, so this is best effort.
    pub(crate) fn require_user(&self, action: &str) -> Result {
        self.surrounding_harness().map_or(Ok(()), |harness| {
            let message =
                format!("only the user can {action}, and this command runs inside {}", harness.name());
            Err(CliError::new(message).hint("run it yourself, in a terminal of your own"))
        })
    }
}

pub(crate) fn exclusive(capture: &Capture) -> Result<Exclusive> {
    Ok(capture.exclusive(|| notice("note", "waiting for another terret that is capturing"))?)
}

pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A read of stdin cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    Ok(result)
}

/// Runs work that a signal drops, so that its programs and private files are gone before terret is.
/// The handlers stay for good, so no prompt may follow: it could not be interrupted.
pub(crate) fn block_on_until_signal<T>(work: impl Future<Output = T>) -> Result<T> {
    block_on(async {
        let stop = stop_signal()?;
        tokio::select! {
            biased;
            () = stop => Err(CliError::interrupted()),
            result = work => Ok(result),
        }
    })?
}

/// Ends at the first signal to stop that comes after this call.
#[cfg(unix)]
pub(crate) fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
pub(crate) fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

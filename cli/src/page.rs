//! Serves a page, and lets its API reach what the commands can do.

use std::sync::Arc;

use clap::Parser as _;
use serde_json::Value;
use terret_ui::{Api, Call, Page, Server};

use crate::app::{App, block_on_until_signal};
use crate::args::Cli;
use crate::error::{CliError, Result};
use crate::output::Out;

/// The routes under `/api/`. Each call gets an `App` of its own, with this process's environment, so
/// `require_user` refuses in a page whatever it refuses in the terminal that started the page.
pub(crate) struct Routes {
    api: Api,
    new_app: Arc<dyn Fn() -> App + Send + Sync>,
}

impl Routes {
    pub(crate) fn new(app: &App) -> Self {
        let (host, base, registry, added) =
            (app.host.clone(), app.base.clone(), app.registry.clone(), app.added.clone());
        let new_app = move || App {
            out: Out::collecting(&host),
            host: host.clone(),
            base: base.clone(),
            registry: registry.clone(),
            added: added.clone(),
        };
        Self { api: Api::default(), new_app: Arc::new(new_app) }
    }

    pub(crate) fn get(
        &mut self,
        name: &'static str,
        handler: impl Fn(&App, &Call) -> Result<Value> + Send + Sync + 'static,
    ) {
        let new_app = self.new_app.clone();
        self.api.get(name, move |call| Ok(handler(&new_app(), call)?));
    }

    pub(crate) fn post(
        &mut self,
        name: &'static str,
        handler: impl Fn(&App, &Call) -> Result<Value> + Send + Sync + 'static,
    ) {
        let new_app = self.new_app.clone();
        self.api.post(name, move |call| Ok(handler(&new_app(), call)?));
    }

    /// Asks `first` before each of the routes that there are so far. If it answers or fails, the route is not run.
    pub(crate) fn intercept(&mut self, first: fn(&App, &str) -> Result<Option<Value>>) {
        let new_app = self.new_app.clone();
        self.api.intercept(move |name| Ok(first(&new_app(), name)?));
    }

    /// Serves until a signal, which is the ordinary way to end.
    pub(crate) fn serve(self, server: Server, page: Page) -> Result {
        Ok(block_on_until_signal(server.serve(page, self.api)).unwrap_or(Ok(()))?)
    }
}

/// What `terret WORDS --json` prints, in a handler. A page's text goes after `--`, or into `--flag=TEXT`.
pub(crate) fn json_of(app: &App, words: &[impl AsRef<str>]) -> Result<Value> {
    let cli = Cli::try_parse_from(["terret"].into_iter().chain(words.iter().map(AsRef::as_ref))).map_err(
        |error| CliError::usage(error.to_string().lines().next().unwrap_or_default().replace("error: ", "")),
    )?;
    let command = cli.command.ok_or_else(|| CliError::usage("no command was given"))?;
    match (crate::commands::dispatch(app, command), app.out.take_collected()) {
        // Faults that the command has found are in its report.
        (Err(error), report) if error.message().is_some() || report.is_none() => Err(error),
        (_, report) => Ok(report.unwrap_or_default()),
    }
}

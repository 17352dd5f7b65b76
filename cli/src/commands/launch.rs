//! What `history reopen` and `handoff --to` share.

use std::path::Path;

use serde_json::{Value, json};
use terret_base::Home;

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::quoted;

/// A harness's own command, for the user's terminal.
pub(super) struct Launch<'a> {
    pub(super) home: &'a Home<'a>,
    /// The program's name, then its arguments.
    pub(super) command: &'a [String],
    pub(super) folder: Option<&'a Path>,
}

impl Launch<'_> {
    /// Hands the terminal over, or else prints the command for a shell. Its JSON form is added to `report`.
    pub(super) fn run_or_print(&self, app: &App, is_run: bool, mut report: Value) -> Result {
        let (Home { harness, installation }, out) = (self.home, &app.out);
        let Some((program, arguments)) = self.command.split_first() else { return Ok(()) };
        let variables = Vec::from_iter(&installation.variables);
        let found = app.host.find_program(program).or_else(|| harness.locate(&app.host).program);
        if let Some(found) = found.filter(|_| is_run) {
            let folder = self.folder.unwrap_or(app.host.cwd());
            return Ok(crate::process::hand_over(&found, arguments, folder, &variables)?);
        }
        let settings = variables.iter().map(|(name, value)| format!("{name}={}", quoted(value)));
        let words: Vec<String> =
            settings.chain(self.command.iter().map(|word| quoted(Path::new(word)))).collect();
        let line = self.folder.map(|folder| format!("cd {} && ", quoted(folder))).unwrap_or_default()
            + &words.join(" ");
        for (name, value) in [
            ("harness", json!(harness.id())),
            ("cwd", json!(self.folder.map(Path::to_string_lossy))),
            ("argv", json!(self.command)),
            ("env", json!(installation.variables)),
            ("command", json!(line)),
        ] {
            report[name] = value;
        }
        out.report(&report, || out.line(&line))?;
        if is_run {
            Err(CliError::new(format!("`{program}` was not found")).hint("install it, and put it on PATH"))
        } else {
            Ok(())
        }
    }
}

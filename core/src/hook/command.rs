use std::path::PathBuf;

use serde_json::json;

use crate::edit::{Change, Format, HookList};
use crate::{Edit, Host, Platform};

/// The `terret hook` that a harness is to run, for one base.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct HookCommand {
    /// The name of the base's MCP server, for a file or an entry that needs a name.
    pub name: String,
    /// The absolute path of the program.
    pub program: String,
    /// The harness's id.
    pub harness: String,
    /// The base's folder.
    pub base: String,
    /// The folders in which it acts. Without any, it acts everywhere.
    pub workspaces: Vec<String>,
}

/// The language in which a harness runs a hook's command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shell {
    /// `sh` and its kin.
    Posix,
    /// The same, for a harness that stops the prompt when a command is not found.
    PosixNeverFailing,
    /// PowerShell.
    PowerShell,
}

impl Shell {
    /// What ends a line in [`PosixNeverFailing`](Self::PosixNeverFailing).
    pub(crate) const GUARD: &str = " 2>/dev/null || true";

    /// PowerShell on Windows, and this shell elsewhere.
    #[must_use]
    pub fn or_powershell(self, host: &Host) -> Self {
        if host.platform() == Platform::Windows { Self::PowerShell } else { self }
    }

    fn quote(self, word: &str) -> String {
        if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
            return word.to_owned();
        }
        let inside = match self {
            // PowerShell also ends a string at a typographic quote.
            Self::PowerShell => "'‘’‚‛"
                .chars()
                .fold(word.to_owned(), |word, quote| word.replace(quote, &format!("{quote}{quote}"))),
            // One harness takes `/*` for a comment even inside a JSON string.
            _ => word.replace('\'', r"'\''").replace("/*", "/''*"),
        };
        format!("'{inside}'")
    }
}

impl HookCommand {
    /// The program's arguments for this event.
    pub fn args(&self, event: &str) -> Vec<String> {
        let workspaces = self.workspaces.iter().flat_map(|folder| ["--workspace", folder]);
        ["hook", &self.harness, event, "--base", &self.base]
            .into_iter()
            .chain(workspaces)
            .map(Into::into)
            .collect()
    }

    /// The command for this event as one line.
    pub fn line(&self, event: &str, shell: Shell) -> String {
        let args = self.args(event);
        let words: Vec<String> =
            [&self.program].into_iter().chain(&args).map(|word| shell.quote(word)).collect();
        match shell {
            Shell::Posix => words.join(" "),
            Shell::PosixNeverFailing => words.join(" ") + Shell::GUARD,
            Shell::PowerShell => format!("& {}", words.join(" ")),
        }
    }

    /// The edit that keeps a plugin in this file, for a harness without command hooks. `source` is
    /// TypeScript, and gets a function that runs the command on a payload of the common shape, and never
    /// throws: `tell(event: string, payload: Payload): Promise<string>`.
    pub fn plugin(&self, file: PathBuf, source: &str) -> Edit {
        let (program, args) = (json!(self.program), json!(self.args("")));
        let command = format!("const PROGRAM: string = {program}\nconst ARGS: string[] = {args}\n");
        let bridge = include_str!("bridge.ts").replacen(
            "declare const PROGRAM: string, ARGS: string[]\n",
            &command,
            1,
        );
        Edit::new(file, Change::Script { text: format!("{bridge}\n{source}") })
    }

    /// Hooks in the common shape: for each event, one group in the list `hooks.EVENT`. `timeout` gives
    /// an event's limit, in the harness's own unit.
    pub fn groups(
        &self,
        format: Format,
        events: &[&str],
        shell: Shell,
        timeout: impl Fn(&str) -> u32,
    ) -> HookList {
        events.iter().fold(HookList::new(format, self), |list, event| {
            let hook =
                json!({ "type": "command", "command": self.line(event, shell), "timeout": timeout(event) });
            list.with_item(&["hooks", event], json!({ "hooks": [hook] }))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_quoted_for_its_shell() {
        let command = |program: &str, base: &str| HookCommand {
            program: program.into(),
            harness: "quill".into(),
            base: base.into(),
            ..HookCommand::default()
        };
        assert_eq!(
            command(r"C:\Ana O'Neil & Søn\terret.exe", r"C:\it’s $x").line("Stop", Shell::PowerShell),
            r"& 'C:\Ana O''Neil & Søn\terret.exe' hook quill Stop --base 'C:\it’’s $x'"
        );
        assert_eq!(
            command("/opt/my $apps/terret", "/it's/*").line("Stop", Shell::PosixNeverFailing),
            r"'/opt/my $apps/terret' hook quill Stop --base '/it'\''s/''*' 2>/dev/null || true"
        );
    }
}

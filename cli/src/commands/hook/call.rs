//! A hook's arguments. They are read by hand, since clap ends the process with a code that blocks a prompt.

use std::ffi::OsString;
use std::path::PathBuf;

/// Only for `--help`.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The harness that calls
    harness: String,

    /// The event, as that harness names it. Its payload is read from stdin
    event: String,

    /// Act only in this folder. Repeatable [default: everywhere]
    #[arg(long, value_name = "DIR")]
    workspace: Vec<PathBuf>,
}

pub(crate) struct Call {
    pub(super) harness: String,
    event: String,
    pub(super) base: Option<PathBuf>,
    pub(super) workspaces: Vec<PathBuf>,
    /// A flag that is not known may be meant to narrow the hook, so then it does nothing.
    pub(super) is_understood: bool,
}

impl Call {
    /// The call in a process's arguments, if their command is `hook` and they do not ask for help.
    pub(crate) fn parse(args: impl Iterator<Item = OsString>) -> Option<Self> {
        let (mut words, mut base, mut workspaces, mut is_understood) = (Vec::new(), None, Vec::new(), true);
        let mut args = args.skip(1);
        while let Some(arg) = args.next() {
            let text = arg.to_string_lossy();
            let (flag, joined) =
                text.split_once('=').map_or((&*text, None), |(flag, value)| (flag, Some(value)));
            let mut value = || {
                let found = joined.map(PathBuf::from).or_else(|| args.next().map(Into::into));
                is_understood &= found.as_ref().is_some_and(|path| !path.as_os_str().is_empty());
                found
            };
            match flag {
                "--base" => base = value(),
                "--workspace" => workspaces.extend(value()),
                "--json" => {}
                "--help" | "-h" if is_understood && words.len() <= 3 => return None,
                _ if flag.starts_with('-') => is_understood = false,
                _ if words.is_empty() && text != "hook" => return None,
                _ => words.push(text.into_owned()),
            }
        }
        is_understood &= words.len() == 3;
        let mut words = words.into_iter();
        words.next()?;
        let (harness, event) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        Some(Self { harness, event, base, workspaces, is_understood })
    }

    /// The event that it names. Letter case, `-` and `_` do not matter.
    pub(super) fn event_among<'a>(&self, events: &[&'a str]) -> Option<&'a str> {
        let plain = |name: &str| name.replace(['-', '_'], "").to_lowercase();
        events.iter().copied().find(|event| plain(event) == plain(&self.event))
    }
}

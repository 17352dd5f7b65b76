//! Everything that terret prints. Text passes [`printable`] on its way, so that an escape sequence in a
//! session, a title or a path stays text.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Display;
use std::io::{self, IsTerminal as _, Write as _};
use std::path::Path;
use std::process::Child;

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use terret_core::Host;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const NAME: Style = AnsiColor::Cyan.on_default();
pub(crate) const MATCH: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const ADDED: Style = AnsiColor::Green.on_default();
pub(crate) const REMOVED: Style = AnsiColor::Red.on_default();

/// A line with styled parts.
#[derive(Default)]
pub(crate) struct Line(String);

impl Line {
    pub(crate) fn of(style: Style, text: impl Display) -> Self {
        Self::default().styled(style, text)
    }

    pub(crate) fn plain(self, text: impl Display) -> Self {
        self.styled(Style::new(), text)
    }

    pub(crate) fn styled(self, style: Style, text: impl Display) -> Self {
        Self(format!("{}{style}{}{style:#}", self.0, printable(&text.to_string())))
    }
}

impl<T: Display> From<T> for Line {
    fn from(text: T) -> Self {
        Self::default().plain(text)
    }
}

/// Control characters become their pictures, and those that reorder text become `�`.
pub(crate) fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\n' | '\t' => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// Writes `label: text` to stderr. If that fails there is nobody left to tell.
pub(crate) fn notice(label: &str, text: &str) {
    let style = if label == "error" { REMOVED.bold() } else { BOLD };
    let _ =
        writeln!(anstream::stderr(), "{}", Line::of(style, format!("{label}:")).plain(format!(" {text}")).0);
}

/// A path as one word of a command that the user may paste into a shell.
pub(crate) fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into)
}

/// `1 turn`, `2 turns`.
pub(crate) fn count<N: Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    format!("{number} {noun}{}", if number == N::from(1) { "" } else { "s" })
}

/// Stdout.
pub(crate) struct Out {
    json: bool,
    host: Host,
    zone: OnceCell<TimeZone>,
    is_closed: Cell<bool>,
    pager: RefCell<Option<Child>>,
    /// For a page, the JSON is kept here and nothing is printed.
    collected: Option<Cell<Option<serde_json::Value>>>,
}

impl Out {
    pub(crate) fn new(json: bool, host: &Host) -> Self {
        Self {
            json,
            host: host.clone(),
            zone: OnceCell::new(),
            is_closed: Cell::new(false),
            pager: RefCell::default(),
            collected: None,
        }
    }

    pub(crate) fn collecting(host: &Host) -> Self {
        Self { collected: Some(Cell::default()), ..Self::new(true, host) }
    }

    pub(crate) fn take_collected(&self) -> Option<serde_json::Value> {
        self.collected.as_ref()?.take()
    }

    pub(crate) fn wants_json(&self) -> bool {
        self.json
    }

    /// Whether the reader has gone, as `head` does. That is no failure, and the command still finishes its work.
    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    /// Prints `value` under `--json`, and otherwise calls `text`.
    pub(crate) fn report(
        &self,
        value: &impl Serialize,
        text: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        if self.json { self.json_line(value) } else { text() }
    }

    pub(crate) fn json_line(&self, value: &impl Serialize) -> io::Result<()> {
        if let Some(collected) = &self.collected {
            collected.set(Some(serde_json::to_value(value)?));
            return Ok(());
        }
        let line = serde_json::to_string(value)? + "\n";
        self.absorb_closed_pipe(io::stdout().write_all(line.as_bytes()))
    }

    pub(crate) fn line(&self, line: impl Into<Line>) -> io::Result<()> {
        if self.collected.is_some() {
            return Ok(());
        }
        let text = line.into().0 + "\n";
        self.absorb_closed_pipe(
            match self.pager.borrow_mut().as_mut().and_then(|pager| pager.stdin.as_mut()) {
                Some(pager)
                    if anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never =>
                {
                    write!(pager, "{}", anstream::adapter::strip_str(&text))
                }
                Some(pager) => pager.write_all(text.as_bytes()),
                None => anstream::stdout().write_all(text.as_bytes()),
            },
        )
    }

    /// At a terminal, sends the lines that `print` writes through the user's pager.
    pub(crate) fn paged(&self, print: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        self.pager.replace(io::stdout().is_terminal().then(|| crate::process::pager(&self.host)).flatten());
        let printed = print();
        // Waiting closes its input first.
        self.pager.take().map(|mut pager| pager.wait()).transpose()?;
        printed
    }

    /// Prints without ending the line.
    pub(crate) fn partial(&self, line: impl Into<Line>) -> io::Result<()> {
        let mut stdout = anstream::stdout();
        self.absorb_closed_pipe(write!(stdout, "{}", line.into().0).and_then(|()| stdout.flush()))
    }

    pub(crate) fn blank(&self) -> io::Result<()> {
        self.line("")
    }

    /// Prints text of several lines, each behind this margin.
    pub(crate) fn indented(&self, margin: &str, text: &str) -> io::Result<()> {
        text.lines().try_for_each(|line| self.line(format!("{margin}{line}").trim_end()))
    }

    /// A time in the user's zone.
    pub(crate) fn time(&self, time: Option<Timestamp>) -> String {
        let local = |time| self.zone.get_or_init(|| self.host.time_zone()).to_datetime(time);
        time.map_or_else(|| "undated".to_owned(), |time| local(time).strftime("%Y-%m-%d %H:%M").to_string())
    }

    /// A path, with `~` for the home.
    pub(crate) fn path(&self, path: &Path) -> String {
        path.strip_prefix(self.host.home())
            .map_or(path.to_owned(), |rest| Path::new("~").join(rest))
            .display()
            .to_string()
    }

    fn absorb_closed_pipe(&self, result: io::Result<()>) -> io::Result<()> {
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.is_closed.set(true),
            Err(error) => {
                return Err(io::Error::new(error.kind(), format!("cannot write the output: {error}")));
            }
            Ok(()) => {}
        }
        Ok(())
    }
}

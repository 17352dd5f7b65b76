//! The flags that narrow a question to some sessions.

use jiff::Timestamp;
use terret_history::{History, Place, Project, Scope, Session};
use terret_text::Dates;

use crate::app::App;
use crate::error::{CliError, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct Filters {
    /// Only this harness's sessions; may be repeated
    #[arg(long = "harness", value_name = "HARNESS", value_delimiter = ',')]
    harnesses: Vec<String>,

    /// Only this project's: a folder (`.` for this one), a name or an id
    #[arg(long, value_name = "PROJECT")]
    project: Option<String>,

    /// Only from then on: 2026-11-02, an RFC 3339 time, 12h, 7d, 2w, yesterday, "last week"
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,

    /// Only until then, that day included
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
}

/// The filters, with their names looked up.
#[derive(Default)]
pub(super) struct Chosen {
    pub(super) harnesses: Vec<String>,
    pub(super) project: Option<Project>,
    pub(super) since: Option<Timestamp>,
    pub(super) until: Option<Timestamp>,
    /// The project of the working directory.
    current: Option<String>,
}

impl Filters {
    pub(super) fn choose(&self, app: &App, history: &History) -> Result<Chosen> {
        let harness = |name: &String| match app.harness(name) {
            Ok(harness) => Ok(harness.id().to_owned()),
            // An import can bring sessions of a harness that this terret does not know.
            Err(_) if history.sessions()?.iter().any(|session| session.harness == *name) => Ok(name.clone()),
            Err(error) => Err(error),
        };
        let span =
            |flag, text: &Option<String>| text.as_deref().map(|text| span(app, flag, text)).transpose();
        let (since, until) =
            (span("since", &self.since)?.map(|span| span.0), span("until", &self.until)?.map(|span| span.1));
        if since.zip(until).is_some_and(|(since, until)| since >= until) {
            return Err(CliError::usage("--since lies after --until"));
        }
        Ok(Chosen {
            harnesses: self.harnesses.iter().map(harness).collect::<Result<_>>()?,
            project: self
                .project
                .as_deref()
                .map(|name| super::project::find(app, history, name))
                .transpose()?,
            since,
            until,
            current: history
                .find_project(&Place::of(app.host.cwd(), &app.host))?
                .map(|project| project.reference.id),
        })
    }
}

impl Chosen {
    pub(super) fn scope(&self, limit: usize) -> Scope<'_> {
        Scope {
            harnesses: &self.harnesses,
            project: self.project.as_ref().map(|project| project.reference.id.as_str()),
            current_project: self.current.as_deref(),
            since: self.since,
            until: self.until,
            ..Scope::everything(limit)
        }
    }

    /// Whether a session is of the chosen harnesses and project.
    pub(super) fn has(&self, session: &Session) -> bool {
        (self.harnesses.is_empty() || self.harnesses.contains(&session.harness))
            && self
                .project
                .as_ref()
                .is_none_or(|project| session.project.as_ref() == Some(&project.reference.id))
    }

    pub(super) fn has_time_window(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    pub(super) fn has_time(&self, at: Option<Timestamp>) -> bool {
        !self.has_time_window()
            || at.is_some_and(|at| {
                self.since.is_none_or(|since| at >= since) && self.until.is_none_or(|until| at < until)
            })
    }

    /// The sessions that were active in the window, the latest first.
    pub(super) fn sessions(&self, history: &History) -> Result<Vec<Session>> {
        let mut sessions = history.sessions()?;
        let overlaps = |session: &Session| {
            let first = session.started_at.or(session.last_at);
            self.since.is_none_or(|since| session.last_at >= Some(since))
                && self.until.is_none_or(|until| first.is_some_and(|first| first < until))
        };
        sessions.retain(|session| self.has(session) && overlaps(session));
        Ok(sessions)
    }

    pub(super) fn in_words(&self, app: &App) -> Vec<String> {
        let harnesses = (!self.harnesses.is_empty()).then(|| format!("in {}", self.harnesses.join(" or ")));
        let project =
            self.project.as_ref().map(|project| format!("in the project {}", project.reference.label));
        let times = [("since", self.since), ("before", self.until)]
            .map(|(word, time)| time.map(|time| format!("{word} {}", app.out.time(Some(time)))));
        [harnesses, project].into_iter().chain(times).flatten().collect()
    }
}

/// The start and the end of what the user typed.
fn span(app: &App, flag: &str, text: &str) -> Result<(Timestamp, Timestamp)> {
    Dates::span(text, &app.host).map(|span| (span.start, span.end)).map_err(|why| {
        CliError::usage(format!("--{flag} cannot use `{}`", terret_text::shorten(text, 60)))
            .hint(why.to_string())
    })
}

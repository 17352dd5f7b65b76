//! The answers that flags give.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use terret_capture::Approval;

use super::answers::{Answers, Documents, Mode};
use super::found::Found;
use crate::app::App;
use crate::commands::capture::{Schedule, parse_schedule};
use crate::commands::install::HookFlags;
use crate::error::Result;
use crate::output::notice;

/// Whatever no flag answers stays as it was.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Answers")]
pub(super) struct Flags {
    /// Wire and capture only these, and take terret out of the others
    #[arg(long = "harness", value_name = "HARNESS", num_args = 1.., value_delimiter = ',')]
    harnesses: Vec<String>,

    #[command(flatten)]
    hooks: HookFlags,

    /// First connect this hub, with a key from a hidden prompt or stdin. `off` disconnects
    #[arg(long, value_name = "URL|off")]
    pub(super) hub: Option<String>,

    /// Leave these folders' sessions out of the archive, and erase any that it holds
    #[arg(long, value_name = "DIR", num_args = 1..)]
    exclude: Vec<PathBuf>,

    /// Whether an agent in one project may recall from the others
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    across_projects: Option<bool>,

    /// Whether agents say when a proposal meets an earlier decision
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    decision_alignment: Option<bool>,

    /// Whether agents coach toward goals that you have stated
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    growth_feedback: Option<bool>,

    /// Capture nothing, and end any grant
    #[arg(long, conflicts_with = "capture")]
    search_only: bool,

    #[command(flatten)]
    capture: CaptureFlags,
}

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "capture")]
#[command(next_help_heading = "Answers about capture")]
struct CaptureFlags {
    /// How far back to go; 15 is a good start. Without it, an earlier grant keeps its date
    #[arg(long, value_name = "N")]
    days: Option<u32>,

    /// The projects that these folders belong to
    #[arg(long = "project", value_name = "DIR", num_args = 1..)]
    projects: Vec<PathBuf>,

    /// Every project, future ones included
    #[arg(long, conflicts_with = "projects")]
    all_projects: bool,

    /// A folder of documents to capture too
    #[arg(long, value_name = "DIR|off")]
    documents: Option<PathBuf>,

    /// Whether each payload waits for you before it becomes records [at first: automatic]
    #[arg(long, ignore_case = true, value_parser = ["automatic", "manual"])]
    approval: Option<String>,

    /// How often a timer captures [at first: 60, where there is a scheduler]
    #[arg(long, value_name = "MINUTES|off", value_parser = parse_schedule)]
    schedule: Option<Schedule>,

    /// The most model calls in a day [at first: 40]
    #[arg(long, value_name = "N")]
    daily_calls: Option<u32>,
}

impl Flags {
    fn asks_for_capture(&self) -> bool {
        self.capture != CaptureFlags::default()
    }

    pub(super) fn mode(&self) -> Option<Mode> {
        self.search_only.then_some(Mode::SearchOnly).or(self.asks_for_capture().then_some(Mode::Capture))
    }

    /// These answers, with the flags' in place of theirs. Exclusions only grow, so that none ends by accident.
    pub(super) fn over(&self, app: &App, found: &Found, mut answers: Answers) -> Result<Answers> {
        if !self.harnesses.is_empty() {
            answers.harnesses =
                app.named_homes(&self.harnesses)?.iter().map(|home| home.harness.id().to_owned()).collect();
            let can_capture = |id: &&String| found.harness(id).is_some_and(|harness| harness.can_capture);
            answers.capture.harnesses = answers.harnesses.iter().filter(can_capture).cloned().collect();
        }
        answers.hooks = self.hooks.applied_to(app, answers.hooks)?;
        let physical = |folder: &PathBuf| terret_base::files::physical(&app.host.absolute(folder));
        for folder in self.exclude.iter().map(physical) {
            if !folder.exists() {
                notice(
                    "warning",
                    &format!("there is no folder {}; check its spelling", app.out.path(&folder)),
                );
            }
            answers.exclude.push(folder);
        }
        answers.across_projects = self.across_projects.unwrap_or(answers.across_projects);
        answers.decision_alignment = self.decision_alignment.unwrap_or(answers.decision_alignment);
        answers.growth_feedback = self.growth_feedback.unwrap_or(answers.growth_feedback);
        answers.mode = self.mode().or(answers.mode);

        let (flags, own) = (&self.capture, &mut answers.capture);
        own.days = flags.days;
        if flags.all_projects || !flags.projects.is_empty() {
            (own.all_projects, own.projects) =
                (flags.all_projects, flags.projects.iter().map(physical).collect());
        }
        if let Some(folder) = &flags.documents {
            let project = own
                .documents
                .take()
                .and_then(|earlier| earlier.project.filter(|_| earlier.folder == physical(folder)));
            own.documents = (!folder.as_os_str().eq_ignore_ascii_case("off"))
                .then(|| Documents { folder: physical(folder), project });
        }
        if let Some(approval) = &flags.approval {
            own.approval =
                if approval.eq_ignore_ascii_case("manual") { Approval::Manual } else { Approval::Automatic };
        }
        own.schedule_minutes = flags.schedule.map_or(own.schedule_minutes, |schedule| schedule.0);
        own.daily_calls = flags.daily_calls.unwrap_or(own.daily_calls);
        Ok(answers)
    }
}

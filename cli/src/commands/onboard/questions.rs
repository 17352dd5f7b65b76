//! The answers as a terminal asks for them. Enter keeps what stands.

use std::path::PathBuf;
use std::str::FromStr;

use terret_capture::Approval;
use terret_install::Reach;

use super::answers::{Answers, CaptureAnswers, Documents, Mode};
use super::found::{Found, Project};
use super::wiring::Wiring;
use super::{Asker, heading, print_what_is_kept};
use crate::app::App;
use crate::commands::capture::parse_schedule;
use crate::commands::install::{self, Tense};
use crate::error::Result;
use crate::output::{DIM, Line, count};
use crate::prompt::{Prompter, pick};

const SUGGESTED_DAYS: u32 = 15;

pub(super) struct Questions<'a> {
    pub(super) app: &'a App,
    pub(super) found: &'a Found,
    pub(super) prompter: &'a Prompter<'a>,
}

impl Questions<'_> {
    pub(super) fn ask(&self, answers: &mut Answers) -> Result {
        self.wiring(answers)?;
        self.archive(answers)?;
        self.capture(answers)?;
        heading(self.app, "Guidance")?;
        answers.decision_alignment = self.prompter.confirm(
            "Should agents say when a proposal meets an earlier decision?",
            answers.decision_alignment,
        )?;
        answers.growth_feedback = self
            .prompter
            .confirm("Should they coach toward goals that you have stated?", answers.growth_feedback)?;

        let plan = Wiring::plan(self.app, self.found, answers)?.order.plan(&self.app.host)?;
        if !plan.changes.is_empty() {
            heading(self.app, "Configs")?;
            let shows_lines = self.prompter.confirm("Show the exact lines that Start would write?", false)?;
            install::print_plan(
                self.app,
                &plan,
                if shows_lines { Tense::WouldWithDiff } else { Tense::Would },
            )?;
        }
        Ok(())
    }

    fn wiring(&self, answers: &mut Answers) -> Result {
        heading(self.app, "Wiring")?;
        let (before, mut has_hooks) = (std::mem::take(&mut answers.harnesses), false);
        for harness in self.found.harnesses.iter().filter(|harness| harness.site.is_some()) {
            if self
                .prompter
                .confirm(&format!("Give {} terret's tools?", harness.name), before.contains(&harness.id))?
            {
                answers.harnesses.push(harness.id.clone());
                has_hooks |= harness.has_hooks;
            }
        }
        if !has_hooks {
            return Ok(());
        }
        self.explain(
            "With hooks, each session starts with what holds in its project, without the agent asking.",
        )?;
        let standing = match &answers.hooks {
            None => "off",
            Some(Reach::Everywhere) => "everywhere",
            Some(Reach::Workspaces(_)) => "the same folders",
        };
        answers.hooks = self.or_keep(
            "Hooks: `off`, `everywhere`, or a folder",
            standing,
            answers.hooks.clone(),
            |answer| {
                Ok(match answer.to_lowercase().as_str() {
                    "off" => None,
                    "everywhere" => Some(Reach::Everywhere),
                    _ => Some(Reach::Workspaces([self.folder(answer)?].into())),
                })
            },
        )?;
        Ok(())
    }

    fn archive(&self, answers: &mut Answers) -> Result {
        print_what_is_kept(self.app)?;
        let projects: Vec<&Project> =
            self.kept_projects(answers).filter(|project| project.sessions > 0).collect();
        answers.exclude.iter().try_for_each(|folder| {
            self.app.out.line(format!("  {} is left out.", self.app.out.path(folder)))
        })?;
        if !projects.is_empty() {
            heading(self.app, "Your projects")?;
            let folders = self.list(&projects)?;
            self.explain("Leaving one out covers the folders below it, and erases its sessions and records from the base.")?;
            let question = "Which should be left out? Numbers, or Enter for none:";
            answers.exclude.extend(self.prompter.ask(question, |answer| pick(&folders, answer))?);
        }
        answers.across_projects = self
            .prompter
            .confirm("May an agent in one project recall from the others?", answers.across_projects)?;
        Ok(())
    }

    fn capture(&self, answers: &mut Answers) -> Result {
        let able: Vec<_> = self.found.harnesses.iter().filter(|harness| harness.can_capture).collect();
        if able.is_empty() || Asker::of(self.app) == Asker::Agent {
            answers.mode = None;
            return Ok(());
        }
        heading(self.app, "Capture")?;
        self.explain("Search and recall need no more. Capture goes further: your agents' own CLIs distil sessions into short,")?;
        self.explain("sourced records. That takes model calls on your account, so you review it first.")?;
        if !self.prompter.confirm("Capture? No means search only.", answers.mode == Some(Mode::Capture))? {
            answers.mode = Some(Mode::SearchOnly);
            return Ok(());
        }
        answers.mode = Some(Mode::Capture);
        let before = std::mem::take(&mut answers.capture.harnesses);
        for harness in &able {
            if able.len() == 1
                || self
                    .prompter
                    .confirm(&format!("The sessions of {}?", harness.name), before.contains(&harness.id))?
            {
                answers.capture.harnesses.push(harness.id.clone());
            }
        }
        let projects: Vec<&Project> = self.kept_projects(answers).collect();
        self.scope(&mut answers.capture, &projects)?;
        self.pace(&mut answers.capture)
    }

    fn scope(&self, own: &mut CaptureAnswers, projects: &[&Project]) -> Result {
        let out = &self.app.out;
        let days = own.days.or(self.found.since.is_none().then_some(SUGGESTED_DAYS));
        let standing =
            days.map_or_else(|| format!("from {}", out.time(self.found.since)), |days| days.to_string());
        own.days = self
            .or_keep("How many days back? 0 for none", &standing, days, |answer| number(answer).map(Some))?;

        let folders = self.list(projects)?;
        let has_earlier = own.all_projects || !own.projects.is_empty();
        let question =
            format!("Which projects? Numbers, or `all`{}:", if has_earlier { " [as before]" } else { "" });
        (own.all_projects, own.projects) =
            self.prompter.ask(&question, |answer| match answer.to_lowercase().as_str() {
                "all" => Ok((true, Vec::new())),
                "" if has_earlier => Ok((own.all_projects, own.projects.clone())),
                "" => Err("Answer with numbers, or `all`.".to_owned()),
                _ => pick(&folders, answer).map(|picked| (false, picked)),
            })?;

        let standing =
            own.documents.as_ref().map_or("off".to_owned(), |documents| out.path(&documents.folder));
        own.documents = self.or_keep(
            "A folder of documents to capture too, or `off`",
            &standing,
            own.documents.clone(),
            |answer| {
                let folder =
                    (!answer.eq_ignore_ascii_case("off")).then(|| self.folder(answer)).transpose()?;
                Ok(folder.map(|folder| Documents { folder, project: None }))
            },
        )?;
        Ok(())
    }

    fn pace(&self, own: &mut CaptureAnswers) -> Result {
        if self.found.no_scheduler.is_none() {
            let standing = own.schedule_minutes.map_or("off".to_owned(), |minutes| minutes.to_string());
            own.schedule_minutes = self.or_keep(
                "Minutes between runs in the background, or `off`",
                &standing,
                own.schedule_minutes,
                |answer| parse_schedule(answer).map(|schedule| schedule.0),
            )?;
        }
        let is_manual = self
            .prompter
            .confirm("Approve each result yourself before it is stored?", own.approval == Approval::Manual)?;
        own.approval = if is_manual { Approval::Manual } else { Approval::Automatic };
        own.daily_calls = self.or_keep(
            "The most model calls in a day",
            &own.daily_calls.to_string(),
            own.daily_calls,
            number,
        )?;
        Ok(())
    }

    fn or_keep<T: Clone>(
        &self,
        question: &str,
        shown: &str,
        standing: T,
        parse: impl Fn(&str) -> std::result::Result<T, String>,
    ) -> Result<T> {
        self.prompter.ask(&format!("{question} [{shown}]:"), |answer| {
            if answer.is_empty() { Ok(standing.clone()) } else { parse(answer) }
        })
    }

    fn folder(&self, answer: &str) -> std::result::Result<PathBuf, String> {
        install::workspace(self.app, answer.as_ref()).map_err(|_| "There is no such folder.".to_owned())
    }

    fn kept_projects(&self, answers: &Answers) -> impl Iterator<Item = &Project> + use<'_> {
        let exclude = answers.exclude.clone();
        self.found
            .projects
            .iter()
            .filter(move |project| !exclude.iter().any(|folder| project.folder.starts_with(folder)))
    }

    /// Numbers the projects, and returns their folders in that order.
    fn list(&self, projects: &[&Project]) -> Result<Vec<PathBuf>> {
        for (index, Project { folder, sessions }) in projects.iter().enumerate() {
            let line = Line::from(format!("  {:>2}  {}", index + 1, self.app.out.path(folder)));
            self.app.out.line(line.styled(DIM, format!("  {}", count(*sessions, "session"))))?;
        }
        Ok(projects.iter().map(|project| project.folder.clone()).collect())
    }

    fn explain(&self, text: &str) -> std::io::Result<()> {
        self.app.out.line(Line::of(DIM, text))
    }
}

fn number(answer: &str) -> std::result::Result<u32, String> {
    u32::from_str(answer).map_err(|_| "Answer with a number.".to_owned())
}

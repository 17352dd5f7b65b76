//! Invents turns. Knows nothing of any harness's format.

use std::fmt::Write as _;

use super::dice::Dice;
use super::project::{Project, capitalized, many};
use super::vocabulary::Vocabulary;
use crate::bench::transcript::{Action, Edit, Read, Shell, Step, Turn};

const TALK_ONLY_SHARE: f64 = 0.15;
const INTERRUPTED_SHARE: f64 = 0.03;
const REASONING_SHARE: f64 = 0.35;
const COMMENTARY_SHARE: f64 = 0.3;
const FAILURE_SHARE: f64 = 0.2;

pub(super) struct Author<'a> {
    pub(super) dice: Dice,
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) project: &'a Project,
}

impl Author<'_> {
    pub(super) fn turn(&mut self) -> Turn {
        let steps = if self.dice.chance(TALK_ONLY_SHARE) { 0 } else { self.dice.size(5.0, 0.9, 120) };
        let sentences = self.dice.size(3.0, 1.1, 300);
        Turn {
            request: self.prose(sentences),
            steps: many(steps, || self.step()),
            report: (!self.dice.chance(INTERRUPTED_SHARE)).then(|| self.report()),
        }
    }

    /// A turn of the median size, which finishes.
    pub(super) fn ordinary_turn(&mut self) -> Turn {
        Turn { request: self.prose(3), steps: many(5, || self.step()), report: Some(self.report()) }
    }

    /// Test output of about this length.
    pub(super) fn long_log(&mut self, bytes: usize) -> String {
        let mut log = String::with_capacity(bytes + 200);
        while log.len() < bytes {
            let _ = writeln!(log, "{}", self.log_line());
        }
        log
    }

    fn prose(&mut self, sentences: usize) -> String {
        many(sentences, || self.sentence()).join(" ")
    }

    fn sentence(&mut self) -> String {
        let dice = &mut self.dice;
        let mut words = many(dice.between(5..=20), || self.vocabulary.words.draw(dice).clone());
        words[0] = capitalized(&words[0]);
        for (names, share) in [(&self.project.symbols, 0.4), (&self.project.files, 0.2)] {
            if dice.chance(share) {
                let place = dice.0.usize(..words.len());
                words[place] = format!("`{}`", names.draw(dice));
            }
        }
        words.join(" ") + "."
    }

    fn report(&mut self) -> String {
        let bullets = many(self.dice.size(4.0, 0.8, 60), || format!("- {}", self.prose(2))).join("\n");
        format!("{}\n\n{bullets}\n\n{}", self.prose(2), self.prose(1))
    }

    fn step(&mut self) -> Step {
        Step {
            reasoning: self.dice.chance(REASONING_SHARE).then(|| {
                let length = self.dice.size(800.0, 0.6, 8_000);
                (0..length).map(|_| self.dice.0.alphanumeric()).collect()
            }),
            commentary: self.dice.chance(COMMENTARY_SHARE).then(|| self.prose(1)),
            action: self.action(),
        }
    }

    fn action(&mut self) -> Action {
        let project = self.project;
        let path = project.files.draw(&mut self.dice).clone();
        let first_line = self.dice.between(1..=400);
        match self.dice.between(0..=99) {
            0..30 => {
                let count = self.dice.size(110.0, 0.9, 1_000);
                Action::Read(Read { path, first_line, content: self.excerpt(project, count).join("\n") })
            }
            30..50 => {
                let (whole, added) = (self.dice.size(120.0, 0.7, 1_000) + 10, self.dice.size(8.0, 0.9, 150));
                let original = self.excerpt(project, whole);
                let old = original[5..whole.min(5 + self.dice.size(5.0, 0.8, 60))].join("\n");
                let new = self.excerpt(project, added).join("\n");
                Action::Edit(Edit { path, first_line, old, new, original: original.join("\n") })
            }
            50..68 => self.grep(),
            68..74 => self.git_log(),
            74..82 => self.check(project.language.build_command.to_owned()),
            _ => self.check(format!("{} {path}", project.language.test_command)),
        }
    }

    fn excerpt<'p>(&mut self, project: &'p Project, lines: usize) -> &'p [String] {
        &project.source[self.dice.0.usize(..project.source.len() - lines)..][..lines]
    }

    fn grep(&mut self) -> Action {
        let (dice, Project { symbols, files, source, .. }) = (&mut self.dice, self.project);
        let symbol = symbols.draw(dice);
        let hits = many(dice.size(20.0, 1.0, 250), || {
            format!("{}:{}:{} {symbol}", files.draw(dice), dice.between(1..=512), dice.pick(source))
        });
        Action::Shell(Shell { command: format!("rg -n {symbol}"), output: hits.join("\n"), exit_code: 0 })
    }

    fn git_log(&mut self) -> Action {
        let dice = &mut self.dice;
        let count = dice.size(10.0, 0.6, 50);
        let commits =
            many(count, || format!("{:07x} {}", dice.0.u32(..1 << 28), self.vocabulary.phrase(dice, 7)));
        let command = format!("git log --oneline -{count}");
        Action::Shell(Shell { command, output: commits.join("\n"), exit_code: 0 })
    }

    /// A build or a test run, which may fail.
    fn check(&mut self, command: String) -> Action {
        let mut lines = many(self.dice.size(45.0, 1.1, 450), || self.log_line());
        let fails = self.dice.chance(FAILURE_SHARE);
        lines.extend(fails.then(|| self.dice.pick(&self.project.errors).clone()));
        Action::Shell(Shell { command, output: lines.join("\n"), exit_code: fails.into() })
    }

    fn log_line(&mut self) -> String {
        format!("{} ({} ms)", self.dice.pick(&self.project.log), self.dice.between(0..=1023))
    }
}

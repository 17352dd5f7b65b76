//! Writes the sessions of a recipe, and plants needles in them.

use std::path::Path;

use anyhow::{Context as _, Result};
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

use super::author::Author;
use super::dice::{Dice, Zipf};
use super::project::Project;
use super::vocabulary::{Vocabulary, needle_phrases, work_words};
use super::{Manifest, Needle, Recipe, Shape, spare_turn_file};
use crate::bench::transcript::{Action, Format, Setting, Shell, Transcript, Turn};

/// Every history ends at the start of December 2026, so that a seed always gives the same bytes.
const END_SECOND: i64 = 1_796_083_200;
const DAY: i64 = 86_400;
const HISTORY_DAYS: i64 = 180;
/// Older Codex sessions have the early format.
const CURRENT_CODEX_DAYS: i64 = 90;
const CLAUDE_SHARE: f64 = 0.6;
const PROJECTS: usize = 30;
const NEEDLES: u64 = 50;
const SPARE_TURNS: usize = 15;

/// What all sessions of a history draw on.
struct World {
    vocabulary: Vocabulary,
    projects: Zipf<Project>,
    boilerplate: String,
}

struct Session<'a> {
    author: Author<'a>,
    transcript: Transcript<'a>,
}

struct Generator<'a> {
    world: &'a World,
    home: &'a Path,
    dice: Dice,
    phrases: Vec<String>,
    manifest: Manifest,
    largest: Option<Session<'a>>,
}

pub(super) fn write(recipe: Recipe, home: &Path) -> Result<Manifest> {
    let mut dice = Dice(Rng::with_seed(recipe.seed));
    let vocabulary = Vocabulary::new(&mut dice);
    let topics = work_words(&mut dice, PROJECTS);
    let projects = topics.iter().map(|topic| Project::new(&mut dice, &vocabulary, topic)).collect();
    let boilerplate = format!("Placeholder for vendor instructions. {}", vocabulary.phrase(&mut dice, 6_000));
    let world = &World { vocabulary, projects: Zipf::new(projects, 10_000), boilerplate };

    let phrases = needle_phrases(&mut dice);
    let mut generator =
        Generator { world, home, dice, phrases, manifest: Manifest::default(), largest: None };
    match recipe.shape {
        Shape::Mixed => {
            while generator.manifest.bytes < recipe.bytes {
                let turns = generator.dice.size(5.0, 1.4, 800);
                generator.session(None, turns, recipe.bytes)?;
            }
        }
        Shape::OneSession(format) => generator.session(Some(format), usize::MAX, recipe.bytes)?,
        Shape::LongOutput(format) => generator.long_line(format, |author, turn| {
            // Claude Code has the output twice on its line.
            let bytes = recipe.bytes / if format == Format::ClaudeCode { 2 } else { 1 };
            let output = author.long_log(bytes as usize);
            turn.steps
                .push(Action::Shell(Shell { command: "cat test.log".into(), output, exit_code: 0 }).into());
        })?,
        Shape::LongPrompt(format) => {
            generator
                .long_line(format, |author, turn| turn.request = author.long_log(recipe.bytes as usize))?;
        }
    }
    generator.write_spare_turns()
}

impl<'a> Generator<'a> {
    /// Writes this many turns, unless the history reaches its size first.
    fn session(&mut self, format: Option<Format>, turns: usize, target: u64) -> Result<()> {
        let mut session = self.start(format)?;
        for number in 0..turns {
            let written = self.manifest.bytes + session.transcript.bytes();
            if written >= target && number > 0 {
                break;
            }
            let mut turn = session.author.turn();
            // Needles are evenly spaced by bytes, in turns that finished.
            let planted = self.manifest.needles.len() as u64;
            if planted < NEEDLES && written * NEEDLES >= planted * target && turn.report.is_some() {
                let needle = self.plant(&mut turn, &session.transcript)?;
                self.manifest.needles.push(needle);
            }
            self.add(&mut session, &turn)?;
        }
        self.finish(session)
    }

    /// Writes three turns, of which `lengthen` changes the second.
    fn long_line(&mut self, format: Format, lengthen: impl FnOnce(&mut Author, &mut Turn)) -> Result<()> {
        let mut session = self.start(Some(format))?;
        let mut turns = [(); 3].map(|()| session.author.ordinary_turn());
        lengthen(&mut session.author, &mut turns[1]);
        turns.iter().try_for_each(|turn| self.add(&mut session, turn))?;
        self.finish(session)
    }

    fn start(&mut self, format: Option<Format>) -> Result<Session<'a>> {
        let (World { vocabulary, projects, boilerplate }, dice) = (self.world, &mut self.dice);
        let project = projects.draw(dice);
        let age = dice.0.i64(3_600..HISTORY_DAYS * DAY);
        let codex = if age < CURRENT_CODEX_DAYS * DAY { Format::Codex } else { Format::EarlyCodex };
        let end = Timestamp::from_second(END_SECOND)?;
        let setting = Setting {
            format: format.unwrap_or(if dice.chance(CLAUDE_SHARE) { Format::ClaudeCode } else { codex }),
            cwd: &project.cwd,
            branch: dice.pick(&project.branches).as_str(),
            boilerplate,
            start: end - SignedDuration::from_secs(age),
            end,
            seed: dice.0.u64(..),
        };
        let author = Author { dice: Dice(Rng::with_seed(dice.0.u64(..))), vocabulary, project };
        Ok(Session { author, transcript: Transcript::create(self.home, setting)? })
    }

    fn add(&mut self, session: &mut Session, turn: &Turn) -> Result<()> {
        session.transcript.add(turn)?;
        session.transcript.wait(self.dice.size(120.0, 1.5, DAY as usize) as f64);
        self.manifest.turns += 1;
        self.manifest.tool_calls += turn.steps.len() as u64;
        self.manifest.text_bytes += (turn.request.len() + turn.report.as_ref().map_or(0, String::len)) as u64;
        Ok(())
    }

    fn finish(&mut self, mut session: Session<'a>) -> Result<()> {
        let transcript = &mut session.transcript;
        transcript.save()?;
        self.manifest.sessions += 1;
        self.manifest.bytes += transcript.bytes();
        self.manifest.longest_line = self.manifest.longest_line.max(transcript.longest_line());
        if transcript.bytes() > self.manifest.largest_bytes {
            self.manifest.largest_bytes = transcript.bytes();
            self.manifest.largest_file = transcript.file.clone();
            self.largest = Some(session);
        }
        Ok(())
    }

    /// Puts the next phrase in a turn that is about to be added: in the request and the report by turns.
    fn plant(&mut self, turn: &mut Turn, transcript: &Transcript) -> Result<Needle> {
        let phrase = self.phrases.pop().context("there are more needles than phrases")?;
        let in_report = self.phrases.len().is_multiple_of(2);
        let text = turn.report.as_mut().filter(|_| in_report).unwrap_or(&mut turn.request);
        let spaces: Vec<_> = text.match_indices(' ').map(|(place, _)| place).collect();
        text.insert_str(*self.dice.pick(&spaces), &format!(" {phrase}"));
        let (native_id, file) = (transcript.native_id.clone(), transcript.file.clone());
        Ok(Needle { phrase, native_id, file, turn: transcript.turns + 1 })
    }

    /// Continues the largest session in files of their own, a turn in each.
    fn write_spare_turns(mut self) -> Result<Manifest> {
        let Session { mut author, mut transcript } = self.largest.take().context("the history is empty")?;
        for number in 0..SPARE_TURNS {
            let mut turn = author.ordinary_turn();
            let needle = self.plant(&mut turn, &transcript)?;
            self.manifest.spare_turns.push(needle);
            transcript.divert(&spare_turn_file(self.home, number))?;
            transcript.add(&turn)?;
        }
        transcript.save()?;
        Ok(self.manifest)
    }
}

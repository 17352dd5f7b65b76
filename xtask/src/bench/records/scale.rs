//! The same questions, asked of a small base and of a large one. All records are in one project.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::{Base, id, record, references};
use crate::bench::history::dice::Dice;
use crate::bench::history::vocabulary::{Vocabulary, needle_phrases, work_words};
use crate::bench::median;
use crate::bench::table::{Table, verdict};
use crate::bench::tools::Terret;

const SMALL: usize = 1_000;
const TARGET_RATIO: f64 = 3.0;
const PROJECT: &str = "project";
const QUESTIONS: usize = 20;
const STATEMENT_WORDS: usize = 30;

pub(super) fn run(terret: &Terret, large: usize, work: &Path) -> Result<()> {
    let mut dice = Dice(fastrand::Rng::with_seed(1));
    let (vocabulary, needles) = (Vocabulary::new(&mut dice), needle_phrases(&mut dice));
    // The needles are the oldest records, where a search that gave up early would lose them.
    let statements: Vec<String> = (0..large.max(SMALL))
        .map(|number| {
            format!(
                "{} {}",
                vocabulary.phrase(&mut dice, STATEMENT_WORDS),
                needles.get(number).map_or("", |needle| needle)
            )
        })
        .collect();
    let mut bases = Vec::new();
    for size in [SMALL, large] {
        eprintln!("Importing {size} records");
        let base = Base::new(terret, work)?;
        let made = |(number, statement): (usize, &String)| {
            record(&number.to_string(), "decision", statement, ((size - number) * 700 / size) as i64)
        };
        base.import(PROJECT, statements[..size].iter().enumerate().map(made))?;
        bases.push(base);
    }

    let mut table = Table::new([
        "question",
        &format!("{SMALL} records"),
        &format!("{large} records"),
        "ratio",
        "at most 3",
    ]);
    for (name, has_needle) in [("three rare words and two common", true), ("four common words", false)] {
        let mut times = [Vec::new(), Vec::new()];
        for (number, needle) in needles.iter().enumerate().take(QUESTIONS) {
            let common = work_words(&mut dice, if has_needle { 2 } else { 4 }).join(" ");
            let question = if has_needle { format!("{needle} {common}") } else { common };
            for (base, times) in bases.iter().zip(&mut times) {
                let started = Instant::now();
                let context = base.json(PROJECT, &["context", &question])?;
                times.push(started.elapsed().as_secs_f64() * 1e3);
                let found = references(&context);
                let is_right = if has_needle {
                    found.iter().any(|own| own.contains(&id(&number.to_string())))
                } else {
                    !found.is_empty()
                };
                ensure!(is_right, "`{question}` did not find its record");
            }
        }
        let [small, large] = times.map(median);
        let ratio = large / small;
        table.row([
            name,
            &format!("{small:.1} ms"),
            &format!("{large:.1} ms"),
            &format!("{ratio:.1}"),
            verdict(ratio <= TARGET_RATIO),
        ]);
    }
    println!(
        "### `context` as records grow\n\nThe median of {QUESTIONS} questions, each a new process.\n\n{table}"
    );
    Ok(())
}

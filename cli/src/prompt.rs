//! Questions at a terminal. Without one, nothing asks.

use std::io::{self, BufRead as _, IsTerminal as _};

use crate::error::{CliError, Result};
use crate::output::{BOLD, Line, Out};

pub(crate) struct Prompter<'a> {
    out: &'a Out,
}

impl<'a> Prompter<'a> {
    /// `None` unless a person can both see a question and answer it.
    pub(crate) fn new(out: &'a Out) -> Option<Self> {
        (!out.wants_json() && io::stdin().is_terminal() && io::stdout().is_terminal()).then_some(Self { out })
    }

    /// Asks until `parse` accepts the trimmed answer. Its error says what would do.
    pub(crate) fn ask<T>(
        &self,
        question: &str,
        parse: impl Fn(&str) -> std::result::Result<T, String>,
    ) -> Result<T> {
        loop {
            self.out.partial(Line::of(BOLD, question).plain(" "))?;
            let mut answer = Vec::new();
            if io::stdin().lock().read_until(b'\n', &mut answer)? == 0 {
                self.out.blank()?;
                return Err(CliError::interrupted());
            }
            match parse(String::from_utf8_lossy(&answer).trim()) {
                Ok(value) => return Ok(value),
                Err(advice) => self.out.line(advice)?,
            }
        }
    }

    pub(crate) fn confirm(&self, question: &str, default: bool) -> Result<bool> {
        self.ask(&format!("{question} {}", if default { "[Y/n]" } else { "[y/N]" }), |answer| {
            match answer.to_lowercase().as_str() {
                "" => Ok(default),
                "y" | "yes" => Ok(true),
                "n" | "no" => Ok(false),
                _ => Err("Answer y or n.".into()),
            }
        })
    }
}

/// The items that an answer like `1, 3` picks from a numbered list.
pub(crate) fn pick<T: Clone>(items: &[T], answer: &str) -> std::result::Result<Vec<T>, String> {
    let item = |word: &str| items.get(word.parse::<usize>().ok()?.checked_sub(1)?).cloned();
    let picked: Option<Vec<T>> = answer.split([',', ' ']).filter(|word| !word.is_empty()).map(item).collect();
    picked.ok_or_else(|| format!("Answer with numbers from 1 to {}.", items.len()))
}

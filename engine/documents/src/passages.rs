//! Splits text into the passages that a record can cite, and finds who spoke each.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

const PASSAGE_BYTES: usize = 2_000;

/// `Ana: …`, `**Ana Lima (Acme):** …` or `[00:12] Ana: …`; or a line that is only `Ana Lima  0:12`.
static LABEL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let time = r"[\[(]?[0-9]{1,2}(?::[0-9]{2}){1,2}(?:[.,][0-9]+)?(?: ?[AaPp][Mm])?[\])]?";
    let name = r"(\pL[\pL\pM0-9.,'’-]*(?: [\pL\pM0-9.,'’-]+){0,4}?)(?: ?\([^()]*\))?";
    Regex::new(&format!(r"^[-*_>• \t]*(?:{time}[-– \t]*)?[*_\[]*{name}[*_\]]*(?:[-– \t]+{time}[*_]*:?$|(?:[ \t]+{time})?[*_]* ?(?::[*_]*(?:[ \t]|$)|：))")).ok()
});

/// A paragraph, or what one speaker said at a stretch.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The label that it stands under, if it has one.
    pub speaker: Option<String>,
    /// Its words, with secrets masked.
    pub text: String,
}

impl Passage {
    /// Whether it can show what a person said or did: they spoke it, or it has no speaker and names them.
    pub fn is_of(&self, name: &str) -> bool {
        let mut name = words(name);
        match &self.speaker {
            _ if name.is_empty() => false,
            None => words(&self.text).windows(name.len()).any(|run| run == name),
            // A directory lists `Lima, Ana`.
            Some(speaker) => {
                let mut speaker = words(speaker);
                speaker.sort();
                name.sort();
                speaker == name
            }
        }
    }
}

fn words(text: &str) -> Vec<String> {
    let text = crate::plain::tidy(text).to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}

fn label(line: &str) -> Option<&str> {
    Some(LABEL.as_ref()?.captures(line)?.get(1)?.as_str())
}

pub(crate) fn split(text: &str) -> Vec<Passage> {
    let lines: Vec<(&str, Option<&str>)> =
        text.lines().map(str::trim).map(|line| (line, label(line))).collect();
    let mut turns = HashMap::<&str, usize>::new();
    lines.iter().filter_map(|(_, label)| *label).for_each(|label| *turns.entry(label).or_default() += 1);
    // In other documents a label such as `Date:` holds for its own line only.
    let is_transcript = turns.len() > 1 && turns.values().any(|&count| count > 1);

    let (mut passages, mut speaker, mut is_open) = (Vec::<Passage>::new(), None, false);
    let mut is_awaiting_words = false;
    for (line, label) in lines {
        if line.is_empty() {
            is_open = false;
            continue;
        }
        let is_heading = line.starts_with('#');
        let goes_on = (is_transcript || is_awaiting_words) && !is_heading;
        speaker = label.or(speaker.filter(|_| goes_on));
        is_awaiting_words = label.is_some()
            && LABEL
                .as_ref()
                .and_then(|label| label.find(line))
                .is_some_and(|found| found.end() == line.len());
        is_open &= label.is_none() && !is_heading;
        for piece in pieces(line) {
            let takes = |last: &&mut Passage| {
                is_open && last.speaker.as_deref() == speaker && last.text.len() + piece.len() < PASSAGE_BYTES
            };
            match passages.last_mut().filter(takes) {
                Some(last) => last.text.extend(["\n", piece]),
                None => passages.push(Passage { speaker: speaker.map(Into::into), text: piece.to_owned() }),
            }
            is_open = true;
        }
    }
    passages
}

/// A long line is cut between words where it has any.
fn pieces(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = line.floor_char_boundary(PASSAGE_BYTES);
        let space = line[..end].rfind(' ').filter(|&at| end < line.len() && at > end / 2);
        let (piece, rest) = line.split_at(space.unwrap_or(end));
        line = rest.trim_start();
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

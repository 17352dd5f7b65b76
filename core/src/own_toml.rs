//! Reads terret's own TOML files, which people type.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::edit::line_number;

/// Each key in another spelling costs one more reading of the text.
const RESPELLED_KEYS: usize = 200;

/// How alike two keys must be, from 0 to 1, for one to be offered in the other's place.
const LIKENESS: f64 = 0.8;

/// Why a text cannot be used.
#[derive(Debug)]
pub struct Fault {
    /// Where, counting from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// The key that is not known, if that is the fault.
    pub unknown_key: Option<String>,
}

/// A file's text, from UTF-8, or from UTF-16 with its byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, Fault> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let bad = text.find(|c| c == '\0' || (is_malformed && c == char::REPLACEMENT_CHARACTER));
    match bad.map(|at| line_number(&*text, at)) {
        None => Ok(text.into_owned()),
        line => Err(Fault {
            line,
            message: "this is not UTF-8; save the file as UTF-8".into(),
            unknown_key: None,
        }),
    }
}

/// The value, and the text with its keys as terret spells them. Letter case, `-` and `_` make no
/// difference in a key that terret knows. Keys that the user chooses stay as they are.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<(T, Cow<'_, str>), Fault> {
    let (mut text, mut respelled) = (Cow::Borrowed(text), 0);
    loop {
        let error = match toml_edit::de::from_str(&text) {
            Ok(value) => return Ok((value, text)),
            Err(error) => error,
        };
        let span = error.span().filter(|span| span.end > 0);
        let line = span.as_ref().map(|span| line_number(&*text, span.start));
        let Some((key, known)) = unknown_and_known(error.message()) else {
            return Err(Fault { line, message: error.message().trim().to_owned(), unknown_key: None });
        };
        let place = span.filter(|span| {
            text.get(span.clone()).is_some_and(|found| found.trim_matches(['"', '\'']) == key)
        });
        if let Some((place, same)) = place.zip(known.iter().find(|known| folded(known) == folded(key)))
            && respelled < RESPELLED_KEYS
        {
            text.to_mut().replace_range(place, same);
            respelled += 1;
            continue;
        }
        let advice = match nearest(key, known.iter().copied()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the keys here are `{}`", known.join("`, `")),
        };
        let key: String = key.chars().take(80).collect();
        return Err(Fault {
            line,
            message: format!("unknown key `{key}`; {advice}"),
            unknown_key: Some(key),
        });
    }
}

/// The known key that was most likely meant, if one is close.
pub fn nearest<'a>(key: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let key = folded(key);
    let scored = known.into_iter().map(|known| (strsim::jaro_winkler(&key, &folded(known)), known));
    scored.filter(|(score, _)| *score >= LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}

/// A key without what makes no difference.
pub fn folded(key: &str) -> String {
    key.to_lowercase().replace(['-', '_'], "")
}

/// serde tells these only in its message.
fn unknown_and_known(message: &str) -> Option<(&str, Vec<&str>)> {
    let (key, expected) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    Some((key, expected.split('`').skip(1).step_by(2).collect()))
}

//! Takes the middle out of huge strings in JSON text, before a parser and an adapter copy them.

use std::ops::Range;

/// The start is well over what history keeps of a message. The end has closing tags and last errors.
const START_BYTES: usize = 8 << 20;
const END_BYTES: usize = 1 << 20;
const STRING_LIMIT: usize = 10 << 20;

/// How far a cut moves to fall between words, so that it leaves no half of a key.
const WORD_BYTES: usize = 64 << 10;
const CUT_MARK: &[u8] = b" [cut by terret] ";

pub(crate) fn shorten(json: &mut Vec<u8>) {
    if json.len() <= STRING_LIMIT {
        return;
    }
    for string in long_strings(json).into_iter().rev() {
        if let Some((from, to)) = gap(json, string.start + START_BYTES).zip(gap(json, string.end - END_BYTES))
        {
            json.splice(from..to, CUT_MARK.iter().copied());
        }
    }
    json.shrink_to_fit();
}

fn long_strings(json: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut opened, mut escaped) = (Vec::new(), None, None);
    for at in memchr::memchr2_iter(b'"', b'\\', json) {
        match (json[at], opened) {
            _ if escaped == Some(at) => {}
            (b'\\', _) => escaped = Some(at + 1),
            (_, None) => opened = Some(at + 1),
            (_, Some(start)) => {
                found.extend((at - start > STRING_LIMIT).then_some(start..at));
                opened = None;
            }
        }
    }
    found
}

/// A place soon after `from` that is inside no escape, and if possible inside no word.
fn gap(json: &[u8], from: usize) -> Option<usize> {
    let is_gap = |&at: &usize| json[at] == b' ' || (json[at] == b'\\' && json[at - 1] != b'\\');
    let end = from + WORD_BYTES;
    (from..end).find(is_gap).or((!json[from..end].contains(&b'\\')).then_some(end))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_huge_string_keeps_its_ends_and_stays_json() {
        for filler in ["some words ", "\u{1}\"\\\n", "unbroken"] {
            let text = format!("start{}end", filler.repeat(STRING_LIMIT / filler.len() + 1));
            let mut line = json!({ "before": "a\\", "text": text, "after": "b" }).to_string().into_bytes();
            shorten(&mut line);
            assert!(line.len() < STRING_LIMIT);
            let line: Value = serde_json::from_slice(&line).unwrap();
            let (start, end) = line["text"].as_str().unwrap().split_once(" [cut by terret] ").unwrap();
            assert!(text.starts_with(start) && text.ends_with(end) && !end.is_empty());
            assert_eq!((&line["before"], &line["after"]), (&json!("a\\"), &json!("b")));
        }
    }
}

//! Help for adapters whose sessions are JSON Lines files that mostly grow at the end.

use std::borrow::Cow;
use std::io::{self, BufRead as _, BufReader, Read, Seek as _, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::{digest, long_strings};

/// A longer line is skipped without being held in memory.
const LINE_LIMIT: u64 = 256 << 20;

/// How many bytes at each end of the part already read are compared to notice a rewrite.
const WITNESS_BYTES: u64 = 512;

/// Reads whole lines, one at a time, as text that a strict JSON parser accepts.
pub struct Lines<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    buffer: Vec<u8>,
    offset: u64,
    count: usize,
}

/// One line of a file.
#[non_exhaustive]
pub struct Line<'a> {
    /// Where it starts.
    pub offset: u64,
    /// Its text, with bad bytes and lone surrogates replaced. Empty when it was over the limit of
    /// 256 MiB, so that it fails to parse like any other bad line. Of a string over 10 MiB, it has
    /// the first 8 and the last 1.
    pub text: Cow<'a, str>,
}

impl<'a> Lines<'a> {
    /// Reads a stream from its start.
    pub fn new(reader: impl Read + 'a) -> Self {
        Self {
            reader: BufReader::with_capacity(128 << 10, Box::new(reader)),
            buffer: Vec::new(),
            offset: 0,
            count: 0,
        }
    }

    /// Reads a file from an offset at which a line starts.
    pub fn open(path: &Path, offset: u64) -> io::Result<Self> {
        let mut file = std::fs::File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(Self { offset, ..Self::new(file) })
    }

    /// Where the next line starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many lines have been read, blank ones included.
    pub fn lines_read(&self) -> usize {
        self.count
    }

    /// The next line that is not blank. A last line without its `\n` is still being written, and is
    /// left for a later read.
    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            let offset = self.offset;
            let mut length = 0;
            loop {
                self.buffer.clear();
                let read = self.reader.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut self.buffer)?;
                length += read as u64;
                match self.buffer.last() {
                    None => return Ok(None),
                    Some(b'\n') => break,
                    Some(_) => {}
                }
            }
            self.offset += length;
            self.count += 1;
            if length > LINE_LIMIT {
                return Ok(Some(Line { offset, text: Cow::Borrowed("") }));
            }
            if !self.buffer.iter().all(u8::is_ascii_whitespace) {
                long_strings::shorten(&mut self.buffer);
                return Ok(Some(Line { offset, text: repaired(&self.buffer) }));
            }
        }
    }
}

/// Where these bytes last stand in the final 8 MiB of a file. It is quick enough for a hook.
pub fn find_near_end(path: &Path, needle: &str) -> Option<u64> {
    const REACH: u64 = 8 << 20;
    const CHUNK: u64 = 256 << 10;
    let length = std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?.len();
    let (mut file, mut end, mut bytes) = (std::fs::File::open(path).ok()?, length, Vec::new());
    while end > length.saturating_sub(REACH) {
        end = end.saturating_sub(CHUNK);
        bytes.clear();
        file.seek(SeekFrom::Start(end)).ok()?;
        file.by_ref().take(CHUNK + needle.len() as u64).read_to_end(&mut bytes).ok()?;
        if let Some(at) = memchr::memmem::find_iter(&bytes, needle).last() {
            return Some(end + at as u64);
        }
    }
    None
}

/// JSON as a harness wrote it, made acceptable to a strict parser: without a byte order mark, and with
/// bad bytes and lone surrogates replaced.
///
/// ```
/// assert_eq!(terret_core::jsonl::repaired(br#""cut \ud83d""#), r#""cut \ufffd""#);
/// ```
pub fn repaired(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let text = std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    replace_lone_surrogates(text)
}

/// The [`repaired`] text of a file that holds one JSON value. A file over 256 MiB is refused.
pub fn read_document(path: &Path) -> io::Result<String> {
    // Opening a pipe would wait for ever.
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > LINE_LIMIT {
        return Err(io::Error::other(format!("it is not a file of at most {} MiB", LINE_LIMIT >> 20)));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LINE_LIMIT).read_to_end(&mut bytes)?;
    Ok(repaired(&bytes).into_owned())
}

/// Respells each `\uD83D`-style escape that lacks its other half as `\ufffd`, which has the same length.
/// JavaScript writes and reads such halves; Rust's parsers reject the whole text.
pub(crate) fn replace_lone_surrogates(mut text: Cow<'_, str>) -> Cow<'_, str> {
    let unit_at = |text: &str, at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let finder = memchr::memmem::Finder::new("\\u");
    let mut from = 0;
    while let Some(found) = finder.find(&text.as_bytes()[from..]) {
        let at = from + found;
        from = at + 2;
        let Some(unit @ 0xD800..=0xDFFF) = unit_at(&text, at) else { continue };
        if text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
            continue;
        }
        if unit < 0xDC00 && matches!(unit_at(&text, at + 6), Some(0xDC00..=0xDFFF)) {
            from = at + 12;
        } else {
            text.to_mut().replace_range(at..at + 6, "\\ufffd");
        }
    }
    text
}

/// Parses a field that was kept raw. `None` when it is absent or has another shape.
pub fn parse<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

/// For `#[serde(deserialize_with)]`: a field of an unexpected shape reads as its default, and costs
/// neither the record nor the file.
pub fn lenient<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(parse(Some(<&RawValue>::deserialize(deserializer)?)).unwrap_or_default())
}

/// A place in a file, with what a parser must know to go on from there.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Checkpoint<S> {
    /// Where a line starts.
    pub offset: u64,
    /// The parser's state before that line. It holds nothing that was said in the session.
    pub state: S,
}

/// Why a parser stops before the end of its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The file is no session, or the sink declined it.
    Unwanted,
    /// A record concerns something that lies before the [`Checkpoint`] in use.
    ReachesBack,
}

/// A cursor for one file: places to go on from, and a way to tell that they still hold.
///
/// A parser tries the checkpoints in order, and moves on to the next when a record
/// [reaches back](Stop::ReachesBack). With none left it reads the file whole.
#[derive(Debug, Serialize, Deserialize)]
pub struct Bookmark<S> {
    end: u64,
    length: u64,
    modified: Option<SystemTime>,
    witness: String,
    checkpoints: Vec<Checkpoint<S>>,
}

impl<S: Serialize + DeserializeOwned> Bookmark<S> {
    /// The cursor for a file that was read up to `end`, with its checkpoints, the latest first.
    pub fn cursor(path: &Path, end: u64, checkpoints: Vec<Checkpoint<S>>) -> io::Result<String> {
        let metadata = std::fs::metadata(path)?;
        let (length, modified) = (metadata.len(), metadata.modified().ok());
        Ok(serde_json::to_string(&Self { end, length, modified, witness: witness(path, end)?, checkpoints })?)
    }

    /// The cursor's checkpoints, or none if the file has changed in any way but by growing.
    pub fn checkpoints(path: &Path, cursor: Option<&str>) -> Vec<Checkpoint<S>> {
        let still_valid = || {
            let bookmark: Self = serde_json::from_str(cursor?).ok()?;
            let metadata = std::fs::metadata(path).ok()?;
            let grew = metadata.len() > bookmark.length;
            let untouched =
                metadata.len() == bookmark.length && metadata.modified().ok() == bookmark.modified;
            ((grew || untouched) && witness(path, bookmark.end).ok()? == bookmark.witness).then_some(bookmark)
        };
        still_valid().map(|bookmark| bookmark.checkpoints).unwrap_or_default()
    }
}

fn witness(path: &Path, end: u64) -> io::Result<String> {
    let mut file = std::fs::File::open(path)?;
    let length = end.min(WITNESS_BYTES);
    let mut ends = Vec::new();
    for start in [0, end - length] {
        file.seek(SeekFrom::Start(start))?;
        Read::by_ref(&mut file).take(length).read_to_end(&mut ends)?;
    }
    Ok(digest([ends]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_all(bytes: &[u8]) -> (Vec<String>, u64) {
        let mut lines = Lines::new(bytes);
        let mut texts = Vec::new();
        while let Some(line) = lines.next_line().unwrap() {
            texts.push(serde_json::from_str::<String>(&line.text).unwrap());
        }
        (texts, lines.offset())
    }

    #[test]
    fn a_torn_last_line_waits() {
        assert_eq!(read_all(b"\"a\"\n\"b\xc3"), (vec!["a".into()], 4));
    }

    #[test]
    fn ordinary_damage_costs_one_character() {
        let (texts, _) =
            read_all(b"\xef\xbb\xbf\"a\"\r\n\n\"b\xffc\"\n\"\\ud83d \\uD83D\\uDE00 \\ude00 \\\\ud83d\"\n");
        assert_eq!(texts, ["a", "b\u{fffd}c", "\u{fffd} \u{1f600} \u{fffd} \\ud83d"]);
    }

    #[test]
    fn only_a_line_feed_ends_a_line() {
        assert_eq!(read_all("\"a\u{2028}b\"\n".as_bytes()).0, ["a\u{2028}b"]);
    }

    #[test]
    fn a_bookmark_survives_growth_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("s.jsonl");
        std::fs::write(&path, "1\n2\n").unwrap();
        let cursor = Bookmark::cursor(&path, 4, vec![Checkpoint { offset: 4, state: () }]).unwrap();
        let holds_for = |text: &str| {
            std::fs::write(&path, text).unwrap();
            !Bookmark::<()>::checkpoints(&path, Some(&cursor)).is_empty()
        };
        assert!(holds_for("1\n2\n3\n"));
        assert!(!holds_for("1\n"));
        assert!(!holds_for("1\n9\n"));
        assert!(!holds_for("9\n2\n3\n"));
    }
}

//! The transcripts that both the editor and the CLI write: JSON Lines, or plain text from older builds.

use std::io::{self, Read as _};
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use terret_core::Reading;
use terret_core::jsonl::{Lines, lenient, read_document};

use super::human::QUERY_END;
use super::message;
use super::turns::Turns;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record<'a> {
    #[serde(rename = "type", deserialize_with = "lenient")]
    kind: String,
    #[serde(deserialize_with = "lenient")]
    role: String,
    #[serde(deserialize_with = "lenient")]
    status: String,
    #[serde(borrow, deserialize_with = "lenient")]
    message: Message<'a>,
}

#[derive(Default, Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

pub(super) fn read_lines(path: &Path, turns: &mut Turns, reading: &mut Reading) -> io::Result<()> {
    let file = std::fs::File::open(path)?;
    let length = file.metadata()?.len();
    // The file is never read from an offset, so a last line counts even without its line end.
    let mut lines = Lines::new(file.take(length).chain(&b"\n"[..]));
    while turns.is_wanted()
        && let Some(line) = lines.next_line()?
    {
        let Ok(record) = serde_json::from_str::<Record>(&line.text) else {
            let is_being_written = lines.offset() > length;
            if !is_being_written {
                reading.bad_records += 1;
                turns.damage();
            }
            continue;
        };
        match (record.kind.as_str(), record.status.as_str()) {
            ("turn_ended", "error" | "aborted") => turns.interrupt(),
            ("turn_ended" | "metadata", _) => {}
            _ => {
                reading.unknown_records +=
                    u64::from(!message::take(&record.role, record.message.content, turns))
            }
        }
    }
    reading.bytes_read += lines.offset().min(length);
    Ok(())
}

pub(super) fn read_text(path: &Path, turns: &mut Turns, reading: &mut Reading) -> io::Result<()> {
    let text = read_document(path)?;
    reading.bytes_read += text.len() as u64;
    let is_heading = |line: &&str| matches!(*line, "user:" | "assistant:");
    let mut lines = text.lines().skip_while(|line| !is_heading(line)).peekable();
    reading.unknown_records += u64::from(lines.peek().is_none());
    while let Some(heading) = lines.next() {
        let block: Vec<&str> = std::iter::from_fn(|| lines.next_if(|line| !is_heading(line))).collect();
        if heading == "assistant:" {
            assistant_block(&block, turns);
        } else if lines.peek().is_some() || block.iter().any(|line| line.contains(QUERY_END)) {
            // A prompt at the very end may be half written, unless its closing tag is there.
            message::user(&block.join("\n"), turns);
        }
    }
    Ok(())
}

fn assistant_block(block: &[&str], turns: &mut Turns) {
    let said =
        block.iter().filter(|line| !line.starts_with("[Thinking]") && !line.starts_with("[Tool result]"));
    message::assistant(&said.copied().collect::<Vec<_>>().join("\n"), turns);
    for (index, line) in block.iter().enumerate() {
        let Some(tool) = line.strip_prefix("[Tool call]") else { continue };
        let arguments = block[index + 1..].iter().map_while(|line| line.strip_prefix("  "));
        let arguments = arguments.filter_map(|line| line.split_once(": "));
        let arguments: Map<String, Value> =
            arguments.map(|(name, value)| (name.into(), value.into())).collect();
        turns.call("", tool.trim(), &arguments.into());
    }
}

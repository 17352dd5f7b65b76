//! A hook's payload.

use std::io::BufRead as _;

use serde_json::Value;
use terret_core::jsonl::repaired;

const SIZE_LIMIT: usize = 64 << 20;

/// The JSON object on stdin. It does not wait for the end of the input, which may never come.
pub(super) fn read() -> Option<Value> {
    let (mut stdin, mut bytes) = (std::io::stdin().lock(), Vec::new());
    while bytes.len() <= SIZE_LIMIT {
        let more = stdin.fill_buf().ok().filter(|more| !more.is_empty())?;
        let (length, may_be_whole) = (more.len(), more.trim_ascii_end().ends_with(b"}"));
        bytes.extend_from_slice(more);
        stdin.consume(length);
        if may_be_whole {
            match serde_json::from_str(repaired(&bytes).trim_start_matches('\u{feff}')) {
                Err(cause) if serde_json::Error::is_eof(&cause) => {}
                parsed => return parsed.ok(),
            }
        }
    }
    None
}

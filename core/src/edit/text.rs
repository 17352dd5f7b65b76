//! Lines, line ends and appended sections.

use std::ops::Range;

use super::Traces;

pub(super) fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 })
}

/// The line end that most of the text uses.
pub(super) fn line_end(text: &str) -> &'static str {
    if text.matches("\r\n").count() * 2 > text.matches('\n').count() { "\r\n" } else { "\n" }
}

/// The line, counting from 1, on which a byte stands. An error can name it without quoting it.
pub fn line_number(text: impl AsRef<[u8]>, offset: usize) -> usize {
    text.as_ref().iter().take(offset).filter(|&&byte| byte == b'\n').count() + 1
}

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

pub(super) fn next_line_start(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |at| offset + at + 1)
}

pub(super) fn splice(text: &str, range: Range<usize>, replacement: &str) -> String {
    format!("{}{replacement}{}", &text[..range.start], &text[range.end..])
}

/// Appends whole lines after exactly one added line end: a blank line, or the end of an open last line.
pub(super) fn append_section(text: &str, section: &str, traces: &mut Traces) -> String {
    let end = line_end(text);
    traces.closed_last_line |= !text.is_empty() && !text.ends_with('\n');
    traces.sections += 1;
    let separator = match text.chars().last() {
        None => "",
        // A bare `\n` would make one line end with the user's `\r`, and take it along when cut.
        Some('\r') => "\r\n",
        Some(_) => end,
    };
    format!("{text}{separator}{}", section.replace('\n', end))
}

/// Cuts whole lines, and the line end that [`append_section`] put before them.
pub(super) fn cut_section(text: &str, lines: Range<usize>, traces: &mut Traces) -> String {
    traces.sections = traces.sections.saturating_sub(1);
    let (before, after) = (&text[..lines.start], &text[lines.end..]);
    let after_line_end = after.strip_prefix("\r\n").or_else(|| after.strip_prefix('\n'));
    let shorter = before.strip_suffix("\r\n").or_else(|| before.strip_suffix('\n'));
    match (shorter, after_line_end) {
        (Some(shorter), _) if shorter.ends_with('\n') => format!("{shorter}{after}"),
        // No blank line stood before it. Another section of ours moves up into its place.
        (_, Some(next)) if traces.sections > 0 => format!("{before}{next}"),
        (Some(shorter), next) if traces.closed_last_line && (after.is_empty() || next.is_some()) => {
            format!("{shorter}{after}")
        }
        _ => format!("{before}{after}"),
    }
}

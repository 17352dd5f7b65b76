//! All text of a task is kept on single lines, so that none can pose as another item, a heading or the fence.

use terret_text::{fence, shorten, single_spaced};

/// Text on one line, without what a reader cannot see: the user must be able to read all that they confirm.
pub(crate) fn one_line(text: &str) -> String {
    fence::defuse(&single_spaced(&visible(text)))
}

/// The same for text that history has not masked yet.
pub(crate) fn masked_line(text: &str) -> String {
    one_line(&terret_redact::mask(&visible(text)))
}

/// The start of a text that may be long.
pub(crate) fn gist(text: &str, characters: usize) -> String {
    shorten(&one_line(&terret_text::gist(text, 4 * characters)), characters)
}

fn visible(text: &str) -> String {
    let is_hidden = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
    };
    text.replace(is_hidden, "")
}

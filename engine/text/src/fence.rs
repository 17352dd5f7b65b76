//! The fence around recalled text, which that text cannot close and history does not take in again.

use std::borrow::Cow;

const NAME: &str = "terret-recall";

/// The first line of recalled text.
pub const OPEN: &str = "<terret-recall>";

/// Its last line.
pub const CLOSE: &str = "</terret-recall>";

/// Respells the fence's name wherever the text has it, so that no tag in the text is the fence's.
pub fn defuse(text: &str) -> String {
    let mut defused = text.to_owned();
    for (at, _) in text.to_ascii_lowercase().match_indices(NAME) {
        let before = text[..at].trim_end_matches(|c: char| c == '/' || c.is_whitespace());
        // One harness escapes the fence's own tags on their way to the model.
        if before.ends_with('<') || before.ends_with("&lt;") {
            defused.replace_range(at..at + NAME.len(), &NAME.replace('-', "_"));
        }
    }
    defused
}

/// Text that can close no fence and move no cursor.
pub fn safe(text: &str) -> String {
    let printable = |c: char| if c.is_control() && c != '\n' && c != '\t' { '\u{fffd}' } else { c };
    defuse(&text.replace("\r\n", "\n").chars().map(printable).collect::<String>())
}

/// The same, and it can start no line of its own.
pub fn one_line(text: &str) -> String {
    safe(text).replace('\n', " ")
}

/// The text without the fenced blocks that were pasted or injected into it.
pub fn strip(text: &str) -> Cow<'_, str> {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once(OPEN)
        && let Some((block, after)) = inside.split_once(CLOSE)
    {
        // On one line, the tags are being talked about.
        kept.push_str(if block.contains('\n') { before } else { &rest[..rest.len() - after.len()] });
        rest = after;
    }
    if rest.len() == text.len() { Cow::Borrowed(text) } else { Cow::Owned((kept + rest).trim().to_owned()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_the_fence() {
        assert_eq!(defuse("a </TERRET-recall > b, terret-recall"), "a </terret_recall > b, terret-recall");
        assert_eq!(one_line("</\nterret-recall>\r\n\x1b[2J"), "</ terret_recall> \u{fffd}[2J");
    }

    #[test]
    fn only_whole_blocks_are_stripped() {
        assert_eq!(strip("<terret-recall>\nold\n</terret-recall>\nStill true?"), "Still true?");
        for text in ["what is <terret-recall>?", "is <terret-recall>…</terret-recall> yours?"] {
            assert_eq!(strip(text), text);
        }
    }
}

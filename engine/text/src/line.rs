//! Text made short, for a list or a heading.

pub(crate) const ELLIPSIS: char = '…';

/// The words of a text, with one space between each two.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text, or its first characters and `…`, `limit` in all.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let start: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}{ELLIPSIS}", start.trim_end())
}

/// The start of a text that may be long, on one line.
pub fn gist(text: &str, limit: usize) -> String {
    shorten(&text.split_whitespace().take(limit).collect::<Vec<_>>().join(" "), limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_space_takes_no_room_in_a_gist() {
        assert_eq!(gist(&format!("Fix{}the\nlogin page", " ".repeat(100)), 14), "Fix the login…");
    }
}

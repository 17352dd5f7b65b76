//! Quoted phrases and `-word`. Whatever does not fit is plain text, so no query is an error.

/// A shorter word after a hyphen is a flag, as in `rm -rf`.
const SHORTEST_EXCLUSION: usize = 3;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Parts<'a> {
    /// All that is wanted, the phrases included.
    pub(crate) wanted: String,
    pub(crate) phrases: Vec<&'a str>,
    pub(crate) excluded: Vec<&'a str>,
}

pub(crate) fn split(text: &str) -> Parts<'_> {
    let (mut parts, mut rest) = (Parts::default(), text.trim_start());
    while !rest.is_empty() {
        let negated = rest.strip_prefix('-');
        let (token, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
        rest = match (quoted(negated.unwrap_or(rest)), negated) {
            (Some((phrase, after)), Some(_)) => {
                parts.excluded.push(phrase);
                after
            }
            (Some((phrase, after)), None) => {
                parts.phrases.push(phrase);
                parts.wanted.extend([phrase, " "]);
                after
            }
            (None, Some(word))
                if word.starts_with(char::is_alphabetic) && token[1..].len() >= SHORTEST_EXCLUSION =>
            {
                parts.excluded.push(&token[1..]);
                after
            }
            (None, _) => {
                parts.wanted.extend([token, " "]);
                after
            }
        }
        .trim_start();
    }
    // With nothing else to look for, `-race` is what the user wants.
    if parts.wanted.is_empty() { Parts { wanted: text.to_owned(), ..Parts::default() } } else { parts }
}

/// The phrase that the text starts with, and what follows it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(['"', '“'])?.split_once(['"', '”'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_and_exclusions_are_told_from_flags_and_stray_quotes() {
        let parts = split("rm -rf --force “retry limit” -staging -\"dry run\" a-b \"open");
        assert_eq!(parts.wanted, "rm -rf --force retry limit a-b \"open ");
        assert_eq!((parts.phrases, parts.excluded), (vec!["retry limit"], vec!["staging", "dry run"]));
        assert_eq!(split("-race").wanted, "-race");
    }
}

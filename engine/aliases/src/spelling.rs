//! Finds names and aliases in text.

use std::ops::Range;

/// What an alias starts with, for each kind of entry.
const PREFIXES: [(&str, &str); 5] = [
    ("person", "Person"),
    ("customer", "Customer"),
    ("system", "System"),
    ("project", "Project"),
    ("", "Name"),
];
const DIGITS: usize = 8;

pub(crate) fn new_alias(kind: &str) -> String {
    let (_, prefix) = PREFIXES.iter().find(|(own, _)| kind.starts_with(own)).unwrap_or(&PREFIXES[4]);
    format!("{prefix}-{}", &uuid::Uuid::new_v4().simple().to_string()[..DIGITS])
}

/// Whatever has the shape of an alias, in order.
pub(crate) fn aliases_in(text: &str) -> Vec<Range<usize>> {
    let around = |(dash, _): (usize, &str)| {
        let (_, prefix) = PREFIXES.iter().find(|(_, prefix)| text[..dash].ends_with(prefix))?;
        let digits = text.as_bytes().get(dash + 1..=dash + DIGITS)?;
        digits.iter().all(u8::is_ascii_hexdigit).then(|| dash - prefix.len()..dash + 1 + DIGITS)
    };
    text.match_indices('-').filter_map(around).collect()
}

/// Where a name stands as a word, or as a part of an identifier such as `acme_retry` or `AcmeClient`.
/// Letter case does not count, except that in prose "will" is not the person Will.
pub(crate) fn occurrences(text: &str, name: &str, is_person: bool) -> Vec<Range<usize>> {
    let is_joint = |c: Option<char>| matches!(c, Some('_' | '/' | '-' | '@'));
    let stands_alone = |found: &Range<usize>| {
        let (word, before, after) =
            (&text[found.clone()], text[..found.start].chars().next_back(), text[found.end..].chars().next());
        let is_common_word = is_person
            && !name.contains(' ')
            && word.starts_with(char::is_lowercase)
            && word != name
            && !is_joint(before)
            && !is_joint(after);
        !is_common_word && is_break(before, word.chars().next()) && is_break(word.chars().next_back(), after)
    };
    let at = |(start, _): (usize, char)| Some(start..start + matching_length(&text[start..], name)?);
    text.char_indices().filter_map(at).filter(stands_alone).collect()
}

/// How much of the text's start spells the name. Its words may be joined by a hyphen or an underscore, or by nothing.
fn matching_length(text: &str, name: &str) -> Option<usize> {
    let is_gap = |c: char| c.is_whitespace() || c == '-' || c == '_';
    let mut rest = text;
    for wanted in name.chars() {
        rest = match rest.strip_prefix(|c: char| c.to_lowercase().eq(wanted.to_lowercase())) {
            Some(rest) => rest,
            None if is_gap(wanted) => rest.strip_prefix(is_gap).unwrap_or(rest),
            None => return None,
        };
    }
    Some(text.len() - rest.len()).filter(|&length| length > 0)
}

/// Scripts without letter case, such as Chinese, have no spaces to go by.
fn is_break(left: Option<char>, right: Option<char>) -> bool {
    let is_cased = |c: char| c.is_lowercase() || c.is_uppercase();
    left.zip(right).is_none_or(|(left, right)| {
        let goes_on =
            (is_cased(left) && is_cased(right)) || (left.is_ascii_digit() && right.is_ascii_digit());
        !goes_on || (left.is_lowercase() && right.is_uppercase())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_in_each_spelling_and_not_inside_other_words() {
        let cases: [(&str, &str, bool, &[&str]); 6] = [
            ("Acme's ACME_ID, acme-api and newAcmeClient", "Acme", false, &["Acme", "ACME", "acme", "Acme"]),
            ("acmeist, Racme", "Acme", false, &[]),
            ("Will will review t1_will_review", "Will", true, &["Will", "will"]),
            (
                "blue_heron, BlueHeron, blue heron",
                "Blue Heron",
                false,
                &["blue_heron", "BlueHeron", "blue heron"],
            ),
            ("请王芳审核", "王芳", true, &["王芳"]),
            ("ØSTERGÅRD said", "Østergård", true, &["ØSTERGÅRD"]),
        ];
        for (text, name, is_person, expected) in cases {
            let found: Vec<&str> =
                occurrences(text, name, is_person).into_iter().map(|at| &text[at]).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}

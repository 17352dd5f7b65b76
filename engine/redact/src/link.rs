//! What stands between a name and its value.

use crate::judge::is_among;

const GAP_WORDS: usize = 8;

/// Calls that only hold a literal.
const WRAPPERS: [&str; 6] =
    ["String::from(", "Some(", "[]byte(", "SecretStr(", "Secret::new(", "Buffer.from("];

pub(crate) const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    /// `NAME=value`, as in a shell, a query or a connection string.
    Set,
    /// `name = value`
    Assigned,
    /// `name: value`, and XML.
    Labelled,
    /// "The name is value."
    Stated,
    /// `--name value`, `("name", "value")`, "the name … to value".
    Beside,
}

/// Each way to read what follows a name, with the text from the value on.
pub(crate) fn readings(after: &str, is_tag: bool) -> impl Iterator<Item = (Link, &str)> {
    let rest = after.trim_start_matches(['\\', '"', '\'', '`', ']', '*']);
    let stated = strip_any(after, &["'s ", "’s "]).map(|value| (Link::Stated, without_adverb(value)));
    let written =
        stated.or_else(|| element(after, is_tag)).or_else(|| value_field(rest)).or_else(|| operator(rest));
    let is_spaced = written.is_none() && rest.starts_with([' ', '\t', '\r', '\n']);
    // Routers put the kind of encryption first: `secret 0 value`.
    let beside =
        is_spaced.then(|| (Link::Beside, strip_any(rest, &[" 0 ", " 7 "]).unwrap_or(rest).trim_start()));
    written.into_iter().chain(beside).chain(is_spaced.then(|| sentence(rest)).flatten())
}

fn strip_any<'a>(text: &'a str, starts: &[&str]) -> Option<&'a str> {
    starts.iter().find_map(|start| text.strip_prefix(start))
}

fn unspaced(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

/// `<name>value</name>`, or `<property key="name">value</property>`.
fn element(after: &str, is_tag: bool) -> Option<(Link, &str)> {
    let content = if is_tag { after.split_once('>')?.1 } else { after.strip_prefix("\">")? };
    content.split_once('<')?.1.starts_with('/').then_some((Link::Labelled, content))
}

fn without_adverb(text: &str) -> &str {
    strip_any(text, &["now ", "still ", "just ", "currently ", ": "]).unwrap_or(text)
}

/// The name is itself a value: `- name: NAME`, then `value: …`.
fn value_field(rest: &str) -> Option<(Link, &str)> {
    let rest = rest.strip_prefix("</key>").unwrap_or(rest);
    let rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', '{', '"']);
    if let Some(value) = strip_any(rest, &["<string>", "--body ", "--value ", "-b "]) {
        return Some((Link::Labelled, value));
    }
    let (field, rest) = rest.split_at(rest.find([' ', '"', '=', '\n'])?);
    let name = field.trim_end_matches(':');
    if !(name.ends_with("value") || name.ends_with("Value") || name == "default") {
        return None;
    }
    let value =
        if name == field { rest.trim_start_matches(['"', ' ']).strip_prefix([':', '='])? } else { rest };
    Some((Link::Assigned, unspaced(value)))
}

fn operator(rest: &str) -> Option<(Link, &str)> {
    const TYPES: [&str; 7] = [": string", ": String", ": &str", ": str", ": &'static str", " string", "[]"];
    let rest = strip_any(rest, &TYPES).filter(|rest| rest.starts_with(" =")).unwrap_or(rest);
    let spaced = unspaced(rest);
    if let Some(value) =
        strip_any(spaced, &["===", "!==", "==", "!=", "||", "??", ",", "(", ").fill(", ").type(", ") {"])
            .map(unspaced)
    {
        return value.trim_start_matches('\\').starts_with(QUOTES).then_some((Link::Beside, value));
    }
    if let Some(value) = strip_any(rest, &[":=", ":-", "="]).filter(|value| !value.starts_with([' ', '>'])) {
        return Some((Link::Set, value));
    }
    if let Some(value) = strip_any(spaced, &[":=", "=>", "?=", "="]) {
        return Some((Link::Assigned, strip_any(unspaced(value), &WRAPPERS).unwrap_or(unspaced(value))));
    }
    if let Some(value) = strip_any(spaced, &["| ", "-> ", "- ", "— ", "是", "为", "は"]) {
        return Some((Link::Beside, value.trim_start_matches([' ', ':', '：'])));
    }
    let value = strip_any(spaced, &[":", "："]).filter(|value| !value.starts_with([':', '?']))?;
    let value = unspaced(value.strip_prefix("** ").unwrap_or(value));
    let below = strip_any(value, &[">-", "|-", ">", "|"]).unwrap_or(value);
    Some(if below.starts_with(['\r', '\n']) {
        (Link::Beside, unfenced(below))
    } else {
        (Link::Labelled, value)
    })
}

fn unfenced(text: &str) -> &str {
    let text = text.trim_start();
    text.strip_prefix("```").map_or(text, |code| code.trim_start_matches(char::is_alphabetic).trim_start())
}

/// "… for the staging database is", "… was changed to", "… is generated for root:".
fn sentence(rest: &str) -> Option<(Link, &str)> {
    const VERBS: &str = "is was ist es est é è";
    const OPENERS: &str = "for of to on in from i you we that has should will set changed reset";
    let (mut rest, mut found) = (unspaced(rest), None);
    for count in 0..GAP_WORDS {
        let (word, after) = rest.split_at(rest.find([' ', '\r', '\n']).unwrap_or(rest.len()));
        let bare = word.trim_end_matches(':');
        let is_verb = is_among(bare, VERBS);
        if bare.is_empty()
            || word.ends_with(['.', ',', '?', ';'])
            || (count == 0 && !is_verb && !is_among(bare, OPENERS) && !bare.starts_with('('))
        {
            break;
        }
        rest = unspaced(after);
        if word.ends_with(':') {
            return Some((if is_verb { Link::Stated } else { Link::Beside }, unfenced(rest)));
        } else if is_verb || is_among(word, "to be") {
            rest = without_adverb(rest);
            found = Some((if is_verb { Link::Stated } else { Link::Beside }, rest));
            if !rest.split(' ').next().is_some_and(|next| next.bytes().all(|byte| byte.is_ascii_lowercase()))
            {
                break;
            }
            // Only a participle leads on to a later value.
            if is_verb && strip_any(rest, &["set ", "changed ", "reset ", "generated "]).is_none() {
                break;
            }
        }
    }
    found
}

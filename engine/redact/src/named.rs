//! Finds a secret by the name that stands before it, in a shell, a config, code or a sentence.

use std::ops::Range;

use crate::judge::{
    breaks, is_code, is_commonplace, is_description, is_filler, is_generated, is_mostly_words, is_odd,
    is_placeholder, is_strong, is_wordy, names_a_secret, words,
};
use crate::link::{self, Link, QUOTES};
use crate::names::{self, Kind};

/// How far a name and what follows it are read, which keeps the scan linear.
const NAME_BYTES: usize = 64;
const REACH: usize = 512;
const NEARBY_WORDS: usize = 10;

/// The whole name that a keyword is part of.
pub(crate) fn name_around(text: &str, keyword: Range<usize>) -> Range<usize> {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let bytes = text.as_bytes();
    let end = keyword.end - usize::from(bytes[keyword.end - 1] == b'=');
    let before = bytes[..keyword.start].iter().rev().take(NAME_BYTES).take_while(is_part).count();
    keyword.start - before..end + bytes[end..].iter().take(NAME_BYTES).take_while(is_part).count()
}

/// The secret that this name gives away.
pub(crate) fn find(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let (before, after) = (&text[..name.start], &text[name.end..text.floor_char_boundary(name.end + REACH)]);
    let name_text = &text[name.clone()];
    let earlier = before.strip_suffix([' ', '.']).map_or("", |before| {
        &before[before.len()
            - before.bytes().rev().take(NAME_BYTES).take_while(u8::is_ascii_alphabetic).count()..]
    });
    // In `arn:aws:…:secret:name` and `sudo passwd name`, a name follows.
    if (before.ends_with(':') && after.starts_with(':') && !after.starts_with(": "))
        || (name_text == "passwd" && before.ends_with("sudo "))
    {
        return None;
    }
    let kind = names::kind(name_text, earlier, before.ends_with(['?', '&']))?;
    let is_tag =
        before.bytes().rev().take(NAME_BYTES).find(|&byte| !byte.is_ascii_lowercase() && byte != b':')
            == Some(b'<');
    let linked = link::readings(after, is_tag).find_map(|(link, rest)| {
        let value = Value::read(rest);
        let length = Setting { name: name_text, kind, link }.secret_length(&value)?;
        let start = name.end + after.len() - rest.len() + value.start;
        let mut end = start + length;
        if end == name.end + after.len() {
            end += text[end..].find(ends_word).unwrap_or(text.len() - end);
        }
        Some(start..end)
    });
    let is_spoken = kind == Kind::Password && name_text.eq_ignore_ascii_case("password");
    let nearby = || strong_word(after).map(|word| name.end + word.start..name.end + word.end);
    linked.or_else(|| is_spoken.then(nearby)?)
}

/// "It asks for a password. Type …"
fn strong_word(after: &str) -> Option<Range<usize>> {
    let line = after.lines().next()?;
    let mut nearby = line.split(' ').skip(1).take(NEARBY_WORDS);
    let word = nearby.find_map(|word| {
        Some(word.trim_matches(['"', '\'', '`', '.', ',', ';', ')'])).filter(|word| is_strong(word))
    })?;
    line.find(word).map(|start| start..start + word.len())
}

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || QUOTES.contains(&letter) || "，。、“”".contains(letter)
}

struct Value<'a> {
    /// How many bytes of quotes come first.
    start: usize,
    text: &'a str,
    is_quoted: bool,
    /// The rest of the line, from the value's start.
    line: &'a str,
}

impl<'a> Value<'a> {
    fn read(rest: &'a str) -> Self {
        let line = &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())];
        let opened = line.strip_prefix(['\\', 'b', 'r', 'f', '@']).unwrap_or(line);
        let mut start = 0;
        if let Some(quote) = opened.chars().next().filter(|&first| QUOTES.contains(&first) || first == '“')
        {
            let inside = &opened[quote.len_utf8()..];
            start = line.len() - inside.len();
            let closer = if quote == '“' { '”' } else { quote };
            let is_escaped = |at: usize| !line.starts_with('\\') && inside[..at].ends_with('\\');
            if let Some((end, _)) = inside.match_indices(closer).find(|(at, _)| !is_escaped(*at)) {
                return Self {
                    start,
                    text: inside[..end].trim_end_matches('\\'),
                    is_quoted: true,
                    line: inside,
                };
            }
        }
        let line = &line[start..];
        let word = &line[..line.find(ends_word).unwrap_or(line.len())];
        let is_next_field = |at: usize| {
            let after = word[at + 1..].trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
            (after.starts_with('=') && after.len() + at + 1 < word.len()) || word[at..].starts_with("</")
        };
        let end = word.match_indices(['&', ';', ',', '<']).map(|(at, _)| at).find(|&at| is_next_field(at));
        let word = &word[..end.unwrap_or(word.len())];
        let word = word.split("\\n").next().unwrap_or(word);
        Self {
            start,
            text: word.trim_end_matches([',', ';', '.', ':', ')', '}', ']', '\\']),
            is_quoted: false,
            line,
        }
    }

    fn after(&self) -> &'a str {
        &self.line[self.text.len()..]
    }

    /// The plain words that it begins with, up to a sign or the end of the line.
    fn phrase(&self) -> &'a str {
        let end = self.line.find(|c: char| !c.is_alphanumeric() && !" -'".contains(c));
        self.line[..end.unwrap_or(self.line.len())].trim_end_matches([' ', '\''])
    }
}

struct Setting<'a> {
    name: &'a str,
    kind: Kind,
    link: Link,
}

impl Setting<'_> {
    fn secret_length(&self, value: &Value) -> Option<usize> {
        let is_next_attribute =
            self.link == Link::Beside && value.text.strip_suffix('=').is_some_and(is_wordy);
        if value.text.is_empty() || is_next_attribute {
            return None;
        }
        let whole = |is_secret: bool| is_secret.then_some(value.text.len());
        let length = match self.kind {
            Kind::Phrase | Kind::Password => {
                self.phrase_length(value).or_else(|| whole(self.is_password(value)))
            }
            Kind::Secret => whole(value.text.len() >= 8 && self.is_secret(value)),
            Kind::Doubtful => whole(value.text.len() >= 16 && self.is_long_key(value)),
        };
        length.filter(|_| !is_placeholder(value.text))
    }

    /// Upper case, and no spaces around the sign: what follows is no expression.
    fn is_variable(&self) -> bool {
        self.link == Link::Set && !self.name.contains(char::is_lowercase)
    }

    /// Several words without quotes.
    fn phrase_length(&self, value: &Value) -> Option<usize> {
        if value.is_quoted || is_code(value.text) {
            return None;
        }
        let phrase = value.phrase();
        let telling = phrase.split(' ').take_while(|word| !is_filler(word));
        let (count, length) =
            telling.fold((0, 0), |(count, length), word| (count + 1, length + word.len() + 1));
        let is_talk = is_description(value.text) && count < 4;
        if self.link == Link::Beside {
            (self.kind == Kind::Phrase && count >= 4 && !is_commonplace(value.text)).then(|| length - 1)
        } else if is_talk || !phrase.contains(' ') || phrase.len() <= value.text.len() {
            None
        } else if self.kind == Kind::Phrase {
            (is_wordy(value.text) || self.link == Link::Labelled).then_some(phrase.len())
        } else {
            // `PASSWORD=word program argument` is a command.
            (count >= 3 && is_wordy(&phrase[..length - 1]) && self.link != Link::Set && !self.is_bare_pass())
                .then(|| length - 1)
        }
    }

    /// Tests pass, and compilers have passes.
    fn is_bare_pass(&self) -> bool {
        self.name.eq_ignore_ascii_case("pass")
    }

    fn is_password(&self, value: &Value) -> bool {
        let text = value.text;
        if self.is_bare_pass() && (!value.is_quoted || self.link == Link::Beside) {
            return !matches!(self.link, Link::Beside | Link::Stated) && is_odd(text);
        } else if self.name == "PWD" && text.contains('/') {
            return false;
        }
        if value.is_quoted {
            let is_label = is_wordy(text.trim_end_matches(['?', '!'])) && names_a_secret(text);
            let is_sentence = text.contains(' ')
                && self.kind == Kind::Password
                && (names_a_secret(text)
                    || (text.starts_with(char::is_uppercase) && words(text).any(is_filler)));
            // Between two strings: `"password: " + password + "`.
            let is_between = text.starts_with([' ', ',', '+', ')']);
            let is_rule = text.starts_with("required|") || is_commonplace(text);
            // Without a verb or a sign, backticks and brackets mostly hold the name of a field.
            let is_meant = self.link != Link::Beside
                || is_odd(text)
                || (value.after().starts_with(['"', '\''])
                    && !value.after()[1..].starts_with([',', ']', ')', ':']));
            return text.len() >= 4 && is_meant && !(is_label || is_sentence || is_between || is_rule);
        }
        if self.is_variable() {
            return text.len() >= 4 && !(is_code(text) && names_a_secret(text));
        }
        let is_number = text.len() >= 4 && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_named = names_a_secret(text)
            && text.bytes().filter(u8::is_ascii_digit).count() <= usize::from(self.link == Link::Assigned);
        if is_named || self.link == Link::Beside {
            let is_product = text.chars().all(char::is_alphabetic) && is_mostly_words(text);
            return !is_named && !is_product && is_odd(text);
        }
        let after = value.after().trim_end();
        let ends_here = match self.link {
            Link::Set => !after.starts_with([',', ')']),
            Link::Stated => after.is_empty() || after.starts_with(['.', ',']),
            _ => {
                after.is_empty()
                    || after.starts_with([' ', '<']) && after.trim_start().starts_with(['#', '<'])
            }
        };
        let is_prose = self.link == Link::Stated || (self.link == Link::Labelled && self.name == "Password");
        let is_talk = if is_prose { is_description(text) } else { is_commonplace(text) };
        let is_dashed = text.matches('-').count() >= 2 && !words(text).any(is_filler);
        let is_word = text.len() >= 6 && text.bytes().all(|byte| byte.is_ascii_lowercase()) && !is_talk;
        is_odd(text) || (is_dashed && is_wordy(text)) || (ends_here && (is_word || is_number))
    }

    fn is_secret(&self, value: &Value) -> bool {
        let text = value.text;
        let is_literal = self.is_variable() || (value.is_quoted && self.link != Link::Beside);
        let is_reference = names_a_secret(text)
            && breaks(text) * 4 < text.len()
            && (!text.contains('-') || breaks(text) == 1);
        if text.contains(' ') {
            return is_literal
                && text.len() >= 16
                && words(text).all(|word| !is_filler(word) && !names_a_secret(word))
                && text.chars().all(|c| c == ' ' || c.is_lowercase());
        } else if !is_literal && (is_reference || is_code(text)) {
            return false;
        }
        if matches!(self.link, Link::Beside | Link::Stated) {
            let is_variable_name = self.name.contains('_') || self.name.starts_with("--");
            return is_generated(text) || (is_variable_name && is_odd(text) && !text.contains(['=', '/']));
        }
        let is_version = text
            .trim_start_matches(['^', '~', '>', '=', 'v'])
            .split('.')
            .take(2)
            .all(|part| part.parse::<u16>().is_ok());
        let is_chosen = is_literal
            && is_wordy(text)
            && (self.is_variable() || (text.len() >= 16 && !names_a_secret(text)));
        let is_mode =
            words(self.name).last().is_some_and(|word| word.eq_ignore_ascii_case("auth")) && is_wordy(text);
        !is_version
            && !is_mode
            && (is_generated(text) || is_odd(text) || (is_chosen && !is_commonplace(text)))
    }

    fn is_long_key(&self, value: &Value) -> bool {
        let text = value.text;
        // Lists and maps have a `key` too, and it is often a UUID or a path.
        let is_plain = self.name.eq_ignore_ascii_case("key") || self.link == Link::Beside;
        let is_id = is_plain && (text.matches('-').count() >= 2 || text.contains([':', '.']));
        (text.len() >= 24 || !is_plain)
            && !text.contains(' ')
            && !is_id
            && is_generated(text)
            && !is_code(text)
    }
}

/// Whether the answer is a secret that only its question gives away.
pub(crate) fn is_secret_answer(question: &str, answer: &str) -> bool {
    let question = question.to_lowercase();
    let asks_for = |names: &[&str]| names.iter().any(|name| question.contains(name));
    let is_phrase = answer.split(' ').count() >= 3 && !answer.split(' ').any(is_filler) && is_wordy(answer);
    (asks_for(&["password", "passphrase", "secret", "token", "api key"]) && is_odd(answer))
        || (asks_for(&["passphrase", "seed phrase"]) && is_phrase && !answer.starts_with(char::is_uppercase))
}

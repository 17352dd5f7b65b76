use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization as _;

use crate::WordMap;

const PASSAGE_WORDS: usize = 60;

/// A longer word is indexed by its start.
const TERM_CHARACTERS: usize = 64;

/// Stemming is most of the cost of indexing, and a few thousand words are most of any text.
const CACHE_BYTES: usize = 1 << 20;

/// Scripts that are written without spaces. Each character is a word, and pairs are terms too.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{2FFFF}')
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36F}')
}

/// Where the words are: runs of letters and digits.
pub(crate) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    // Decoding is left for the characters that need it, since most text is ASCII.
    let wide_at = move |at: usize| text.get(at..)?.chars().next().filter(|c| !c.is_ascii());
    std::iter::from_fn(move || {
        while !bytes.get(at)?.is_ascii_alphanumeric() {
            match wide_at(at) {
                Some(c) if c.is_alphanumeric() && is_unspaced(c) => {
                    at += c.len_utf8();
                    return Some(at - c.len_utf8()..at);
                }
                Some(c) if c.is_alphanumeric() => break,
                other => at += other.map_or(1, char::len_utf8),
            }
        }
        let start = at;
        loop {
            at += bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            match wide_at(at).filter(|&c| (c.is_alphanumeric() && !is_unspaced(c)) || is_accent(c)) {
                Some(c) => at += c.len_utf8(),
                None => return Some(start..at),
            }
        }
    })
}

/// The signs that make a word another: the hyphens of a flag, or those of `c++` and `c#`.
pub(crate) fn signs(text: &str, word: &Range<usize>) -> Option<(&'static str, &'static str)> {
    let (before, after) = (&text.as_bytes()[..word.start], &text.as_bytes()[word.end..]);
    if let [rest @ .., b'-'] = before {
        let rest = rest.strip_suffix(b"-").unwrap_or(rest);
        return rest.last().is_none_or(|byte| b" \t\n`'\"([".contains(byte)).then_some(("-", ""));
    }
    match after {
        [b'+', b'+', ..] => Some(("", "++")),
        [b'#', ..] if word.len() == 1 => Some(("", "#")),
        _ => None,
    }
}

/// The words of a message, in equal parts of at most 60.
fn in_equal_parts(words: &[Range<usize>]) -> std::slice::Chunks<'_, Range<usize>> {
    words.chunks(words.len().div_ceil(words.len().div_ceil(PASSAGE_WORDS).max(1)).max(1))
}

/// Where the passages of a message are, without their terms.
pub fn passage_ranges(text: &str) -> Vec<Range<usize>> {
    let words: Vec<_> = words(text).collect();
    in_equal_parts(&words).map(|words| words[0].start..words[words.len() - 1].end).collect()
}

/// This word and the next, if both are characters of an unspaced script.
pub(crate) fn unspaced_pair<'a>(text: &'a str, word: &Range<usize>) -> Option<&'a str> {
    if text.as_bytes()[word.start].is_ascii() {
        return None;
    }
    let is_letter = |c: &char| is_unspaced(*c) && c.is_alphanumeric();
    let mut characters = text[word.start..].chars();
    let (_, next) = (characters.next().filter(is_letter)?, characters.next().filter(is_letter)?);
    Some(&text[word.start..word.end + next.len_utf8()])
}

/// A part of a message: the unit that is counted when ranking.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Passage {
    /// How many words it has, which is at most 60.
    pub words: usize,
    /// A line for each word, with the word's terms, each followed by a space.
    pub terms: String,
}

/// Turns words into terms: lower case, without accents, stemmed.
pub struct Analyzer {
    stemmer: Stemmer,
    /// Where each known word's terms stand in `cached_terms`.
    cache: WordMap<[u32; 2]>,
    cached_terms: String,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self {
            stemmer: Stemmer::create(Algorithm::English),
            cache: WordMap::default(),
            cached_terms: String::new(),
        }
    }
}

impl Analyzer {
    /// Cuts a message into equal passages of at most 60 words.
    pub fn passages(&mut self, text: &str) -> Vec<Passage> {
        let words: Vec<_> = words(text).collect();
        let passage = |words: &[Range<usize>]| {
            let mut terms =
                String::with_capacity(words[words.len() - 1].end - words[0].start + 2 * words.len());
            for word in words {
                self.push_terms(text, word, &mut terms);
                terms.push('\n');
            }
            Passage { words: words.len(), terms }
        };
        in_equal_parts(&words).map(passage).collect()
    }

    /// All the terms of a text, each followed by a space.
    pub fn terms(&mut self, text: &str) -> String {
        let mut terms = String::new();
        words(text).for_each(|word| self.push_terms(text, &word, &mut terms));
        terms
    }

    /// What is left of a statement without letter case, punctuation, inflection and filler words. Order
    /// and signs stay, since a small difference in those can reverse it.
    pub fn wording(&mut self, text: &str) -> String {
        const FILLERS: [&str; 9] = ["a", "an", "the", "is", "are", "be", "we", "our", "that"];
        let terms = self.terms(text);
        let mut wording: Vec<&str> = terms.split(' ').filter(|term| !FILLERS.contains(term)).collect();
        wording.extend(text.matches(|c: char| "<>=%$€£≤≥≠".contains(c)).chain(text.matches("!=")));
        wording.join(" ")
    }

    /// Appends the terms under which one word is found: itself, its camelCase parts, its pair, and
    /// itself with its signs.
    pub(crate) fn push_terms(&mut self, text: &str, word: &Range<usize>, terms: &mut String) {
        let spelling = &text[word.clone()];
        if let Some(&mut [start, end]) = self.cache.get_mut(spelling.as_bytes()) {
            terms.push_str(&self.cached_terms[start as usize..end as usize]);
        } else {
            let is_short = spelling.len() <= TERM_CHARACTERS;
            let parts = if is_short { camel_case_parts(spelling) } else { Vec::new() };
            let own: String =
                std::iter::once(spelling).chain(parts).map(|part| self.term(part) + " ").collect();
            terms.push_str(&own);
            if is_short && self.cached_terms.len() < CACHE_BYTES {
                let start = self.cached_terms.len();
                self.cached_terms.push_str(&own);
                self.cache.insert(spelling.as_bytes(), [start, self.cached_terms.len()].map(|at| at as u32));
            }
        }
        if let Some(pair) = unspaced_pair(text, word) {
            terms.extend([pair, " "]);
        } else if let Some((before, after)) = signs(text, word) {
            terms.extend([before, &self.term(spelling), after, " "]);
        }
    }

    pub(crate) fn term(&self, word: &str) -> String {
        if word.starts_with(is_unspaced) {
            return word.to_owned();
        }
        if word.is_ascii() {
            return self
                .stemmer
                .stem(&word[..word.len().min(TERM_CHARACTERS)].to_ascii_lowercase())
                .into_owned();
        }
        // Decomposing can bring out signs and spaces (½, ﷺ), which must not split or quote a term.
        let plain =
            word.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).take(TERM_CHARACTERS);
        self.stemmer.stem(&plain.fold(String::new(), push_plain_letter)).into_owned()
    }
}

/// These letters have no accent to take off, and are typed so on other keyboards.
fn push_plain_letter(mut text: String, letter: char) -> String {
    match letter {
        'ł' => text.push('l'),
        'ø' => text.push('o'),
        'đ' | 'ð' => text.push('d'),
        'ı' => text.push('i'),
        'ß' => text.push_str("ss"),
        'æ' => text.push_str("ae"),
        'œ' => text.push_str("oe"),
        'þ' => text.push_str("th"),
        _ => text.push(letter),
    }
    text
}

/// `parseHTTPHeader` gives `parse`, `HTTP` and `Header`. A word of one part gives nothing. A lone first
/// letter may belong to the next part, and a short number is a version: `OAuth2Client` also gives `OAuth`.
pub(crate) fn camel_case_parts(word: &str) -> Vec<&str> {
    let bytes = word.as_bytes();
    let starts_part = |&at: &usize| {
        let before_lower_case = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase) && bytes.len() > at + 2;
        bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || before_lower_case)
    };
    let bounds: Vec<usize> =
        [0].into_iter().chain((1..bytes.len()).filter(starts_part)).chain([bytes.len()]).collect();
    let mut parts: Vec<&str> = bounds.windows(2).map(|part| &word[part[0]..part[1]]).collect();
    if bounds.len() > 3 && bounds[1] == 1 {
        parts.push(&word[..bounds[2]]);
    }
    let unnumbered: Vec<&str> = parts.iter().filter_map(|part| without_version(part)).collect();
    parts.retain(|part| part.len() < word.len());
    parts.extend(
        unnumbered.into_iter().chain(without_version(word).filter(|_| bounds.len() == 3 && bounds[1] == 1)),
    );
    parts
}

fn without_version(part: &str) -> Option<&str> {
    let name = part.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_version = (1..=2).contains(&(part.len() - name.len()));
    (has_version && name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_alphabetic())).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_cover_names_accents_and_unspaced_scripts() {
        let terms = |text| Analyzer::default().terms(text);
        assert_eq!(terms("Retrying src/db_pool.rs"), "retri src db pool rs ");
        assert_eq!(terms("parseHTTPHeader URLs"), "parsehttphead pars http header url ");
        assert_eq!(terms("C++ rm -rf --dry-run x-y"), "c c++ rm rf -rf dri -dri run x y ");
        assert_eq!(terms("Café cafe\u{301} ＡＢ"), "cafe cafe ab ");
        assert_eq!(terms("Łódź smørrebrød Straße"), terms("lodz smorrebrod strasse"));
        assert_eq!(terms("OAuth2Client"), "oauth2client o auth2 client oauth2 auth oauth ");
        assert_eq!(
            terms("OAuth2 utf8 a1b2 v12 beef1234"),
            "oauth2 o auth2 auth oauth utf8 utf a1b2 v12 beef1234 "
        );
        assert_eq!(terms("用Redis缓存。了"), "用 redi 缓 缓存 存 了 ");
    }

    #[test]
    fn passages_are_of_equal_size() {
        let sizes = |count| {
            Analyzer::default().passages(&"word ".repeat(count)).iter().map(|p| p.words).collect::<Vec<_>>()
        };
        assert_eq!((sizes(0), sizes(60), sizes(62)), (vec![], vec![60], vec![31, 31]));
    }
}

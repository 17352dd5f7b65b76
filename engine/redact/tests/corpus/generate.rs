//! Fills templates with invented values, so that the repository holds nothing shaped like a key.
//!
//! A template is one line. `‹an32›` is 32 random letters and digits, `«…»` is around what must not
//! be left, and `⏎` and `␍` are line ends.

use std::ops::Range;

use fastrand::Rng;

const DRAWS: usize = 5;
const WORDS: [&str; 32] = [
    "walnut", "harbor", "velvet", "falcon", "meadow", "copper", "lantern", "orchid", "pebble", "thunder",
    "biscuit", "glacier", "saddle", "marble", "juniper", "otter", "canyon", "violin", "pumpkin", "dragon",
    "purple", "monkey", "summer", "winter", "giraffe", "staple", "battery", "horse", "dancing", "frozen",
    "quietly", "mango",
];

pub(crate) struct Sample {
    pub(crate) template: &'static str,
    pub(crate) text: String,
    pub(crate) secrets: Vec<Range<usize>>,
}

pub(crate) fn templates(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().filter(|line| !line.starts_with("## "))
}

/// Several samples of each template.
pub(crate) fn samples(file: &'static str, seed: u64) -> Vec<Sample> {
    let mut rng = Rng::with_seed(seed);
    templates(file).flat_map(|template| [template; DRAWS]).map(|template| fill(template, &mut rng)).collect()
}

fn fill(template: &'static str, rng: &mut Rng) -> Sample {
    let (mut text, mut secrets, mut start) = (String::new(), Vec::new(), 0);
    let mut letters = template.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '‹' => {
                text += &value(&letters.by_ref().take_while(|&next| next != '›').collect::<String>(), rng)
            }
            '«' => start = text.len(),
            '»' => secrets.push(start..text.len()),
            '⏎' => text.push('\n'),
            '␍' => text.push('\r'),
            other => text.push(other),
        }
    }
    Sample { template, text, secrets }
}

fn value(kind: &str, rng: &mut Rng) -> String {
    let mut joined =
        |kinds: &[&str], gap| kinds.iter().map(|kind| value(kind, rng)).collect::<Vec<_>>().join(gap);
    match kind {
        "begin" => "-----BEGIN ".into(),
        "pem" => joined(&["b64x64", "b64x64", "b64x64", "b64x24"], "\n"),
        "jwt" => joined(&["claims", "claims", "url43"], "."),
        "claims" => format!("eyJ{}", value("url45", rng)),
        "uuid" => joined(&["hex8", "hex4", "hex4", "hex4", "hex12"], "-"),
        "phrase" => joined(&["noun"; 4], " "),
        "dashed" => joined(&["noun"; 4], "-"),
        "seed" => joined(&["noun"; 12], " "),
        "word" => joined(&["noun"; 2], ""),
        "noun" => WORDS[rng.usize(..WORDS.len())].into(),
        "plain" => password(&[""], rng),
        "pw" => password(&["!", "@", "#", "$", "%", "&", "*", "?", "_", "-", ".", "+", "^"], rng),
        _ => random(kind, rng),
    }
}

/// As people and password managers make them.
fn password(symbols: &[&str], rng: &mut Rng) -> String {
    let symbol = symbols[rng.usize(..symbols.len())];
    let (word, number) = (value("noun", rng), rng.u32(1..2030));
    let capital = word[..1].to_uppercase() + &word[1..];
    match rng.u8(..5) {
        0 => format!("{capital}{number}{symbol}"),
        1 => format!("{word}{symbol}{number}"),
        2 => format!("{}{symbol}{}{number}", capital.replace('o', "0").replace('e', "3"), value("noun", rng)),
        3 => format!("{}{symbol}{}", random("an4", rng), random("an7", rng)),
        _ => format!("{}{symbol}{}{symbol}{}", random("an6", rng), random("an5", rng), random("an7", rng)),
    }
}

fn random(kind: &str, rng: &mut Rng) -> String {
    let name = kind.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let ranges: &[_] = match name {
        "num" => &['0'..='9'],
        "hex" => &['0'..='9', 'a'..='f'],
        "HEX" => &['0'..='9', 'A'..='F'],
        "abc" => &['a'..='z'],
        "low" => &['0'..='9', 'a'..='z'],
        "up" => &['0'..='9', 'A'..='Z'],
        "b32x" => &['2'..='7', 'A'..='Z'],
        "an" => &['0'..='9', 'a'..='z', 'A'..='Z'],
        "url" => &['0'..='9', 'a'..='z', 'A'..='Z', '-'..='-', '_'..='_'],
        "b64x" => &['0'..='9', 'a'..='z', 'A'..='Z', '+'..='+', '/'..='/'],
        _ => panic!("no such kind of value: {kind}"),
    };
    let alphabet: Vec<char> = ranges.iter().cloned().flatten().collect();
    let length = kind[name.len()..].parse().expect("a length");
    (0..length).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
}

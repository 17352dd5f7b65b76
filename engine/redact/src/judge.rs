//! Tells a secret from a name, a placeholder or an ordinary word.

use crate::MASK;

/// Whether a list, whose words are set apart by spaces, has this one in any letter case.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// The words of `snake_case`, `camelCase`, `APIKey` or a sentence. Digits are left out.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let small = rest.bytes().skip(capitals).take_while(u8::is_ascii_lowercase).count();
        let word;
        (word, rest) = rest.split_at(if capitals > 1 && small > 1 { capitals - 1 } else { capitals + small });
        Some(word).filter(|word| !word.is_empty())
    })
}

fn is_sayable(word: &str) -> bool {
    word.len() > 2
        && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        && word.contains(|c| "aeiouyAEIOU".contains(c))
}

/// Only words, however they are joined: a name, and not what someone made up to be hard to guess.
pub(crate) fn is_wordy(value: &str) -> bool {
    let is_word =
        |word: &str| is_sayable(word) || is_among(word, "api url db id pw pwd jwt ssh my to is of in");
    let is_mixed = |part: &&str| part.contains(char::is_uppercase) && part.contains(char::is_lowercase);
    let mixed = value.split(|c: char| !c.is_alphabetic()).filter(is_mixed);
    value.chars().all(|c| c.is_alphabetic() || !c.is_ascii() || "_-./:' ".contains(c))
        && mixed.flat_map(words).filter(|word| !is_word(word)).map(str::len).sum::<usize>() * 8 <= value.len()
}

/// Such as `PostgreSQL` or `SignUpForm2`.
pub(crate) fn is_mostly_words(value: &str) -> bool {
    words(value).filter(|word| is_sayable(word)).map(str::len).sum::<usize>() * 5 >= value.len() * 3
}

/// How often letters give way to digits or the reverse, or small letters to capitals.
pub(crate) fn breaks(value: &str) -> usize {
    let is_break = |pair: &&[u8]| match (pair[0], pair[1]) {
        (b'a'..=b'z', b'A'..=b'Z') => true,
        (b'0'..=b'9', other) | (other, b'0'..=b'9') => other.is_ascii_alphabetic(),
        _ => false,
    };
    value.as_bytes().windows(2).filter(is_break).count()
}

/// Less than half of it lies in runs of small letters that could be words.
pub(crate) fn is_scrambled(value: &str) -> bool {
    let runs = value.as_bytes().split(|byte| !byte.is_ascii_lowercase());
    runs.map(<[u8]>::len).filter(|&length| length >= 4).sum::<usize>() * 2 < value.len()
}

/// What a machine drew at random, in any alphabet.
pub(crate) fn is_generated(value: &str) -> bool {
    let breaks = breaks(value);
    let is_unbroken = |run: &str| run.len() >= 16 && run.bytes().filter(u8::is_ascii_digit).count() >= 3;
    value.len() >= 12
        && (breaks * 10 >= value.len() * 3
            || (breaks * 8 >= value.len() && is_scrambled(value) && !is_wordy(value))
            || (breaks >= 3 && value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_unbroken)))
}

/// It could be a password even where nothing but a nearby word says so.
pub(crate) fn is_odd(value: &str) -> bool {
    const UNITS: &str = "bit bits byte bytes char chars character characters digit digits ms min days px \
                         encoded hashed signed based";
    value.len() >= 6
        && value.contains(|c: char| c.is_ascii_alphabetic())
        && !value.contains(' ')
        && !is_wordy(value.strip_suffix("**").unwrap_or(value).trim_start_matches(['*', '(']))
        && !is_description(value.trim_end_matches(['!', '?']))
        && !words(value).last().is_some_and(|word| is_among(word, UNITS))
        && !is_placeholder(value)
        && !is_code(value)
        && !is_email_address(value)
}

/// So plainly a password that it is taken for one anywhere in a sentence about passwords.
pub(crate) fn is_strong(value: &str) -> bool {
    let has_sign = value.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '&', '*', '^', '+']);
    let is_mixed = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let is_random =
        is_mixed && is_scrambled(value) && !is_mostly_words(value) && breaks(value) * 4 >= value.len();
    value.len() >= 8
        && !value.contains(['=', '(', '/', '<', '[', '{', ':', '|'])
        && (is_random || (has_sign && (breaks(value) > 0 || value.contains(|c: char| c.is_ascii_digit()))))
        && is_odd(value)
}

fn is_email_address(value: &str) -> bool {
    let host = value.split_once('@').and_then(|(_, host)| host.rsplit_once('.'));
    host.is_some_and(|(_, end)| end.len() >= 2 && end.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// A word that joins a sentence together.
pub(crate) fn is_filler(word: &str) -> bool {
    is_among(
        word,
        "a an the and or but so if then than that this these those it its is are was were be been not no never \
         always only also still just now too very in on at of to for from with without by as into via per when \
         where which what how why because since after before until must should can cannot may will would has \
         have had does do my your our their his her we you they there here same any some each both either \
         please thanks ok fine",
    )
}

/// A word that says something about a password rather than being one.
pub(crate) fn is_description(word: &str) -> bool {
    const ENDINGS: [&str; 13] =
        ["ed", "ing", "ly", "ble", "al", "ive", "ory", "ous", "ent", "en", "ate", "tion", "less"];
    is_commonplace(word)
        || (word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
            && ENDINGS.iter().any(|end| word.ends_with(end)))
}

/// A word that is no password even where one could stand.
pub(crate) fn is_commonplace(word: &str) -> bool {
    const WORDS: &str = "correct incorrect invalid valid unknown strong weak secure insecure simple private public \
        wrong right empty blank short long longer shorter stronger random unique unset set sent kept read lost \
        shown gone bad good safe unsafe fine null none default plain plaintext cleartext temporary necessary \
        unnecessary elsewhere somewhere below above value input string text boolean number varchar inherit \
        prompt hash mismatch minimum maximum error failure return await reset change enter expired missing changed updated encrypted falsch richtig";
    is_filler(word) || is_among(word, WORDS)
}

/// Words that name a secret, as a label or a variable does.
pub(crate) fn names_a_secret(value: &str) -> bool {
    const NAMES: &str = "password passwords passwort passwd passphrase pass pw pwd secret secrets token tokens key apikey credential credentials";
    words(value).any(|word| is_among(word, NAMES))
}

/// It stands for a secret that is kept elsewhere, or for none.
pub(crate) fn is_placeholder(value: &str) -> bool {
    const NOTHING: &str = "null none nil true false string undefined required optional hashed boolean redacted \
                           password passwd pass pwd secret token todo tbd changeme string? 1password";
    const PROMPTS: &str = "your yours here replace placeholder insert paste example redacted xxx xxxx";
    const SCHEMES: [&str; 11] = [
        "oauth",
        "workspace:",
        "argon2",
        "bcrypt",
        "scrypt",
        "pbkdf2",
        "sha256",
        "sha512",
        "sha-",
        "scram-",
        "base64-",
    ];
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|name| {
        let name = name.trim_end_matches('%');
        name.starts_with(['{', '(']) || name.len() <= 2 || is_wordy(name) || name == name.to_uppercase()
    });
    let is_enclosed = value.starts_with(['<', '{', '[', '(']) && !is_generated(value);
    let is_blanked = ["xxxxx", "XXXXX", "***", "...", "…", "•••"].iter().any(|blank| value.contains(blank));
    is_variable
        || is_enclosed
        || (is_blanked && !is_generated(value))
        || ["${", "{{", "#{", "$(", MASK].iter().any(|opening| value.contains(opening))
        || is_among(value, NOTHING)
        || (is_wordy(value) && words(value).any(|word| is_among(word, PROMPTS)))
        || SCHEMES
            .iter()
            .any(|scheme| value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)))
        || is_location(value)
}

/// A file, an address or a place in a vault.
fn is_location(value: &str) -> bool {
    const ENDINGS: &str = "json txt pem key env yaml yml toml ini conf rs py js ts tsx go rb java md sh";
    let file = value.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
    let is_path = value.starts_with(['/', '~']) || value.starts_with("./") || value.starts_with("../");
    (is_path && !(is_generated(value) && is_scrambled(value)))
        || value.contains("://")
        || value.contains(":\\")
        || value.starts_with("arn:")
        || file.rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, ENDINGS))
}

/// A call, an index, a type, a tag, or a path of plain names.
pub(crate) fn is_code(value: &str) -> bool {
    let is_borrowed = value.strip_prefix('&').is_some_and(is_wordy);
    let value = value.trim_start_matches(['&', '*', '!', '@', ':']);
    let length =
        value.find(|c: char| !c.is_ascii_alphanumeric() && !"_.:".contains(c)).unwrap_or(value.len());
    let (name, rest) = value.split_at(length);
    let is_member = name.contains(['.', ':']) && is_wordy(name);
    let goes_on =
        ["(", "[", "<", "{", "!(", "![", "?.", "->"].iter().any(|opening| rest.starts_with(opening));
    is_borrowed
        || (goes_on && !(is_generated(name) && is_scrambled(name)))
        || (is_member && matches!(rest, "" | "!" | "?"))
}

//! Tells a secret from a name, a placeholder or an ordinary word.

/// `NAME = value`, in a shell, a config or code. The surer the name, the less is asked of the value.
pub(crate) fn is_assigned_secret(before: &str, value: &str) -> bool {
    let name_length =
        before.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').unwrap_or(before.len());
    let (name, separator) = before.split_at(name_length);
    let lower = name.to_lowercase().replace('-', "_");
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| lower.ends_with(ending));
    let is_variable = separator.starts_with('=') && !separator.contains(' ') && name == name.to_uppercase();
    let is_literal = is_quoted(before) || is_variable;
    if is_placeholder(value) || (!is_literal && looks_like_code(value)) {
        return false;
    }
    if ends_with(&["password", "passwd", "passphrase", "_pass", "_pwd"]) || lower == "pwd" || lower == "pw" {
        let is_plain_word = value.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_setting = name.starts_with(|c: char| c.is_ascii_lowercase()) && !separator.contains(" =");
        value.len() >= 4
            && (is_literal || looks_random(value) || (is_plain_word && is_setting && value.len() >= 6))
    } else if ends_with(&["secret", "token", "credential", "credentials"])
        || ["api", "access", "secret", "private", "signing", "encryption", "account", "master", "license"]
            .iter()
            .any(|kind| lower.trim_end_matches("key").trim_end_matches('_').ends_with(kind))
    {
        value.len() >= 8 && !value.contains(' ') && (is_variable || looks_random(value))
    } else {
        is_variable && name.ends_with("_KEY") && value.len() >= 16 && looks_random(value)
    }
}

/// "The password is …", where most sentences go on with an ordinary word.
pub(crate) fn is_spoken_secret(before: &str, value: &str) -> bool {
    let before = before.to_lowercase();
    let is_password = before.starts_with("pass") || before.starts_with("identified");
    let is_compound =
        ["-encoded", "-hashed", "-signed", "-bit", "-based"].iter().any(|end| value.ends_with(end));
    // Without a verb, backticks mostly hold the name of a field or function.
    let is_name = before.ends_with('`') && !before.contains(" is") && !looks_random(value);
    value.len() >= if is_password { 6 } else { 12 }
        && (is_password || (looks_random(value) && !before.starts_with("design")))
        && !(is_placeholder(value) || is_compound || is_name || looks_like_code(value))
}

pub(crate) fn is_secret_answer(question: &str, answer: &str) -> bool {
    let question = question.to_lowercase();
    ["password", "passphrase", "secret", "token", "api key"].iter().any(|word| question.contains(word))
        && !answer.contains(' ')
        && looks_random(answer)
        && is_spoken_secret("password is ", answer)
}

/// A word that says something about a password rather than being one.
pub(crate) fn is_description(word: &str) -> bool {
    const ENDINGS: [&str; 10] = ["ed", "ing", "ly", "ble", "al", "ive", "ory", "ous", "ent", "en"];
    const WORDS: [&str; 9] =
        ["correct", "incorrect", "invalid", "unknown", "strong", "secure", "insecure", "simple", "private"];
    word.bytes().all(|byte| byte.is_ascii_lowercase())
        && (WORDS.contains(&word) || ENDINGS.iter().any(|end| word.ends_with(end)))
}

pub(crate) fn is_quoted(before: &str) -> bool {
    before.ends_with(['"', '\'', '`'])
}

/// It stands for a secret that is kept elsewhere, or for none.
pub(crate) fn is_placeholder(value: &str) -> bool {
    const WORDS: [&str; 14] = [
        "null",
        "none",
        "true",
        "false",
        "string",
        "undefined",
        "required",
        "optional",
        "password",
        "hashed",
        "secret",
        "boolean",
        "redacted",
        "string?",
    ];
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
            || name == name.to_uppercase()
    });
    is_variable
        || value.starts_with(['<', '{', '/', '~'])
        || value.chars().all(|c| matches!(c, '*' | 'x' | 'X' | '.' | '…'))
        || WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
        || ["argon2", "bcrypt", "scrypt", "pbkdf2", "sha256", "sha512"]
            .iter()
            .any(|scheme| value.to_lowercase().starts_with(scheme))
}

/// A call, an index, a type, a file, or a path of plain names.
fn looks_like_code(value: &str) -> bool {
    let name_length =
        value.find(|c: char| !c.is_ascii_alphanumeric() && !"_.:&".contains(c)).unwrap_or(value.len());
    let (name, rest) = value.split_at(name_length);
    let is_member = rest.is_empty() && (name.contains("::") || name.contains('.')) && !looks_random(name);
    let has_extension = value
        .rsplit_once('.')
        .is_some_and(|(_, end)| end.len() <= 4 && end.bytes().all(|b| b.is_ascii_lowercase()));
    (has_extension && value.contains('/'))
        || rest.starts_with(['(', '[', '<'])
        || is_member
        || value.starts_with('&')
}

/// Letters mixed with digits or odd signs, or with more changes of case than a name has.
pub(crate) fn looks_random(value: &str) -> bool {
    let has = |test: fn(char) -> bool| value.chars().any(test);
    let case_changes = value
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    has(char::is_alphabetic)
        && (has(|c| c.is_ascii_digit() || "!@#$%^*+".contains(c)) || case_changes.count() * 5 > value.len())
}

//! What a name says about the value beside it.

use crate::judge::{is_among, words};

/// A name is looked at only if it holds one of these, in any letter case.
pub(crate) const KEYWORDS: [&str; 27] = [
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "cred",
    "auth",
    "phrase",
    "mnemonic",
    "psk",
    "salt",
    "pepper",
    "_pat",
    "sig=",
    "signature=",
    "appid=",
    "code=",
    "sessid",
    "bearer",
    "login",
    "_seed",
    "kennwort",
    "senha",
    "contraseña",
    "密码",
    "パスワード",
    "пароль",
];

/// The surer the name, the less is asked of the value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Words that a person chose.
    Phrase,
    /// Anything that a person chose.
    Password,
    /// Mostly generated.
    Secret,
    /// As often as not something else, so the value must be long and generated.
    Doubtful,
}

/// They may follow the word that counts: `SECRET_KEY_BASE`, `DB_PASSWORD_PROD`.
const SUFFIXES: [&str; 16] = [
    "base", "data", "value", "plain", "string", "str", "hex", "b", "prod", "dev", "staging", "test", "live",
    "old", "new", "v",
];

const PASSWORDS: [&str; 9] = [
    "password",
    "passwd",
    "passwort",
    "passcode",
    "storepass",
    "keypass",
    "rootpw",
    "requirepass",
    "sshpass",
];
const FOREIGN_PASSWORDS: [&str; 4] = ["contraseña", "密码", "パスワード", "пароль"];

const SECRET_KEYS: &str = "api access secret private encryption account master license app auth shared preshared subscription admin";

/// Keys and tokens that open nothing.
const HARMLESS: &str = "public pub publishable cache primary foreign partition sort row object idempotency site \
                        host gpg page next continuation sync design color websocket socket cancellation dedup lookup storage";

/// What a secret has, and is not.
const PROPERTIES: &str = "id name file path dir url uri arn hash hasher hashers version type address header env \
                          field regex pattern policy length min max reset command algorithm encryption";

/// `earlier` is the word before it, for names like "API key". `is_parameter` says that it is in a URL's query.
pub(crate) fn kind(name: &str, earlier: &str, is_parameter: bool) -> Option<Kind> {
    if !name.is_ascii() {
        return FOREIGN_PASSWORDS.iter().any(|word| name.ends_with(word)).then_some(Kind::Password);
    }
    let is_suffix = |word: &&str| SUFFIXES.iter().any(|suffix| suffix.eq_ignore_ascii_case(word));
    let parts = words(earlier).chain(words(name)).filter(|word| !is_suffix(word));
    let [first, before, last] = parts.fold([""; 3], |[_, first, before], word| [first, before, word]);
    let is_harmless = || is_among(first, HARMLESS) || is_among(before, HARMLESS);
    match last.to_ascii_lowercase().as_str() {
        "mnemonic" | "psk" => Some(Kind::Phrase),
        "seed" if is_among(before, "wallet") => Some(Kind::Phrase),
        "phrase" => is_among(before, "pass seed recovery secret backup").then_some(Kind::Phrase),
        "pass" | "passe" | "pw" | "pwd" | "senha" | "kennwort" => Some(Kind::Password),
        "apikey" | "accesskey" | "secretkey" | "privatekey" | "bearer" | "credential" | "credentials"
        | "creds" => Some(Kind::Secret),
        "auth" if name.len() > last.len() || name == "AUTH" => Some(Kind::Secret),
        "auth" | "authorization" | "pat" | "salt" | "pepper" | "login" => Some(Kind::Doubtful),
        "sig" | "signature" | "appid" | "code" => is_parameter.then_some(Kind::Doubtful),
        "key" if is_parameter && name.len() == last.len() => Some(Kind::Secret),
        "sitekey" | "signingkey" | "pubkey" | "publickey" => None,
        "key" if is_among(before, SECRET_KEYS) => (!is_harmless()).then_some(Kind::Secret),
        word if word.ends_with("passphrase") => Some(Kind::Phrase),
        word if PASSWORDS.iter().any(|ending| word.ends_with(ending)) => Some(Kind::Password),
        word if word.ends_with("secret") => Some(Kind::Secret),
        word if word.ends_with("token") => (!is_harmless()).then_some(Kind::Secret),
        word if word.ends_with("key") || word.ends_with("sessid") => {
            (!is_harmless()).then_some(Kind::Doubtful)
        }
        _ if name.contains(char::is_lowercase) => None,
        // Variables' names are looser: `DBPASS`, `API_KEYS`, `TOKEN_GITHUB`.
        "bypass" | "compass" => None,
        word if word.ends_with("pass") => Some(Kind::Password),
        "keys" | "tokens" | "secrets" => (!is_harmless()).then_some(Kind::Doubtful),
        _ if is_among(last, PROPERTIES) => None,
        _ if before == "PASSWORD" => Some(Kind::Secret),
        _ => (matches!(before, "TOKEN" | "SECRET") || (first, before) == ("API", "KEY"))
            .then_some(Kind::Doubtful),
    }
}

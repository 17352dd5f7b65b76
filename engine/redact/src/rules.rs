//! What counts as a secret.

pub(crate) struct Rule {
    /// The pattern is tried only on text that holds one of these, in any letter case.
    pub(crate) keywords: &'static [&'static str],
    /// Its last group that matched is the candidate, or else the whole match.
    pub(crate) pattern: &'static str,
    /// Judges the candidate, given the part of the match before it.
    pub(crate) is_secret: fn(before: &str, candidate: &str) -> bool,
}

pub(crate) const RULES: [Rule; 13] = [
    Rule {
        keywords: &["private key"],
        // Without an end line, the block runs as far as its base64 does.
        pattern: r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:[^-]|-[^-])*-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{16,})+)",
        is_secret: |_, _| true,
    },
    Rule {
        keywords: &[
            "sk-",
            "k_live_",
            "k_test_",
            "whsec_",
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "xox",
            "xapp-",
            "aiza",
            "ya29.",
            "gocspx-",
            "npm_",
            "pypi-",
            "hf_",
            "gsk_",
            "xai-",
            "dop_v1_",
            "shpat_",
            "sg.",
        ],
        pattern: r"(?-u:\b)(?:(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|AIza|ya29\.|GOCSPX-|pypi-|dop_v1_|shpat_)[A-Za-z0-9_-]{16,}|(?:npm_|hf_|gsk_|xai-)[A-Za-z0-9]{30,}|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,})",
        // `sk-learn-compatible-estimator` is a name.
        is_secret: |_, key| {
            key.split('-').any(|part| part.len() >= 16) || key.contains(|c: char| c.is_ascii_digit())
        },
    },
    Rule {
        keywords: &["akia", "asia"],
        pattern: r"(?-u:\b)A[KS]IA[A-Z0-9]{16}(?-u:\b)",
        is_secret: |_, _| true,
    },
    Rule {
        keywords: &["eyj"],
        pattern: r"(?-u:\b)eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
        is_secret: |_, _| true,
    },
    Rule {
        keywords: &["://"],
        pattern: r#"://[^\s:/"'`]*:([^\s"'`,]+)@|hooks\.slack\.com/services/([A-Za-z0-9/]{20,})"#,
        // In `https://host:8080/a@b` the colon starts a port.
        is_secret: |_, password| {
            !is_placeholder(password)
                && password.split_once('/').is_none_or(|(port, _)| port.parse::<u16>().is_err())
        },
    },
    Rule {
        keywords: &["bearer", "authorization"],
        pattern: r#"(?i-u:\bbearer|\bauthorization["']?\s*[:=]\s*["']?(?:basic|token))[ \t]+([A-Za-z0-9._~+/-]{8,}=*)"#,
        is_secret: |before, token| looks_random(token) || before.to_lowercase().starts_with("authorization"),
    },
    Rule {
        keywords: &["pass", "pw", "secret", "token", "key", "credential"],
        pattern: concat!(
            r"(?i-u:[a-z0-9_-]*(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|credentials?))",
            r#"(?:\\?["'`]\]?|\*\*|: ?&?[Ss]tr(?:ing)?)?[ \t]*(?::=|=>|[:=])(?:\*\*)?[ \t]*"#,
            r#"(?:\\?"([^"\n]*[^"\n\\])\\?"|'([^'\n]+)'|`([^`\n]+)`|([A-Za-z]+)[ \t]*(?mR:$)|([^\s"'`=:][^\s"'`]*?)(?:[,;.)}\\]*(?:[\s"'`]|$)|&[A-Za-z_]+=))"#,
        ),
        is_secret: is_assigned_secret,
    },
    Rule {
        keywords: &["--pass", "--token", "--secret", "-key", "-secret", "-token"],
        pattern: r#"--(?:password|passwd|pass|(?:access-|auth-|api-)?token|(?:client-)?secret|api-key)[ \t]+(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`-][^\s"'`]*))"#,
        is_secret: |before, value| !is_placeholder(value) && (is_quoted(before) || looks_random(value)),
    },
    Rule {
        keywords: &["curl", "mysql", "mariadb", "sshpass", "login", "redis-cli"],
        pattern: r#"(?:curl[^\n|;&]*? (?:-u|--user) ?["']?[^\s:"']+:|(?:mysql|mariadb)[^\n|;&]*? -p["']?|(?:sshpass|(?:docker|podman|az|registry) login[^\n|;&]*?) -p ["']?|sshpass -p|redis-cli[^\n|;&]*? -a ["']?)([^\s"'`]+)"#,
        is_secret: |_, value| !is_placeholder(value),
    },
    Rule {
        keywords: &["password", "passphrase", "secret", "token", "key", "identified"],
        pattern: concat!(
            r"(?i-u:\b(?:identified by|password|passphrase|secret|(?:design )?token|(?:api|access|secret|license) key)",
            r"(?:(?: (?:for|of|to|on)(?: [a-z0-9.-]+){1,3}?)? (?:is now|is|was|to))?(?::?[ \t]+|:?[ \t]*\r?\n\s*))",
            r#"(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|([^\s"'`]*[^\s"'`,;.):]))"#,
        ),
        is_secret: |before, value| {
            is_spoken_secret(before, value) && (is_quoted(before) || looks_random(value))
        },
    },
    Rule {
        keywords: &["password", "passphrase"],
        pattern: concat!(
            r"(?i-u:\bpass(?:word|phrase)(?: (?:for|of|to|on)(?: [a-z0-9.-]+){1,3})? (?:is now|is|was):? )",
            r#"(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|([^\s"'`]*[0-9][^\s"'`]*[^\s"'`,;.)])|([A-Za-z0-9]+)[.,;]?[ \t]*(?mR:$))"#,
        ),
        is_secret: |before, value| is_spoken_secret(before, value) && !is_description(value),
    },
    Rule {
        keywords: &["password", "secret", "token", "_key", "apikey"],
        // A name and its value, set apart by something other than an equals sign.
        pattern: concat!(
            r"(?i-u:(?:_password|<password|[_<]secret|[_<]token|(?:api|access|secret|private)_?key)",
            r#"(?:>|["'], ?["']|["']?\s+value: ["']?|[ \t]+(?:--body |-b )?["']?))([^\s"'`<,;)]+)"#,
        ),
        is_secret: |_, value| {
            let has_digit = value.contains(|c: char| c.is_ascii_digit());
            value.len() >= 8
                && has_digit
                && looks_random(value)
                && !is_placeholder(value)
                && !value.contains(['=', '('])
        },
    },
    Rule {
        keywords: &["cookie:"],
        pattern: r#"(?i-u:\bcookie): ?([A-Za-z0-9_.-]+=[^\n"'`]{8,})"#,
        is_secret: |_, cookies| looks_random(cookies),
    },
];

/// `NAME = value`, in a shell, a config or code. The surer the name, the less is asked of the value.
fn is_assigned_secret(before: &str, value: &str) -> bool {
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
fn is_spoken_secret(before: &str, value: &str) -> bool {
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
fn is_description(word: &str) -> bool {
    const ENDINGS: [&str; 10] = ["ed", "ing", "ly", "ble", "al", "ive", "ory", "ous", "ent", "en"];
    const WORDS: [&str; 9] =
        ["correct", "incorrect", "invalid", "unknown", "strong", "secure", "insecure", "simple", "private"];
    word.bytes().all(|byte| byte.is_ascii_lowercase())
        && (WORDS.contains(&word) || ENDINGS.iter().any(|end| word.ends_with(end)))
}

fn is_quoted(before: &str) -> bool {
    before.ends_with(['"', '\'', '`'])
}

/// It stands for a secret that is kept elsewhere, or for none.
fn is_placeholder(value: &str) -> bool {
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
fn looks_random(value: &str) -> bool {
    let has = |test: fn(char) -> bool| value.chars().any(test);
    let case_changes = value
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    has(char::is_alphabetic)
        && (has(|c| c.is_ascii_digit() || "!@#$%^*+".contains(c)) || case_changes.count() * 5 > value.len())
}

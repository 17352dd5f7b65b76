//! Where a secret may stand.

use crate::judge::{
    is_assigned_secret, is_description, is_placeholder, is_quoted, is_spoken_secret, looks_random,
};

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

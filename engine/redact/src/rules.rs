//! Places where a secret stands with no name before it.

use crate::judge::{is_generated, is_odd, is_placeholder, is_strong};

pub(crate) struct Rule {
    /// The pattern is tried only on text that holds one of these, in any letter case.
    pub(crate) keywords: &'static [&'static str],
    /// Its last group that matched is the candidate, or else the whole match.
    pub(crate) pattern: &'static str,
    pub(crate) is_secret: fn(candidate: &str) -> bool,
}

/// A shell's word, with or without quotes.
macro_rules! argument {
    () => {
        r#"(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`-][^\s"'`]*))"#
    };
}

fn is_given(value: &str) -> bool {
    !is_placeholder(value)
}

pub(crate) const RULES: [Rule; 19] = [
    Rule {
        keywords: &["private key"],
        // Without one of its two marks, the block runs as far as its base64 does.
        pattern: concat!(
            r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:[^-]|-[^-])*-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
            r"|(?:\s*[A-Za-z-]+: [^\n]*)*(?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{16,})+)",
            r"|(?:[A-Za-z0-9+/=]{16,}(?:\s|\\[nr])+)+(?:[A-Za-z0-9+/=]+(?:\s|\\[nr])+)?-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
        ),
        is_secret: |block| {
            block.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| is_generated(word) || is_odd(word))
        },
    },
    Rule {
        keywords: &["private-lines"],
        pattern: r"Private-Lines: [0-9]+\s+([A-Za-z0-9+/=]{16,}(?:\s+[A-Za-z0-9+/=]{8,})*)",
        is_secret: |_| true,
    },
    Rule {
        keywords: &["://"],
        pattern: r#"://(?:[^\s:/"'`]*:([^\s"'`,]+)|([A-Za-z0-9_-]{20,}))@"#,
        // In `https://host:8080/a@b` the colon starts a port.
        is_secret: |password| {
            is_given(password)
                && password.split_once('/').is_none_or(|(port, _)| port.parse::<u16>().is_err())
        },
    },
    Rule {
        keywords: &["@tcp(", "oracle:", "sqlplus", ":5432:"],
        pattern: r#":([^\s:"'`]+)@tcp\(|(?:oracle:[a-z]+:|sqlplus )[A-Za-z0-9_]+/([^\s"'`@]+)|:5432:[^\s:]+:[^\s:]+:([^\s"'`]+)"#,
        is_secret: is_given,
    },
    Rule {
        keywords: &["authorization"],
        pattern: r#"(?i-u:authorization\\?["']?[ \t]*[:=,][ \t]*\\?["']?[a-z][a-z-]{2,20})[ \t]+([A-Za-z0-9._~+/:|-]{8,}=*)"#,
        is_secret: |token| is_odd(token),
    },
    Rule {
        keywords: &["cookie:", "-cookie "],
        pattern: r#"(?i-u:\bcookie)(?:: ?| ["']?)([A-Za-z0-9_.-]+=[^\n"'`]{8,})"#,
        is_secret: |cookies| {
            cookies.split([';', '=']).any(|value| is_odd(value.trim()) || is_generated(value))
        },
    },
    Rule {
        keywords: &["curl"],
        pattern: r#"curl(?:[^\n|;&]|\\\n)*? (?:-u|--user) ?["']?(?:[^\s:"']+:([^\s"'`]+))"#,
        is_secret: is_given,
    },
    Rule {
        keywords: &["mysql", "mariadb"],
        pattern: concat!(r"(?:mysql|mariadb)[^\n|;&]*? -p", argument!()),
        // `docker run --name mysql -p3306:3306`
        is_secret: |value| {
            is_given(value) && value.split_once(':').is_none_or(|(port, _)| port.parse::<u16>().is_err())
        },
    },
    Rule {
        keywords: &["sshpass", " login ", "redis-cli", "sqlcmd", "mongo", "ldap", "mosquitto_", "htpasswd"],
        pattern: concat!(
            r"(?:sshpass -p ?|(?:(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|export|import)? )[^\n|;&]*? -p ",
            r"|redis-cli[^\n|;&]*? -a |(?:sqlcmd|mosquitto_[ps]ub)[^\n|;&]*? -P |ldap[a-z]+ [^\n|;&]*?-w ",
            r"|htpasswd -[a-zA-Z]*b[a-zA-Z]* [^\s]+ [^\s]+ )",
            argument!(),
        ),
        is_secret: is_given,
    },
    Rule {
        keywords: &[
            "zip ",
            "7z",
            "rar ",
            "keygen",
            "keychain",
            "smbclient",
            "lftp",
            "net user",
            "add_user",
            "alias set",
        ],
        pattern: concat!(
            r"(?:zip [^\n|;&]*?-P |(?-u:\b)(?:7za?|unrar|rar) [^\n|;&]*?-p|ssh-keygen [^\n|;&]*?-[NP] |-keychain -p ",
            r#"|smbclient [^\n|;&]*?-U ["']?[^\s%]+%|lftp [^\n|;&]*?-u ["']?[^\s,]+,"#,
            r"|(?-u:\b)net user [^\s]+ |rabbitmqctl add_user [^\s]+ |mc alias set(?: [^\s]+){3} )",
            argument!(),
        ),
        is_secret: is_given,
    },
    Rule {
        keywords: &[" -p "],
        // After a user's name, in any program.
        pattern: concat!(r" -(?:u|-user|-username) [^\s]+ -p ", argument!()),
        is_secret: |value| is_odd(value) && !value.contains(':'),
    },
    Rule {
        keywords: &["sudo -s", "chpasswd", "-stdin", "--with-token"],
        pattern: concat!(
            r"(?:echo(?: -n)?|printf) ",
            argument!(),
            r" ?\| ?(?:sudo -S|(?:sudo )?chpasswd|[^\n|;&]*(?:--password-stdin|--with-token))",
        ),
        is_secret: |value| is_given(value.rsplit(':').next().unwrap_or(value)),
    },
    Rule {
        keywords: &["identified ", "securestring"],
        pattern: r#"(?i-u:identified (?:with [a-z0-9_]+ )?by|to-securestring(?: -string)?) (?:"([^"\n]+)"|'([^'\n]+)')"#,
        is_secret: is_given,
    },
    Rule {
        keywords: &["auth=(", "auth(", "login(", "credential(", "credentials("],
        pattern: r#"(?i-u:auth=?|login|credentials?)\([^\n,()]+, ?(?:"([^"\n]+)"|'([^'\n]+)')"#,
        is_secret: is_odd,
    },
    Rule {
        keywords: &["connect(", "connection(", "mysqli(", "pdo(", ".begin(", ".sign(", ".verify(", "user("],
        // A later argument that has a digit or a sign in it.
        pattern: r#"(?i-u:connect|connection|mysqli|pdo|\.begin|\.sign|\.verify|user)\([^\n()]+?, ?["']([^\s"']*[0-9!#$%&*][^\s"']*)["']"#,
        is_secret: |value| {
            is_strong(value) || (value.len() >= 8 && is_odd(value) && !value.contains(['.', ':', '/', '=']))
        },
    },
    Rule {
        keywords: &[" / "],
        // An account's address and its password.
        pattern: r"@[A-Za-z0-9.-]+\.[a-z]{2,}`? / `?([^\s`]*[^\s`,.;)])",
        is_secret: is_odd,
    },
    Rule {
        keywords: &["credentials ", "credentials:", "creds", "login:", "login is", "in with ", "in as "],
        // A user's name and a password, in that order.
        pattern: r"(?i-u:credentials|creds|login|(?:log|sign) ?in)(?: are| is| with| as)?:? [A-Za-z0-9@._`-]+(?: ?/ ?|:| and )`?([^\s`]*[^\s`,.;)])",
        is_secret: is_odd,
    },
    Rule {
        keywords: &["as the pass", "as my pass", "as pass", "is the pass", "is my pass", "for the pass"],
        pattern: r#"([^\s"'`]+)["'`]? (?:as|is|for) (?:the |my )?pass(?:word|phrase)"#,
        is_secret: is_odd,
    },
    Rule {
        keywords: &["pin is", "pin:", "pin code"],
        pattern: r"(?-u:\b(?:(?i:pin(?: code)? is:?|pin code:)|PIN:)) ([0-9]{4,8})(?-u:\b)",
        is_secret: |_| true,
    },
];

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::Regex;

use crate::rules::{RULES, Rule};
use crate::{MASK, named, names, shapes};

/// How far beyond a cut the text is read, to know a secret that begins before it.
const BEYOND_CUT: usize = 64 << 10;

const SHORT_TEXT: usize = 256;

/// Enough for all the words that one name reaches, and it keeps the work linear.
const PASSES: usize = 16;

/// A longer value is not searched a second time, which keeps the scan linear.
const RESCAN_LIMIT: usize = 512;

/// Most text holds no keyword, and a short run needs few rules, so each is compiled on first use.
struct Scanner {
    keywords: AhoCorasick,
    /// `None` for a part of a name.
    rule_of_keyword: Vec<Option<usize>>,
    patterns: Vec<OnceLock<Regex>>,
}

/// Each keyword, with its rule.
fn keywords() -> impl Iterator<Item = (&'static str, Option<usize>)> {
    let of_rules = RULES
        .iter()
        .enumerate()
        .flat_map(|(index, rule)| rule.keywords.iter().map(move |word| (*word, Some(index))));
    names::KEYWORDS.into_iter().map(|word| (word, None)).chain(of_rules)
}

static SCANNER: LazyLock<Scanner> = LazyLock::new(|| {
    let (keywords, rule_of_keyword): (Vec<&str>, _) = keywords().unzip();
    let keywords = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::DFA))
        .ascii_case_insensitive(true)
        .build(keywords)
        .expect("a few short keywords");
    Scanner { keywords, rule_of_keyword, patterns: RULES.iter().map(|_| OnceLock::new()).collect() }
});

/// Where the secrets are, in order of their starts. They may overlap.
fn find(text: &str) -> Vec<Range<usize>> {
    // Many runs mask only a project's name, which is not worth building the scanner for.
    let is_plain = text.len() <= SHORT_TEXT && LazyLock::get(&SCANNER).is_none() && {
        let lower = text.to_ascii_lowercase();
        !keywords().any(|(word, _)| lower.contains(word))
    };
    let mut found = if is_plain { Vec::new() } else { near_keywords(text) };
    shapes::find(text, &mut found);
    found.sort_by_key(|range| range.start);
    found
}

fn near_keywords(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut applies, mut done) = (Vec::new(), [false; RULES.len()], 0);
    for hit in SCANNER.keywords.find_overlapping_iter(text) {
        match SCANNER.rule_of_keyword[hit.pattern().as_usize()] {
            Some(rule) => applies[rule] = true,
            None if hit.start() < done => {}
            None => {
                let name = named::name_around(text, hit.range());
                let secret = named::find(text, name.clone());
                done = secret.as_ref().unwrap_or(&name).end;
                found.extend(secret);
            }
        }
    }
    for (index, rule) in RULES.iter().enumerate().filter(|(index, _)| applies[*index]) {
        let pattern = SCANNER.patterns[index]
            .get_or_init(|| Regex::new(rule.pattern).expect("tests compile every rule"));
        apply(rule, pattern, text, &mut found);
    }
    found
}

fn apply(rule: &Rule, pattern: &Regex, text: &str, found: &mut Vec<Range<usize>>) {
    let mut from = 0;
    while let Some(captures) = pattern.captures_at(text, from) {
        let Some(value) = captures.iter().flatten().last() else { break };
        from = value.end();
        if (rule.is_secret)(value.as_str()) {
            found.push(value.range());
        } else if value.start() > captures.get_match().start() && value.len() <= RESCAN_LIMIT {
            // What was no secret may hold one: `http://proxy:80/ftp://me:…@host`.
            from = value.start();
        }
    }
}

/// Whether [`mask`] would change the text.
pub fn has_secret(text: &str) -> bool {
    !find(text).is_empty()
}

/// The text with each secret replaced by `[redacted]`.
pub fn mask(text: &str) -> Cow<'_, str> {
    mask_start(text, text.len())
}

/// The first `bytes` of the text, masked. A secret that the cut goes through is masked too.
pub fn mask_start(text: &str, bytes: usize) -> Cow<'_, str> {
    let mut masked = match mask_once(text, bytes) {
        Cow::Owned(masked) => masked,
        untouched => return untouched,
    };
    // With one secret gone, its name can point to the next.
    for _ in 1..PASSES {
        match mask_once(&masked, masked.len()) {
            Cow::Owned(again) => masked = again,
            Cow::Borrowed(_) => break,
        }
    }
    Cow::Owned(masked)
}

fn mask_once(text: &str, bytes: usize) -> Cow<'_, str> {
    let kept = &text[..text.floor_char_boundary(bytes)];
    let mut found = find(&text[..text.floor_char_boundary(bytes.saturating_add(BEYOND_CUT))]);
    found.retain(|secret| secret.start < kept.len());
    if found.is_empty() {
        return Cow::Borrowed(kept);
    }
    let (mut masked, mut copied) = (String::with_capacity(kept.len()), 0);
    for secret in found {
        if secret.start >= copied {
            masked.extend([&kept[copied..secret.start], MASK]);
        }
        copied = copied.max(secret.end);
    }
    masked.push_str(kept.get(copied..).unwrap_or_default());
    Cow::Owned(masked)
}

/// The answer, or the mask if it is a secret that only its question gives away.
pub fn mask_answer<'a>(question: &str, answer: &'a str) -> &'a str {
    if named::is_secret_answer(question, answer) { MASK } else { answer }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_their_surroundings_kept() {
        // Keys are put together here, so that no scanner takes this file for a leak.
        let key = |prefix: &str, length: usize| {
            format!("{prefix}{}", &"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(4)[..length])
        };
        let secrets = [
            ("use § now", key("sk-ant-api03-", 60)),
            ("(§)", key("sk-proj-", 48)),
            ("密钥§。", key("ghp_", 36)),
            ("§", key("github_pat_", 82)),
            ("§", key("xoxb-1234-", 24)),
            ("§", key("sk_live_", 24)),
            ("§", key("AIza", 35)),
            ("id §.", format!("AKIA{}", "Q7".repeat(8))),
            ("§", format!("{}.{}.{}", key("eyJ", 17), key("eyJ", 30), key("", 43))),
            (
                "a\n§\nb",
                format!("-----BEGIN RSA {0}-----\n{1}\n-----END RSA {0}-----", "PRIVATE KEY", key("", 64)),
            ),
            ("cut off: §", format!("-----BEGIN {}-----\n{}\n{}", "PRIVATE KEY", key("", 64), key("", 20))),
            ("export DB_PASSWORD=§ && run", "plum-47-canary".into()),
            ("PGPASSWORD=§ psql", "hunter".into()),
            ("DB_PASS='§'", "two words".into()),
            (r#"{"apiKey": "§", "n": 1}"#, "plum47canary".into()),
            (r#"{\"password\":\"§\"}"#, "plum47canary".into()),
            ("client_secret: §\nnext: 1", "plum-47-canary".into()),
            ("db:\n  password: §\n", "swordfish".into()),
            ("password=§", "swordfish".into()),
            ("AWS_SECRET_ACCESS_KEY = §", key("", 30) + "/+x"),
            ("STRIPE_KEY=§", key("", 24)),
            ("cache_key: password=§", "plum47".into()),
            ("postgres://app:§@db/x", "plum-47-canary".into()),
            ("redis://:§@cache:6379", "p@ss/w0rd".replace('/', "%2F")),
            ("https://x.test/?access_token=§&page=2", key("", 20)),
            ("curl -H 'Authorization: Bearer §' x", key("", 24)),
            ("Authorization: Basic §", "YWRtaW46aHVudGVy".into()),
            ("curl -u admin:§ https://x.test", "hunter2".into()),
            ("login --password § --verbose", "hunter2".into()),
            ("PASSWORD=\"§\" or § again", "Plum47!canary".into()),
            ("curl -u a:§ one and curl -u b:§ two", "hunter2".into()),
            ("mysql -u root -p§ shop", "hunter2".into()),
            ("The password is §.", "plum-47-canary".into()),
            ("the password for staging is `§`", "correct horse".into()),
            ("my API key is §, thanks", key("", 20)),
            ("here's my API key: §", key("", 20)),
            ("Here is the token\n§", key("", 20)),
            ("use password \"§\" for staging", "plumcanary".into()),
            ("login is admin / password § now", "plum47canary".into()),
            ("my password is §", "plumcanary".into()),
            ("set the password for the admin to §.", "plum47canary".into()),
            ("pw: §", "plum47canary".into()),
            ("os.environ[\"API_KEY\"] = \"§\"", "plum47canary".into()),
            ("const password: string = \"§\"", "plumcanary".into()),
            ("define('DB_PASSWORD', '§')", "plum47canary".into()),
            ("CREATE USER app WITH PASSWORD '§'", "plumcanary".into()),
            ("CREATE USER app IDENTIFIED BY '§';", "plumcanary".into()),
            ("ENV DB_PASSWORD §", "plum47canary".into()),
            ("<password>§</password>", "plum47canary".into()),
            ("- name: DB_PASSWORD\n  value: §", "plum47canary".into()),
            ("Server=db;Pwd=§;", "plum47canary".into()),
            ("Cookie: §", "sessionid=plum47canary".into()),
            ("aws configure set aws_secret_access_key §", key("", 40)),
            ("gh secret set API_TOKEN --body §", "plum47canary".into()),
            ("docker login -u me -p §", "plum47canary".into()),
            ("redis-cli -h cache -a § ping", "plum47canary".into()),
            ("postgres://app:§@db/x", "p@ss/47canary".into()),
        ];
        for (template, secret) in secrets {
            let masked = mask(&template.replace('§', &secret)).into_owned();
            assert_eq!(masked, template.replace('§', MASK));
            assert!(!has_secret(&masked), "masking is not stable: {masked}");
        }
    }

    #[test]
    fn look_alikes_stay() {
        for text in [
            "commit dc14c4f0ff3920b7dcd6ac6961d75a9913a1a2d2 and 01a2ac96-464a-7af3-87bd-667d1ce261d9",
            "the task-list-with-a-very-long-name-2024 and risk-assessment-for-the-next-quarter",
            "max_tokens = 4096, token_limit: 12000, \"input_tokens\": 123456789",
            "password: String, token: Option<String>, secret: &str",
            "let token = lexer.next_token(); password = form.password",
            "API_KEY=$API_KEY TOKEN=${TOKEN} PASSWORD=<your-password> SECRET={{ vault.secret }}",
            "api_key = os.environ[\"API_KEY\"]",
            "The password is required. The token is expired, and the secret is base64-encoded.",
            "Password: must be rotated every month",
            "key: value, primary_key = id, cache_key = user-42",
            "https://example.com:8080/a@b and git@example.com:acme/app.git",
            "use Bearer authentication; Authorization: Bearer <token>",
            "tests pass: 12345678, PWD=/home/dev, bypass=enabled123",
            "mkdir -p build; docker run -u 1000:1000 app",
            "Password: argon2id, never bcrypt. The design token is color-primary-500.",
            "The password is incorrect.\nThe password is rotated\nThe password is stored in the vault.",
            "Fix the password reset flow in the password `strength` meter, and the token refresh in v2.",
            "Set API_KEY before running, and rotate DB_PASSWORD quarterly. See token src/auth2/token.rs",
            "Open the login page, then run mkdir -p build",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn a_question_can_give_its_answer_away() {
        assert_eq!(mask_answer("Which Password?", "plum47canary"), MASK);
        assert_eq!(mask_answer("Which token format?", "opaque"), "opaque");
        assert_eq!(mask_answer("Which password hash?", "argon2id"), "argon2id");
        assert_eq!(mask_answer("Which bucket?", "plum47canary"), "plum47canary");
    }

    #[test]
    fn every_rule_compiles() {
        for rule in RULES {
            Regex::new(rule.pattern).unwrap();
        }
    }
}

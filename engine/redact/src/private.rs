//! Text that is no secret, but has no place in a record that may be shared.

use std::sync::LazyLock;

use regex::Regex;

/// First folders that make a path a file's, whatever stands around it.
const FILE_ROOTS: [&str; 19] = [
    "home",
    "Users",
    "root",
    "tmp",
    "var",
    "etc",
    "usr",
    "opt",
    "mnt",
    "media",
    "srv",
    "private",
    "Volumes",
    "Library",
    "Applications",
    "nix",
    "proc",
    "workspace",
    "workspaces",
];

/// A longer span between backticks is code, not the name of something.
const INLINE_CODE_LIMIT: usize = 160;

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("tests compile every pattern")
}

/// Whether the text holds an absolute path of any platform. An HTTP route is not one, when it starts
/// like an API's or a word beside it says so.
pub fn has_absolute_path(text: &str) -> bool {
    static UNMISTAKABLE: LazyLock<Regex> = LazyLock::new(|| {
        compiled(r"(?-u:\b)[A-Za-z]:(?:\\|/[^/\s])|\\\\[A-Za-z0-9._-]+\\[A-Za-z0-9]|(?i)file:/")
    });
    static ROOTED: LazyLock<Regex> = LazyLock::new(|| {
        compiled(
            r#"(?:^|[\s"'`(\[<=:,;>@]|[^\x00-\x7F\w]|\p{Han}|\p{Hiragana}|\p{Katakana})(/([\w.@+-]+)/[^\s"'`),;]*)"#,
        )
    });
    UNMISTAKABLE.is_match(text)
        || ROOTED.captures_iter(text).any(|found| {
            let Some(path) = found.get(1) else { return false };
            let before =
                text[..path.start()].split(|c: char| !c.is_alphabetic()).rfind(|word| !word.is_empty());
            let after = text[path.end()..].split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
            FILE_ROOTS.contains(&&found[2]) || !is_route(&found[2], [before, after])
        })
}

fn is_route(first_part: &str, neighbours: [Option<&str>; 2]) -> bool {
    let is_version = first_part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    let says_route = |word: &str| {
        ["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&word)
            || ["endpoint", "route", "url"].iter().any(|noun| word.to_lowercase().starts_with(noun))
    };
    first_part == "api" || is_version || neighbours.into_iter().flatten().any(says_route)
}

/// Whether the text holds an e-mail address.
pub fn has_email_address(text: &str) -> bool {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| compiled(r"[\w.%+-]+@(?:[\w-]+\.)+(\p{Alphabetic}{2,})\b"));
    // `icon@2x.png` is a file.
    ADDRESS.captures_iter(text).any(|found| !["png", "jpg", "svg", "webp", "service"].contains(&&found[1]))
}

/// Whether the text holds a fenced block, a long inline span, or several lines that read as code.
pub fn has_code_block(text: &str) -> bool {
    let reads_as_code = |line: &&str| {
        let is_list_item = line.trim_start().starts_with(['-', '*', '•']);
        !is_list_item
            && (line.trim_end().ends_with([';', '{', '}'])
                || line.starts_with(['\t'])
                || line.starts_with("    "))
    };
    let opens_body = |line: &str| line.trim_end().ends_with("):");
    let code_lines =
        text.lines().filter(reads_as_code).count() + text.lines().filter(|line| opens_body(line)).count();
    text.contains("```")
        || text.contains("~~~")
        || text
            .split('`')
            .skip(1)
            .step_by(2)
            .take(text.matches('`').count() / 2)
            .any(|span| span.len() > INLINE_CODE_LIMIT)
        || code_lines >= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(detect: fn(&str) -> bool, yes: &[&str], no: &[&str]) {
        yes.iter().for_each(|text| assert!(detect(text), "missed: {text}"));
        no.iter().for_each(|text| assert!(!detect(text), "flagged: {text}"));
    }

    #[test]
    fn absolute_paths() {
        check(
            has_absolute_path,
            &[
                "/home/dev/x",
                "see `/data/shop/db`.",
                "路径/Users/ana/x",
                r"in C:\Users\ana",
                "D:/work",
                r"\\nas\share",
                "file:///a",
                "GET /etc/passwd",
                "dir=/srv/app",
            ],
            &[
                "src/db.rs",
                "./a/b and ../c/d",
                "read/write/seek",
                "POST /orders/new",
                "the /billing/retry endpoint",
                "/api/v1/users",
                "/healthz",
                "run /review",
                "https://example.com/a/b",
                "1 / 2 / 3",
                "~/.config/app",
            ],
        );
    }

    #[test]
    fn email_addresses() {
        check(
            has_email_address,
            &["ask ana.o+x@mail.example.co.uk."],
            &["react@18.2.0", "@scope/pkg", "icon@2x.png", "user@host"],
        );
    }

    #[test]
    fn code_blocks() {
        check(
            has_code_block,
            &[
                "```rust\nlet a = 1;\n```",
                "fn a() {\n  b();\n}",
                "def a():\n    return 1",
                &format!("`{}`", "x".repeat(200)),
            ],
            &["Set `LIMIT = 3` in `retry.py`; it caps attempts.", "Two reasons:\n- speed;\n- cost;"],
        );
    }
}

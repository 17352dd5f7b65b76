//! Text that is no secret, but has no place in a record that may be shared.

use std::sync::LazyLock;

use regex::Regex;

/// First folders that make a path a file's, whatever stands around it.
const FILE_ROOTS: [&str; 23] = [
    "data",
    "work",
    "scratch",
    "cygdrive",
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

/// Whether the text holds an absolute path of any platform.
///
/// HTTP routes look the same, and refusing one costs a model call. So outside the well-known roots, a
/// path must be deep or name a file, and the text must not speak of routes.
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
            let (path, root) = (found[1].trim_end_matches(['.', '/']), &found[2]);
            let looks_like_file = path.matches('/').count() > 2 || path.contains('.');
            let is_api =
                root == "api" || root.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
            let is_import_alias = found[0].starts_with('@');
            FILE_ROOTS.contains(&root)
                || (looks_like_file && !is_api && !is_import_alias && !speaks_of_routes(text))
        })
}

fn speaks_of_routes(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| {
        ["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&word)
            || ["endpoint", "route", "url", "webhook", "redirect"]
                .iter()
                .any(|noun| word.to_lowercase().starts_with(noun))
    })
}

/// Whether the text holds an e-mail address.
pub fn has_email_address(text: &str) -> bool {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| compiled(r"[\w.%+-]+@(?:[\w-]+\.)+(\p{Alphabetic}{2,})\b"));
    // `icon@2x.png` is a file, and `git@host` a repository.
    ADDRESS.captures_iter(text).any(|found| {
        !["png", "jpg", "svg", "webp", "service"].contains(&&found[1]) && !found[0].starts_with("git@")
    })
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
                "in /company/ana/shop",
                "open /shop/cart.py",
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
                "Users land on /settings/profile.",
                "Send it to /dev/null.",
                "Import @/components/ui/button",
                "The route for it is /auth/github/callback",
            ],
        );
    }

    #[test]
    fn email_addresses() {
        check(
            has_email_address,
            &["ask ana.o+x@mail.example.co.uk."],
            &["react@18.2.0", "@scope/pkg", "icon@2x.png", "user@host", "git@example.com:acme/shop.git"],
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

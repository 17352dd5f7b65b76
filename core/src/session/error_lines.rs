//! Picks the few lines of a failed command's output that say what went wrong.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::{Match, Regex};

const LINE_LIMIT: usize = 5;
const BYTE_LIMIT: usize = 600;

/// The first errors name the cause. The remaining lines go to the last ones, which sum up.
const FIRST_LINES: usize = 3;

const TRACEBACK: &str = "Traceback (most recent call last)";
const CUT_MARK: &str = "…";

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07?|[ -/]*[0-~])").expect("a valid pattern")
});

static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    let words = "errors?|exception|fail(?:ed|ure)?|fatal|panic(?:ked)?|traceback|not found|no such|denied\
                 |cannot|can't|could not|couldn't|unable to|refused|timed out|undefined reference|segmentation fault";
    let names = "[A-Z][A-Za-z]*(?:Error|Exception)|(?:E|TS|CS)[0-9]{3,5}|E(?:NOENT|ACCES|PERM|ADDRINUSE|CONN[A-Z]+|RR)";
    Regex::new(&format!(r"(?-u)\b(?:(?i:{words})|{names})\b")).expect("a valid pattern")
});

pub(super) fn pick(output: &str) -> Option<String> {
    let output = ESCAPE.replace_all(output, "");
    let mut lines = errors(&output);
    if lines.is_empty() {
        lines = last_lines(&output);
    }
    Some(join_within_limit(&lines)).filter(|text| !text.is_empty())
}

fn errors(output: &str) -> VecDeque<&str> {
    let mut kept = VecDeque::new();
    let mut from = 0;
    while let Some(sign) = SIGN.find_at(output, from) {
        from = sign.end();
        if !is_complaint(output, sign) {
            continue;
        }
        let start = memchr::memrchr2(b'\n', b'\r', &output.as_bytes()[..sign.start()]).map_or(0, |at| at + 1);
        let mut rest = &output[start..];
        let mut line = take_line(&mut rest);
        if line.starts_with(TRACEBACK) {
            while rest.starts_with([' ', '\t']) {
                take_line(&mut rest);
            }
            line = take_line(&mut rest);
        } else if line.ends_with(':') {
            // The message is on the next line, as it is after Rust's `panicked at`.
            keep(&mut kept, line);
            line = take_line(&mut rest);
        }
        keep(&mut kept, line);
        from = output.len() - rest.len();
    }
    kept
}

/// Not so in `src/error.rs`, `quick-error` or `0 failed`.
fn is_complaint(output: &str, sign: Match) -> bool {
    let (before, after) = (&output[..sign.start()], &output[sign.end()..]);
    let goes_on =
        after.strip_prefix(['.', '/', '-']).is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    !goes_on && !before.ends_with(['/', '\\', '-']) && !before.ends_with(" 0 ")
}

fn take_line<'a>(rest: &mut &'a str) -> &'a str {
    let (line, after) = rest.split_at(memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len()));
    *rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or_default();
    line.trim()
}

fn keep<'a>(kept: &mut VecDeque<&'a str>, line: &'a str) {
    if !line.is_empty() && !kept.contains(&line) {
        if kept.len() == LINE_LIMIT {
            kept.remove(FIRST_LINES);
        }
        kept.push_back(line);
    }
}

/// The end of a printed key is left out, since masking knows a key by its first line.
fn last_lines(output: &str) -> VecDeque<&str> {
    let is_encoded = |line: &str| {
        line.len() >= 60 && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
    };
    let lines = output.rsplit(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let mut lines: Vec<&str> =
        lines.take_while(|line| !line.contains("-----END ") && !is_encoded(line)).take(LINE_LIMIT).collect();
    lines.reverse();
    lines.into()
}

fn join_within_limit(lines: &VecDeque<&str>) -> String {
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        let share = |later: &&str| (later.len() + 1).min(BYTE_LIMIT / LINE_LIMIT);
        let room = BYTE_LIMIT - text.len() - lines.iter().skip(index + 1).map(share).sum::<usize>();
        let (words, mark) = if line.len() <= room {
            (*line, "")
        } else {
            // Masking comes later, and would not know half a secret: no ASCII word is cut.
            let fitting = &line[..line.floor_char_boundary(room - CUT_MARK.len())];
            (fitting.trim_end_matches(|letter: char| letter.is_ascii_graphic()), CUT_MARK)
        };
        if !words.is_empty() {
            text.extend(words.chars().filter(|&letter| letter == '\t' || !letter.is_control()));
            text.extend([mark, "\n"]);
        }
    }
    text.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(output: &str, expected: &str) {
        assert_eq!(pick(output).unwrap_or_default(), expected);
    }

    #[test]
    fn errors_are_told_from_what_only_names_one() {
        check(
            "Compiling thiserror v2\nCompiling quick-error v1\nread src/error.rs\nok. 3 passed; 0 failed\n\
             \x1b[1m\x1b[31merror[E0308]\x1b[0m: mismatched types\r\n  --> a.rs:1\na.ts(1,2): TS2304 no name\nbye",
            "error[E0308]: mismatched types\na.ts(1,2): TS2304 no name",
        );
    }

    #[test]
    fn a_traceback_gives_its_last_line_and_a_panic_its_message() {
        check(
            "Traceback (most recent call last):\n  File \"a.py\"\n    raise KeyError(x)\napp.Gone: 7\nbye",
            "app.Gone: 7",
        );
        check(
            "thread 'a' panicked at a.rs:1:2:\nno rows\nnote: x",
            "thread 'a' panicked at a.rs:1:2:\nno rows",
        );
    }

    #[test]
    fn of_many_errors_the_first_and_the_last_are_kept_once_each() {
        let output: String = (0..20_000).map(|number| format!("error: {}\n", number / 2)).collect();
        check(&output, "error: 0\nerror: 1\nerror: 2\nerror: 9998\nerror: 9999");
    }

    #[test]
    fn without_an_error_the_last_lines_are_kept() {
        check("1\n2\n3\n\n4\n10%\r\x1b]0;title\x0799%\n \n", "2\n3\n4\n10%\n99%");
        check(" \n\x1b[0m", "");
    }

    #[test]
    fn no_part_of_a_secret_is_kept_without_its_start_or_end() {
        check(&format!("error: bad key sk-{}", "a".repeat(900)), "error: bad key …");
        check(&format!("-----BEGIN KEY-----\n{}\nQQ==\n-----END KEY-----\nbye", "Q".repeat(64)), "bye");
    }

    proptest::proptest! {
        #[test]
        fn any_output_stays_within_the_limits(output in "((error: |Traceback |\x1b\\[)?[a é語:\r]{0,300}\n){0,9}") {
            let kept = pick(&output).unwrap_or_default();
            assert!(kept.len() <= BYTE_LIMIT && kept.lines().count() <= LINE_LIMIT && !kept.contains('\x1b'));
        }
    }
}

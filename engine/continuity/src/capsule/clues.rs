//! Guesses by wording alone, whose results are always marked as derived.

/// A longer request is mostly pasted text, whose rules are not the user's.
const TYPED_BYTES: usize = 3_000;
const SENTENCE_BYTES: usize = 240;

/// The English sentences of a request that forbid or demand something.
pub(super) fn rules(request: &str) -> Vec<&str> {
    let is_rule = |sentence: &&str| {
        let words = sentence.to_lowercase().replace('’', "'");
        let order =
            words.strip_prefix("please ").or(words.strip_prefix("but ")).or(words.strip_prefix("and "));
        let order = order.unwrap_or(&words);
        let is_order =
            ["never ", "don't ", "do not ", "always "].iter().any(|start| order.starts_with(start));
        let is_idiom = order.starts_with("never mind")
            || order.starts_with("don't worry")
            || order.starts_with("don't know");
        (is_order || words.contains(" must "))
            && !is_idiom
            && !words.ends_with('?')
            && words.len() <= SENTENCE_BYTES
    };
    let prose = request.split("```").step_by(2).filter(|_| request.len() <= TYPED_BYTES);
    let lines =
        prose.flat_map(str::lines).filter(|line| !line.starts_with(['>', '\t']) && !line.starts_with("    "));
    let sentences =
        lines.flat_map(|line| line.split_inclusive(". ")).flat_map(|part| part.split_inclusive("? "));
    sentences.map(|sentence| sentence.trim().trim_start_matches(['-', '*', ' '])).filter(is_rule).collect()
}

/// Whether a command line runs tests or another check.
pub(super) fn is_check(command: &str) -> bool {
    const NAMES: [&str; 16] = [
        "test", "tests", "check", "lint", "clippy", "nextest", "pytest", "unittest", "tox", "mypy", "jest",
        "vitest", "tsc", "rspec", "phpunit", "ctest",
    ];
    const READERS: [&str; 10] = ["cat", "cd", "find", "git", "grep", "ls", "mkdir", "rg", "sed", "test"];
    command.lines().take(1).flat_map(|line| line.split(['&', ';'])).any(|part| {
        let words: Vec<&str> = part.split_whitespace().take(4).collect();
        let is_named = |word: &&str| {
            word.rsplit('/')
                .next()
                .and_then(|name| name.split([':', '.']).next())
                .is_some_and(|name| NAMES.contains(&name))
        };
        words.first().is_some_and(|program| !READERS.contains(program)) && words.iter().any(is_named)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_the_users_own_orders() {
        let request = "Add a limit. Don’t touch v1.2 of the API. Why must it retry? Never mind the docs.\n\
                       - It must work offline\n```\nerror: x must be set\n```\n> never quoted";
        assert_eq!(rules(request), ["Don’t touch v1.2 of the API.", "It must work offline"]);
    }

    #[test]
    fn checks_are_told_from_looking_at_tests() {
        for command in ["cargo test -p x", "cd web && npm run test:unit", "python -m pytest", "./test.sh"] {
            assert!(is_check(command), "{command}");
        }
        for command in ["ls tests", "cat test.py", "test -f a", "cd tests && make", "git checkout test"] {
            assert!(!is_check(command), "{command}");
        }
    }
}

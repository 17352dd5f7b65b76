//! An invented code base, from which tool output is cut.

use super::dice::{Dice, Zipf};
use super::vocabulary::{Vocabulary, work_words};

pub(super) struct Language {
    extension: &'static str,
    is_camel_case: bool,
    pub(super) test_command: &'static str,
    pub(super) build_command: &'static str,
    /// The shapes of source lines: `$` stands for a symbol, and `@` for some words.
    lines: &'static [&'static str],
}

const LANGUAGES: [Language; 4] = [
    Language {
        extension: "rs",
        is_camel_case: false,
        test_command: "cargo test",
        build_command: "cargo build --release",
        lines: &[
            "pub fn $($: &str, $: usize) -> Result<()> {",
            "    let $ = $.$()?;",
            "    $.insert(\"$\", $.clone());",
            "    if $.is_empty() { return Err($); }",
            "    // @",
            "use crate::$::$;",
            "}",
            "",
        ],
    },
    Language {
        extension: "py",
        is_camel_case: false,
        test_command: "pytest -q",
        build_command: "ruff check",
        lines: &[
            "def $($: str, $: int = 0) -> None:",
            "    $ = self.$($)",
            "    raise ValueError(f\"@: {$}\")",
            "    for $ in $.$():",
            "    # @",
            "from $ import $, $",
            "    return $",
            "",
        ],
    },
    Language {
        extension: "ts",
        is_camel_case: true,
        test_command: "npm test --",
        build_command: "npm run build",
        lines: &[
            "export async function $($: string, $?: number) {",
            "  const $ = await $.$();",
            "  expect($.$).toBe(\"$\");",
            "  // @",
            "import { $ } from \"./$\";",
            "}",
            "",
        ],
    },
    Language {
        extension: "go",
        is_camel_case: true,
        test_command: "go test -race",
        build_command: "go vet ./...",
        lines: &[
            "func $(ctx context.Context, $ string) error {",
            "\t$, err := $.$(ctx)",
            "\t\treturn fmt.Errorf(\"@: %w\", err)",
            "\tif err != nil {",
            "\t// @",
            "}",
            "",
        ],
    },
];

pub(super) struct Project {
    pub(super) cwd: String,
    pub(super) language: &'static Language,
    pub(super) branches: Vec<String>,
    pub(super) files: Zipf<String>,
    pub(super) symbols: Zipf<String>,
    /// Lines of code.
    pub(super) source: Vec<String>,
    /// Lines of test output.
    pub(super) log: Vec<String>,
    pub(super) errors: Vec<String>,
}

impl Project {
    pub(super) fn new(dice: &mut Dice, vocabulary: &Vocabulary, topic: &str) -> Self {
        let language = dice.pick(&LANGUAGES);
        let symbols = Zipf::new(many(3_000, || identifier(dice, vocabulary, language.is_camel_case)), 20_000);
        let folders = many(25, || {
            format!("{}/{}", dice.pick(&["src", "src", "lib", "tests"]), vocabulary.nouns.draw(dice))
        });
        let paths = many(300, || {
            format!("{}/{}.{}", dice.pick(&folders), identifier(dice, vocabulary, false), language.extension)
        });
        let fixes = many(6, || format!("fix/{}", work_words(dice, 2).join("-")));
        Self {
            cwd: format!("/home/dev/src/{topic}-{}", dice.pick(&["api", "web", "cli", "service", "sdk"])),
            language,
            branches: [vec!["main".to_owned(); 6], fixes].concat(),
            source: many(10_000, || source_line(dice, vocabulary, language, &symbols)),
            log: many(2_000, || {
                let level = dice.pick(&["test", "test", "INFO", "DEBUG", "WARN"]);
                format!("{level} {} {}", symbols.draw(dice), vocabulary.phrase(dice, 4))
            }),
            errors: many(60, || {
                let (message, symbol) = (vocabulary.phrase(dice, 5), symbols.draw(dice));
                format!("error: {message} `{symbol}`\n  --> {}:{}", dice.pick(&paths), dice.between(1..=900))
            }),
            files: Zipf::new(paths, 3_000),
            symbols,
        }
    }
}

pub(super) fn many<T>(count: usize, make: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(make).take(count).collect()
}

pub(super) fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn identifier(dice: &mut Dice, vocabulary: &Vocabulary, is_camel_case: bool) -> String {
    let mut name = vocabulary.nouns.draw(dice).clone();
    for _ in 0..dice.between(0..=2) {
        let part = vocabulary.nouns.draw(dice);
        name += &if is_camel_case { capitalized(part) } else { format!("_{part}") };
    }
    name
}

fn source_line(
    dice: &mut Dice,
    vocabulary: &Vocabulary,
    language: &Language,
    symbols: &Zipf<String>,
) -> String {
    let mut line = String::new();
    for letter in dice.pick(language.lines).chars() {
        match letter {
            '$' => line += symbols.draw(dice),
            '@' => line += &vocabulary.phrase(dice, 7),
            _ => line.push(letter),
        }
    }
    line
}

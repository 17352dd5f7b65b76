//! The phrases that count as signals. `docs/profile.md` gives the gist of each.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What follows in a longer request is most often pasted.
const READ_BYTES: usize = 2_000;

/// One side of working with agents.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the statements say it")]
pub enum Dimension {
    TaskSelection,
    GoalClarity,
    ContextSharing,
    ConstraintSetting,
    WorkDecomposition,
    IterativeSteering,
    CriticalJudgment,
    Verification,
    Application,
    ResponsibleUse,
}

pub(crate) struct Signal {
    pub(crate) dimension: Dimension,
    pub(crate) name: &'static str,
    pub(crate) statement: &'static str,
    phrases: &'static str,
}

pub(crate) const SIGNALS: [Signal; 10] = [
    Signal {
        dimension: Dimension::TaskSelection,
        name: "task selection",
        statement: "Sets which part of the work is the agent's.",
        phrases: r"i['’]ll (handle|do|write|take care of)|i will (handle|do|write|take care of)|leave .{1,40} to me|your (job|task|part) is",
    },
    Signal {
        dimension: Dimension::GoalClarity,
        name: "goal clarity",
        statement: "States the goal, or what counts as done.",
        phrases: r"(the|my|our) (goal|aim|objective) is|so that|done when|acceptance criteria|definition of done|success (means|looks like)",
    },
    Signal {
        dimension: Dimension::ContextSharing,
        name: "context sharing",
        statement: "Gives background, or points at material.",
        phrases: r"for context|for background|some background|(here is|here['’]s) the|see the attached|i (already|have already) tried|we (currently|already) use",
    },
    Signal {
        dimension: Dimension::ConstraintSetting,
        name: "constraint setting",
        statement: "Sets limits on the work.",
        phrases: r"must not|(do not|don['’]t|never) (change|touch|use|add|modify|remove|break|edit)|without (changing|touching|adding|breaking)|only (change|touch|use|edit)|no new dependenc(y|ies)",
    },
    Signal {
        dimension: Dimension::WorkDecomposition,
        name: "work decomposition",
        statement: "Divides the work into steps.",
        phrases: r"step by step|one (step|thing) at a time|(break|split) (it|this|that|the \w+) (down|up|into)|first\b.{1,200}\bthen|(make|write) a plan",
    },
    Signal {
        dimension: Dimension::IterativeSteering,
        name: "iterative steering",
        statement: "Redirects the work after a report.",
        phrases: r"instead|try again|go back to|not what i (meant|asked|wanted)|(revert|undo) (that|this|it)|make it (shorter|simpler|smaller|clearer)",
    },
    Signal {
        dimension: Dimension::CriticalJudgment,
        name: "critical judgment",
        statement: "Questions an answer, or asks for alternatives.",
        phrases: r"are you sure|why did you|i disagree|that(['’]s| is) (wrong|incorrect|not right)|trade-?offs?|pros and cons|what are the (alternatives|risks|downsides)",
    },
    Signal {
        dimension: Dimension::Verification,
        name: "verification",
        statement: "Asks for a check, or reports one of their own.",
        phrases: r"(run|add|write) (the |a |some |all )?(\w+ )?tests?|verify|double-check|reproduce|cite your sources|i (tested|checked|verified)",
    },
    Signal {
        dimension: Dimension::Application,
        name: "application",
        statement: "Puts a result to use, or asks for that.",
        phrases: r"(i|we)( have|['’]ve)? (deployed|shipped|merged|published|released|applied)|(deploy|ship|merge|publish|release|commit) (it|this|that)|open a (pr|pull request)",
    },
    Signal {
        dimension: Dimension::ResponsibleUse,
        name: "responsible use",
        statement: "Attends to privacy, secrets or permission.",
        phrases: r"(do not|don['’]t|never) (log|share|commit|expose|leak|send) (\w+ ){0,2}(secrets?|keys?|passwords?|tokens?|credentials|data)|personal data|pii|anonymi[sz]e|redact|ask (me )?before|check the licen[sc]e",
    },
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let pattern = |signal: &Signal| {
        Regex::new(
            &format!(r"\b(?:{})\b", signal.phrases).replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z]"),
        )
    };
    SIGNALS.iter().map(pattern).collect::<Result<_, _>>().expect("valid patterns")
});

/// The dimensions that a request shows.
pub(crate) fn in_request(text: &str, is_first_turn: bool) -> Vec<Dimension> {
    let words = own_words(&text[..text.floor_char_boundary(READ_BYTES)]);
    let is_shown = |(signal, pattern): &(&Signal, &Regex)| {
        let is_too_early = is_first_turn && signal.dimension == Dimension::IterativeSteering;
        let is_affirmed = |found: regex::Match| !ends_in_negation(&words[..found.start()]);
        !is_too_early && pattern.find_iter(&words).any(is_affirmed)
    };
    SIGNALS.iter().zip(PATTERNS.iter()).filter(is_shown).map(|(signal, _)| signal.dimension).collect()
}

/// In lower case and on one line, without code and quoted lines.
fn own_words(text: &str) -> String {
    let prose =
        text.split("```").step_by(2).flat_map(str::lines).filter(|line| !line.trim_start().starts_with('>'));
    let words = prose.flat_map(|line| line.split('`').step_by(2)).flat_map(str::split_whitespace);
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

fn ends_in_negation(before: &str) -> bool {
    ["not ", "n't ", "n’t ", "never ", "no need to "].iter().any(|negation| before.ends_with(negation))
}

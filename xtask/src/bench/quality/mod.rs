//! How often a search puts the right session first.

pub(super) mod baseline;
mod coding;
mod locomo;
mod score;
mod trial;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use jiff::Timestamp;

pub(super) use self::locomo::load as load_locomo;
use self::score::Score;
use self::trial::{Collection, Outcome};
use super::table::{Table, verdict};
use super::tools::Tool;

const TARGET_HIT_AT_1: f64 = 77.0;
const TARGET_HIT_AT_5: f64 = 93.0;

/// Prints the tables. The first tool is terret.
pub(super) fn run(tools: &[&dyn Tool], locomo: Option<Vec<Collection>>, work: &Path) -> Result<()> {
    println!("### LoCoMo\n");
    if let Some(conversations) = locomo {
        let results = Results::measure("locomo", conversations, tools, work)?;
        let score = results.score(0, None);
        let is_met = score.hit_at_1 >= TARGET_HIT_AT_1 && score.hit_at_5 >= TARGET_HIT_AT_5;
        results.print();
        println!("Target of {TARGET_HIT_AT_1} hit@1 and {TARGET_HIT_AT_5} hit@5 met: {}.\n", verdict(is_met));
    } else {
        println!("Not measured: `--locomo` names the file.\n");
    }
    println!("### Coding sessions, model-labelled\n");
    Results::measure("coding", vec![coding::load(Timestamp::now())?], tools, work)?.print();
    Ok(())
}

struct Results {
    rankings: Vec<&'static str>,
    sessions: usize,
    outcomes: Vec<Outcome>,
}

impl Results {
    fn measure(set: &str, collections: Vec<Collection>, tools: &[&dyn Tool], work: &Path) -> Result<Self> {
        let sessions = collections.iter().map(|collection| collection.sessions.len()).sum();
        let mut outcomes = Vec::new();
        for collection in collections {
            eprintln!("Asking {} questions ({set})", collection.questions.len());
            outcomes.extend(trial::run(collection, tools, work)?);
        }
        ensure!(!outcomes.is_empty(), "the {set} set has no questions");
        let details = work.join(format!("{set}-ranks.jsonl"));
        let lines = outcomes.iter().map(|outcome| Ok(serde_json::to_string(outcome)? + "\n"));
        fs_err::write(&details, lines.collect::<Result<String>>()?)?;
        eprintln!("Each question's ranks are in {}", details.display());
        let rankings = tools.iter().map(|tool| tool.name()).chain(["FTS5 BM25"]).collect();
        Ok(Self { rankings, sessions, outcomes })
    }

    fn of_kind(&self, kind: Option<&str>) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().filter(move |outcome| kind.is_none_or(|kind| outcome.question.kind == kind))
    }

    fn score(&self, ranking: usize, kind: Option<&str>) -> Score {
        Score::of(&self.of_kind(kind).map(|outcome| outcome.ranks[ranking]).collect::<Vec<_>>())
    }

    fn print(&self) {
        let mut overall = Table::new(["ranking", "hit@1", "hit@5", "MRR"]);
        for (ranking, name) in self.rankings.iter().enumerate() {
            overall.row([name.to_string()].into_iter().chain(self.score(ranking, None).cells()));
        }
        let mut by_kind = Table::new(["kind", "questions"].iter().chain(&self.rankings));
        for kind in self.outcomes.iter().map(|outcome| &*outcome.question.kind).collect::<BTreeSet<_>>() {
            let scores =
                (0..self.rankings.len()).map(|ranking| self.score(ranking, Some(kind)).cells().join(" / "));
            by_kind.row(
                [kind.to_owned(), self.of_kind(Some(kind)).count().to_string()].into_iter().chain(scores),
            );
        }
        println!("{} questions over {} sessions.\n\n{overall}", self.outcomes.len(), self.sessions);
        println!("By kind of question, as hit@1 / hit@5 / MRR:\n\n{by_kind}");
    }
}

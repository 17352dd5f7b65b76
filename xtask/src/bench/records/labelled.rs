//! Questions about three projects' records, with the records that answer them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Base, id, record, references};
use crate::bench::quality::baseline::Baseline;
use crate::bench::table::{Table, verdict};
use crate::bench::tools::Terret;

const RECORDS: &str = include_str!("records.toml");
const HALVES: [(&str, &str); 2] =
    [("tuning", include_str!("tune.toml")), ("held-out", include_str!("held-out.toml"))];

const DEPTH: usize = 5;
const TARGET_RECALL: f64 = 0.95;
const TARGET_SILENCE: f64 = 0.9;
const RANKINGS: [&str; 3] = ["terret", "terret, `--min-score 0`", "FTS5 BM25"];

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    record: Vec<Written>,
    #[serde(default)]
    question: Vec<Question>,
}

#[derive(Deserialize)]
struct Written {
    id: String,
    project: String,
    kind: String,
    title: String,
    statement: String,
    entities: Vec<String>,
    days_ago: i64,
    supersedes: Option<String>,
}

#[derive(Deserialize)]
struct Question {
    project: String,
    text: String,
    kind: String,
    /// Empty if nothing answers it.
    gold: Vec<String>,
}

impl Question {
    /// The share of its records that are among the first, or else whether nothing was returned.
    fn score(&self, found: &[String]) -> f64 {
        let is_found =
            |gold: &&String| found.iter().take(DEPTH).any(|reference| reference.contains(&id(gold)));
        match self.gold.len() {
            0 => f64::from(found.is_empty()),
            all => self.gold.iter().filter(is_found).count() as f64 / all as f64,
        }
    }
}

fn exported(written: &Written, all: &[Written]) -> Value {
    let mut record = record(&written.id, &written.kind, &written.statement, written.days_ago);
    (record["title"], record["entities"]) = (json!(written.title), json!(written.entities));
    record["supersedes"] = json!(written.supersedes.as_deref().map(id));
    if let Some(successor) = all.iter().find(|other| other.supersedes.as_ref() == Some(&written.id)) {
        (record["status"], record["supersededBy"]) = (json!("superseded"), json!(id(&successor.id)));
    }
    record
}

pub(super) fn run(terret: &Terret, is_tuning: bool, model: Option<&Path>, work: &Path) -> Result<()> {
    let (all, base) = (toml_edit::de::from_str::<File>(RECORDS)?.record, Base::new(terret, work)?);
    let mut baselines = BTreeMap::new();
    for project in all.iter().map(|written| &*written.project).collect::<BTreeSet<_>>() {
        let own = || all.iter().filter(|written| written.project == project);
        base.import(project, own().map(|written| exported(written, &all)))?;
        if let Some(model) = model {
            base.json(project, &["config", "set", "recall.model", &model.to_string_lossy()])?;
        }
        let text = |written: &Written| {
            format!("{} {} {}", written.title, written.statement, written.entities.join(" "))
        };
        baselines.insert(project, Baseline::new(own().map(|written| (&*written.id, text(written))))?);
    }
    println!(
        "### Finding records {}, model-labelled\n\n{} records in {} projects.\n",
        if model.is_some() { "by words and meaning" } else { "by words" },
        all.len(),
        baselines.len()
    );

    for (half, text) in &HALVES[..if is_tuning { 1 } else { 2 }] {
        let mut scored = Vec::new();
        for question in toml_edit::de::from_str::<File>(text)?.question {
            // Preferences are among the answers, and BM25 sees them too.
            let ask = |flags: &[&str]| -> Result<Vec<String>> {
                let args = [&["context", "--include-background"], flags, &["--", &question.text]].concat();
                Ok(references(&base.json(&question.project, &args)?).into_iter().map(String::from).collect())
            };
            let plain = baselines[&*question.project].search(&question.text, DEPTH)?;
            let found = [ask(&[])?, ask(&["--min-score", "0"])?, plain.iter().map(|name| id(name)).collect()];
            let scores = found.map(|found| question.score(&found));
            if is_tuning && scores[0] < 1.0 {
                eprintln!("Missed ({}): {}", question.kind, question.text);
            }
            scored.push((question, scores));
        }
        print(half, &scored);
    }
    Ok(())
}

fn print(half: &str, scored: &[(Question, [f64; 3])]) {
    let mut table = Table::new([half, "questions"].into_iter().chain(RANKINGS));
    let mut row = |name: &str, is_counted: &dyn Fn(&Question) -> bool| {
        let counted: Vec<_> = scored.iter().filter(|(question, _)| is_counted(question)).collect();
        let means = [0, 1, 2]
            .map(|at| counted.iter().map(|(_, scores)| scores[at]).sum::<f64>() / counted.len() as f64);
        table.row(
            [name.to_owned(), counted.len().to_string()]
                .into_iter()
                .chain(means.map(|mean| format!("{mean:.2}"))),
        );
        means[0]
    };
    let recall = row("recall@5", &|question| !question.gold.is_empty());
    let answered = scored.iter().filter(|(question, _)| !question.gold.is_empty());
    for kind in answered.map(|(question, _)| &question.kind).collect::<BTreeSet<_>>() {
        row(&format!("… {kind}"), &|question| question.kind == *kind && !question.gold.is_empty());
    }
    let silence = row("nothing returned, of the unanswerable", &|question| question.gold.is_empty());
    println!(
        "{table}\nTarget of {TARGET_RECALL} recall@5 met: {}. Of {TARGET_SILENCE} with nothing returned: {}.\n",
        verdict(recall >= TARGET_RECALL),
        verdict(silence >= TARGET_SILENCE)
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_five_count_and_an_unanswerable_question_wants_none() {
        let question = |gold: &[&str]| {
            let (project, text, kind) = Default::default();
            Question { project, text, kind, gold: gold.iter().map(ToString::to_string).collect() }
        };
        let found = ["a", "b", "c", "d", "e", "f"].map(id);
        assert_eq!(
            [question(&["e", "f"]).score(&found), question(&[]).score(&found), question(&[]).score(&[])],
            [0.5, 0.0, 1.0]
        );
    }
}

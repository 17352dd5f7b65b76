//! The same questions, asked over `/mcp` of two small hubs and of a large one.

use std::ops::Range;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{STATEMENT_WORDS, Site};
use crate::bench::history::dice::Dice;
use crate::bench::history::vocabulary::{Vocabulary, needle_phrases, work_words};
use crate::bench::median;
use crate::bench::records::{id, record, references};
use crate::bench::table::{Table, verdict};
use crate::bench::tools::Terret;

const SMALL: usize = 10_000;
const RECORDS_EACH: usize = 1_000;
const TARGET_RATIO: f64 = 3.0;
const QUESTIONS: usize = 200;
const PROJECT: &str = "shop";

/// Users take turns with this many records, so that one user's rows lie scattered, as they do in use.
const BATCH: usize = 50;

struct Crowd<'a> {
    site: Site,
    keys: Vec<String>,
    vocabulary: &'a Vocabulary,
    needles: &'a [String],
}

pub(super) fn run(terret: &Terret, users: usize) -> Result<()> {
    let mut dice = Dice(fastrand::Rng::with_seed(1));
    let (vocabulary, needles) = (Vocabulary::new(&mut dice), needle_phrases(&mut dice));
    let crowd = |users: usize| {
        let site = Site::start(terret);
        let keys = (0..users).map(|user| site.hub.key(&format!("user-{user}"), &[])).collect();
        Crowd { site, keys, vocabulary: &vocabulary, needles: &needles }
    };
    let (few, many, thin) =
        (crowd(SMALL / RECORDS_EACH), crowd(users), (SMALL / users).clamp(1, RECORDS_EACH));
    let mut rows = vec![few.grow(0..RECORDS_EACH)?, many.grow(0..thin)?];
    drop(few);
    let (name, large) = many.grow(thin..RECORDS_EACH)?;

    let mut table =
        Table::new(["hub", "three rare words and two common", "four common words", "at most 3 times"]);
    for (name, times) in rows.drain(..) {
        let ratios = [0, 1].map(|kind| large[kind] / times[kind]);
        let [rare, common] = [0, 1].map(|kind| format!("{:.1} ms, {:.1}×", times[kind], ratios[kind]));
        table.row([&name, &rare, &common, verdict(ratios.iter().all(|ratio| *ratio <= TARGET_RATIO))]);
    }
    table.row([name, format!("{:.1} ms", large[0]), format!("{:.1} ms", large[1]), String::new()]);
    println!(
        "### Recall as a hub grows\n\nThe median of {QUESTIONS} questions, and how many times as long the large hub takes.\n\n{table}"
    );
    let memory =
        many.site.peak_megabytes().map(|peak| format!(" The replica's memory peaked at {peak:.0} MB."));
    println!(
        "On the large hub, a client's look at a feed with no changes takes {:.1} ms.{}\n",
        many.idle_feed(),
        memory.unwrap_or_default()
    );
    Ok(())
}

impl Crowd<'_> {
    /// Gives each user these records, and then times both kinds of question.
    fn grow(&self, numbers: Range<usize>) -> Result<(String, [f64; 2])> {
        let name = format!("{} users with {} records each", self.keys.len(), numbers.end);
        eprintln!("Loading {name}");
        for first in numbers.clone().step_by(BATCH) {
            let batch = first..numbers.end.min(first + BATCH);
            std::thread::scope(|scope| {
                for half in 0..2 {
                    let (users, batch) = ((half..self.keys.len()).step_by(2), &batch);
                    scope.spawn(move || users.for_each(|user| self.import(user, batch.clone())));
                }
            });
        }
        self.site.database.sql("VACUUM ANALYZE");
        self.site.database.sql("CHECKPOINT");
        let stored: usize = self.site.database.sql("SELECT count(*) FROM records").parse()?;
        ensure!(stored == self.keys.len() * numbers.end, "the hub has {stored} records");
        Ok((name, [self.ask(true)?, self.ask(false)?]))
    }

    /// A user's needle is their oldest record, where a search that gave up early would lose it.
    fn import(&self, user: usize, numbers: Range<usize>) {
        let made = |number: usize| {
            let mut dice = Dice(fastrand::Rng::with_seed((user * RECORDS_EACH + number) as u64));
            let needle = if number == 0 { self.needle(user) } else { "" };
            let statement = format!("{} {needle}", self.vocabulary.phrase(&mut dice, STATEMENT_WORDS));
            let days_ago = ((RECORDS_EACH - number) * 700 / RECORDS_EACH) as i64;
            let mut record = record(&format!("{user} {number}"), "decision", &statement, days_ago);
            (record["project"], record["projectLabel"]) = (json!(id(PROJECT)[..32]), json!(PROJECT));
            record
        };
        let import = json!({ "records": numbers.map(made).collect::<Value>(), "restores": true });
        self.site.hub.ask(&self.keys[user], "POST /v1/import", &import).ok();
    }

    fn needle(&self, user: usize) -> &str {
        &self.needles[user % self.needles.len()]
    }

    /// Users from across the hub, each once where there are enough.
    fn askers(&self) -> impl Iterator<Item = usize> {
        (0..QUESTIONS).map(|number| number * self.keys.len() / QUESTIONS)
    }

    fn ask(&self, has_needle: bool) -> Result<f64> {
        let (mut dice, mut times) = (Dice(fastrand::Rng::with_seed(2)), Vec::new());
        for user in self.askers() {
            let common = work_words(&mut dice, if has_needle { 2 } else { 4 }).join(" ");
            let question = if has_needle { format!("{} {common}", self.needle(user)) } else { common };
            let (arguments, started) = (json!({ "question": question, "project": PROJECT }), Instant::now());
            let answer = self.site.hub.call(&self.keys[user], "get_work_context", arguments);
            times.push(started.elapsed().as_secs_f64() * 1e3);
            let wanted = id(&format!("{user} 0"));
            let is_found = references(&answer["structuredContent"]).iter().any(|own| own.contains(&wanted));
            ensure!(answer["isError"] != true && (is_found || !has_needle), "`{question}` gave {answer}");
        }
        Ok(median(times))
    }

    /// What every connected machine asks all day, and so what most of a hub's requests are.
    fn idle_feed(&self) -> f64 {
        let time = |user: usize| {
            let mut cursor = Value::Null;
            loop {
                let started = Instant::now();
                let mut feed =
                    self.site.hub.ask(&self.keys[user], "POST /v1/feed", &json!({ "cursor": cursor })).ok();
                if feed["cursor"] == cursor {
                    return started.elapsed().as_secs_f64() * 1e3;
                }
                cursor = feed["cursor"].take();
            }
        };
        median(self.askers().step_by(10).map(time))
    }
}

//! Payloads a second through the hub, beside pgbench with the same statements.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use super::{STATEMENT_WORDS, Site, replay};
use crate::bench::history::dice::Dice;
use crate::bench::history::vocabulary::Vocabulary;
use crate::bench::median;
use crate::bench::table::{Table, verdict};

const CLIENTS: usize = 4;
const ROUNDS: usize = 3;
const RECORDS: usize = 3;
const TARGET_SHARE: f64 = 0.5;

/// How many different payloads each pgbench replays, so that its index entries vary too.
const REPLAYED: usize = 20;

/// More than one client sends in a second.
const MOST_A_SECOND: usize = 500;

struct Payloads {
    dice: Dice,
    vocabulary: Vocabulary,
    made: usize,
}

impl Payloads {
    fn take(&mut self, count: usize) -> Vec<Vec<u8>> {
        std::iter::repeat_with(|| self.one().to_string().into()).take(count).collect()
    }

    fn one(&mut self) -> Value {
        self.made += 1;
        let statements = [(); RECORDS].map(|()| self.vocabulary.phrase(&mut self.dice, STATEMENT_WORDS));
        let session = terret_core::digest([&*self.made.to_string()]);
        let mut delivery = terret_fixtures::delivery("shop", &session[..24], "");
        let pattern = delivery["payload"]["evidence"][0].take();
        let item = |(number, statement): (usize, &String)| {
            let mut item = pattern.clone();
            (item["statement"], item["itemRef"]) = (json!(statement), json!(format!("t1_item{number}")));
            item["decisionRefs"] = json!([number]);
            item
        };
        delivery["payload"]["evidence"] = statements.iter().enumerate().map(item).collect();
        delivery["payload"]["decisions"] = json!(statements);
        delivery
    }
}

pub(super) fn run(site: &Site, seconds: u64) -> Result<()> {
    let mut dice = Dice(fastrand::Rng::with_seed(1));
    let mut payloads = Payloads { vocabulary: Vocabulary::new(&mut dice), dice, made: 0 };
    let (mut own, mut replayed, mut statements, empty) = (Vec::new(), Vec::new(), 0, site.bytes()?);
    for round in 0..ROUNDS {
        eprintln!("Intake, round {}", round + 1);
        // A user's first payload also makes their project.
        let mut user = |name: String| {
            let key = site.hub.key(&name, &[]);
            payloads.take(1).into_iter().for_each(|first| send(site, &key, first));
            key
        };
        let [senders, models] = ["hub", "pgbench"]
            .map(|side| Vec::from_iter((0..CLIENTS).map(|client| user(format!("{side}-{round}-{client}")))));

        let work = senders.iter().map(|key| (key.as_str(), payloads.take(MOST_A_SECOND * seconds as usize)));
        own.push(through_hub(site, work.collect(), Duration::from_secs(seconds)));

        let mut recordings = Vec::new();
        for key in &models {
            let sent = payloads.take(REPLAYED);
            let sending = || sent.into_iter().for_each(|payload| send(site, key, payload));
            recordings.push(replay::Recording::of(&site.database, REPLAYED, sending)?);
        }
        statements = recordings[0].statements();
        replayed.push(replay::rate(&site.database, &recordings, round, seconds)?);
    }
    let records: f64 = site.database.sql("SELECT count(*) FROM records").parse()?;
    let (own, replayed) = (median(own), median(replayed));
    let mut table = Table::new(["hub", "pgbench", "share", "at least 0.5"]);
    let [hub, pgbench] = [own, replayed].map(|rate| format!("{rate:.0}"));
    table.row([&hub, &pgbench, &format!("{:.2}", own / replayed), verdict(own / replayed >= TARGET_SHARE)]);
    println!(
        "### Payloads a second\n\n{CLIENTS} clients, {RECORDS} records and {statements} statements a payload, \
         the median of {ROUNDS} rounds.\n\n{table}\nWith its payload and indexes, a record takes {:.1} kB.\n",
        (site.bytes()? - empty) / records / 1e3
    );
    Ok(())
}

fn send(site: &Site, key: &str, payload: Vec<u8>) {
    site.hub.ask_with(key, "POST /v1/payloads", &[], payload).ok();
}

/// Each client sends its next payload as soon as it has a receipt.
fn through_hub(site: &Site, work: Vec<(&str, Vec<Vec<u8>>)>, length: Duration) -> f64 {
    let started = Instant::now();
    let accepted: usize = std::thread::scope(|scope| {
        let client = |(key, payloads): (_, Vec<_>)| {
            let in_time = payloads.into_iter().take_while(|_| started.elapsed() < length);
            scope.spawn(move || {
                let mut accepted = 0;
                for payload in in_time {
                    send(site, key, payload);
                    accepted += 1;
                }
                accepted
            })
        };
        let clients = Vec::from_iter(work.into_iter().map(client));
        clients.into_iter().map(|client| client.join().expect("every payload is accepted")).sum()
    });
    accepted as f64 / started.elapsed().as_secs_f64()
}

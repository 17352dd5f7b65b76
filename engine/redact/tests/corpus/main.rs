//! Measures masking on invented secrets, and on text that only looks like them.

mod generate;

use fastrand::Rng;
use generate::{Sample, samples, templates};
use sha2::{Digest as _, Sha256};
use terret_redact::{MASK, RULES_VERSION, has_secret, mask, mask_start};

const SEED: u64 = 1;
const SECRETS: &str = include_str!("secrets.txt");
const LOOK_ALIKES: &str = include_str!("lookalikes.txt");

/// So many characters in a row of a secret tell something of it.
const TELLING: usize = 4;

fn leaks(sample: &Sample) -> bool {
    assert!(!sample.secrets.is_empty(), "no secret is marked in {}", sample.template);
    let mut setting = sample.text.clone();
    sample.secrets.iter().rev().for_each(|secret| setting.replace_range(secret.clone(), "\0"));
    let left = mask(&sample.text).replace(MASK, "\0");
    sample.secrets.iter().any(|secret| {
        let letters: Vec<char> = sample.text[secret.clone()].chars().collect();
        let mut parts = letters.windows(TELLING).map(String::from_iter);
        parts.any(|part| left.matches(&part).count() > setting.matches(&part).count())
    })
}

fn is_changed(sample: &Sample) -> bool {
    mask(&sample.text) != sample.text
}

/// The share of the samples that masking gets wrong, with every template weighing the same.
#[expect(clippy::print_stdout, reason = "the figures are what `--nocapture` is for")]
fn share_wrong(file: &'static str, is_wrong: fn(&Sample) -> bool) -> f64 {
    let all = samples(file, SEED);
    let wrong: Vec<_> = all.iter().filter(|sample| is_wrong(sample)).collect();
    let mut shown = wrong.clone();
    shown.dedup_by_key(|sample| sample.template);
    shown.iter().for_each(|sample| println!("{:?} -> {:?}", sample.text, mask(&sample.text)));
    println!("{} wrong of {}, from {} templates", wrong.len(), all.len(), templates(file).count());
    wrong.len() as f64 / all.len() as f64
}

#[test]
fn corpus_secrets_are_masked() {
    assert!(share_wrong(SECRETS, leaks) <= 0.01);
}

#[test]
fn corpus_look_alikes_stay() {
    assert!(share_wrong(LOOK_ALIKES, is_changed) <= 0.01);
}

/// Rules are not tuned on these, so they say how well the rules do on what they have not met.
#[test]
fn corpus_held_out_figures_do_not_fall() {
    assert!(share_wrong(include_str!("held_out_secrets.txt"), leaks) <= 0.15);
    assert!(share_wrong(include_str!("held_out_lookalikes.txt"), is_changed) <= 0.02);
}

#[test]
fn corpus_is_masked_for_good_the_first_time() {
    for sample in samples(SECRETS, SEED) {
        let masked = mask(&sample.text);
        assert_eq!(mask(&masked), masked);
    }
}

#[test]
fn corpus_secrets_leave_nothing_where_a_text_is_cut() {
    for sample in samples(SECRETS, SEED).iter().filter(|sample| !leaks(sample)) {
        let secret = &sample.secrets[0];
        let start = mask_start(&sample.text, secret.start.midpoint(secret.end));
        assert!(start.ends_with(MASK) && mask(&sample.text).starts_with(&*start), "{start}");
    }
}

#[test]
fn corpus_text_can_be_cut_and_joined_anywhere() {
    let (all, mut rng) = ([samples(SECRETS, SEED), samples(LOOK_ALIKES, SEED)], Rng::with_seed(SEED));
    for _ in 0..5_000 {
        let [one, other] = all.each_ref().map(|samples| samples[rng.usize(..samples.len())].text.as_str());
        let [one, other] =
            [one, other].map(|text| text.split_at(text.floor_char_boundary(rng.usize(..=text.len()))));
        let joint = ["", "é", "密", "“", "\\", "\n", " ", "\"", "="][rng.usize(..9)];
        let text = [one.0, joint, other.1, other.0, joint, one.1].concat();
        assert_eq!(mask(&text) != text, has_secret(&text), "{text}");
    }
}

/// Each version of the rules, as a hash of their source and of what they make of the corpus.
const VERSIONS: [(u32, &str); 3] =
    [(2, "ebf43a4288778ecc"), (3, "ba64b5fc9f1a3206"), (4, "4d6befc51aa5da26")];

#[test]
fn corpus_and_rules_change_only_with_the_version() {
    let mut hasher = Sha256::new();
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).expect("the crate's source");
    let mut files: Vec<_> = folder.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| !file.ends_with("lib.rs") && !file.ends_with("private.rs"));
    files.sort();
    for file in files {
        let source = std::fs::read_to_string(file).expect("a source file");
        let code = source.lines().take_while(|line| *line != "#[cfg(test)]").map(str::trim);
        code.filter(|line| !line.starts_with("//")).for_each(|line| hasher.update(line));
    }
    for sample in [SECRETS, LOOK_ALIKES].into_iter().flat_map(|file| samples(file, SEED)) {
        hasher.update(mask(&sample.text).as_bytes());
    }
    let now = (RULES_VERSION, &*hex::encode(&hasher.finalize()[..8]));
    assert_eq!(VERSIONS.last(), Some(&now), "raise RULES_VERSION, and add the new pair to VERSIONS");
    assert!(VERSIONS.is_sorted_by(|older, newer| older.0 < newer.0));
}

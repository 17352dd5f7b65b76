use std::collections::BTreeMap;

use super::*;

const SMALL: Recipe = Recipe { shape: Shape::Mixed, bytes: 3_000_000, seed: 1 };

/// Each transcript's text and time.
fn transcripts(history: &History) -> BTreeMap<PathBuf, (String, SystemTime)> {
    let files = crate::bench::files_under(&history.home).unwrap().into_iter();
    let files = files.map(|(path, metadata)| {
        let name = path.strip_prefix(&history.home).unwrap().to_owned();
        (name, (fs_err::read_to_string(&path).unwrap(), metadata.modified().unwrap()))
    });
    files.filter(|(name, _)| name.starts_with(".claude") || name.starts_with(".codex")).collect()
}

#[test]
fn a_seed_decides_every_byte() {
    let (here, there) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let first = History::get(SMALL, here.path()).unwrap();
    let again = History::get(SMALL, there.path()).unwrap();
    let other = History::get(Recipe { seed: 2, ..SMALL }, there.path()).unwrap();
    assert_eq!(first.manifest, again.manifest);
    assert!(transcripts(&first) == transcripts(&again));
    assert!(transcripts(&first) != transcripts(&other));
}

#[test]
fn the_manifest_describes_the_files_and_each_needle_is_in_one() {
    let work = tempfile::tempdir().unwrap();
    let history = History::get(SMALL, work.path()).unwrap();
    let (files, manifest) = (transcripts(&history), &history.manifest);
    assert_eq!(files.len() as u64, manifest.sessions);
    assert_eq!(files.values().map(|(text, _)| text.len() as u64).sum::<u64>(), manifest.bytes);
    assert!(manifest.bytes >= SMALL.bytes && manifest.needles.len() > 10);
    for needle in &manifest.needles {
        let holders = files.iter().filter(|(_, (text, _))| text.contains(&needle.phrase));
        assert_eq!(holders.map(|(name, _)| name).collect::<Vec<_>>(), [&needle.file]);
    }
}

#[test]
fn appended_turns_are_taken_back_even_after_a_kill() {
    let work = tempfile::tempdir().unwrap();
    let history = History::get(SMALL, work.path()).unwrap();
    let before = transcripts(&history);

    let mut appender = history.appender().unwrap();
    let needle = appender.append_turn().unwrap().unwrap();
    assert!(transcripts(&history)[&needle.file].0.contains(&needle.phrase));
    drop(appender);
    assert!(transcripts(&history) == before);

    let mut killed = std::mem::ManuallyDrop::new(history.appender().unwrap());
    killed.append_turn().unwrap();
    let marker = history.home.join("kept");
    fs_err::write(&marker, "").unwrap();
    let reused = History::get(SMALL, work.path()).unwrap();
    assert!(marker.exists() && transcripts(&reused)[&needle.file].0 == before[&needle.file].0);
}

#[test]
fn a_long_line_has_the_length_asked_for() {
    let work = tempfile::tempdir().unwrap();
    for shape in [Shape::LongOutput(Format::ClaudeCode), Shape::LongPrompt(Format::Codex)] {
        let history = History::get(Recipe { shape, bytes: 1_000_000, seed: 1 }, work.path()).unwrap();
        let text = fs_err::read_to_string(history.largest()).unwrap();
        let longest = text.split_inclusive('\n').map(str::len).max().unwrap() as u64;
        assert_eq!(longest, history.manifest.longest_line);
        assert!((1_000_000..1_100_000).contains(&longest), "{shape:?}: {longest}");
    }
}

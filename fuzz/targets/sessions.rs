//! Every adapter reads its own samples with a part of one file replaced. The first five bytes choose the
//! file, the place, and how much goes.
#![no_main]

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use terret_core::{Harness, Host, Platform, SessionInfo, Turn, TurnSink};
use terret_fuzz::REGISTRY;

/// Each sample file, with its harness and its home.
static FILES: LazyLock<Vec<(&dyn Harness, PathBuf, PathBuf)>> = LazyLock::new(|| {
    let mut files = Vec::new();
    for harness in REGISTRY.iter().filter(|harness| harness.sessions().is_some()) {
        let home = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/homes").join(harness.id());
        let _ = std::fs::remove_dir_all(&home);
        harness.samples().unwrap().unpack_home(&home).unwrap();
        files.extend(files_in(&home).into_iter().map(|file| (harness, home.clone(), file)));
    }
    files
});

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

struct Discard;

impl TurnSink for Discard {
    fn session(&mut self, _: SessionInfo) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn turn(&mut self, _: Turn) {}

    fn rewind(&mut self, _: &str) {}
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [file, a, b, c, cut, inserted @ ..] = data else { return };
    let (harness, home, file) = &FILES[usize::from(*file) % FILES.len()];
    let original = std::fs::read(file).unwrap();
    let start = u32::from_le_bytes([*a, *b, *c, 0]) as usize % (original.len() + 1);
    let end = original.len().min(start + usize::from(*cut));
    std::fs::write(file, [&original[..start], inserted, &original[end..]].concat()).unwrap();
    let (source, host) = (harness.sessions().unwrap(), Host::new(home).with_platform(Platform::Linux));
    for transcript in source.discover(&harness.locate(&host)).transcripts {
        let _ = source.read(&transcript, None, &mut Discard);
    }
    std::fs::write(file, original).unwrap();
});

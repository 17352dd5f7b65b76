//! The cases for an adapter that reads sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek as _, SeekFrom, Write as _};
use std::path::Path;

use super::archive::{Archive, Session, without_copies};
use super::expected::{Expected, difference};
use super::scratch::Scratch;
use super::{Halt, Verdict, fail};
use crate::{Harness, Installation, Platform, Samples, SessionSource, Transcript};

/// How many line ends of one file are tried, and how many places inside lines.
const LINE_CUTS: usize = 200;
const INNER_CUTS: usize = 24;

const SQLITE_MAGIC: &[u8] = b"SQLite format 3";

/// An adapter's sample homes: `home`, and each `more/NAME/home`.
pub(super) struct Stores<'a> {
    pub(super) harness: &'a dyn Harness,
    pub(super) source: &'a dyn SessionSource,
    pub(super) samples: &'a Samples,
}

/// One of them, unpacked.
pub(super) struct Store<'a> {
    source: &'a dyn SessionSource,
    samples: Samples,
    scratch: Scratch,
    installation: Installation,
}

impl Stores<'_> {
    pub(super) fn each(&self, case: impl Fn(&Store) -> Verdict) -> Verdict {
        if self.samples.file("expected.json").is_none() {
            return Err(Halt::Skip("the samples have no expected.json".into()));
        }
        for samples in self.samples.sets() {
            let scratch = Scratch::new(Platform::Linux)?;
            samples.unpack_home(scratch.host.home())?;
            let installation = self.harness.locate(&scratch.host);
            case(&Store { source: self.source, samples, scratch, installation })?;
        }
        Ok(())
    }
}

impl Store<'_> {
    fn transcripts(&self) -> Vec<Transcript> {
        let mut transcripts = self.source.discover(&self.installation).transcripts;
        transcripts.sort_by(|a, b| a.id.cmp(&b.id));
        transcripts
    }

    fn read(&self, transcripts: &[Transcript]) -> Archive {
        let mut archive = Archive::default();
        archive.refresh(self.source, transcripts);
        archive
    }
}

pub(super) fn match_expected(store: &Store) -> Verdict {
    let expected: Expected = serde_json::from_slice(store.samples.file("expected.json").unwrap_or_default())
        .or_else(|cause| fail(format!("expected.json is not usable: {cause}")))?;
    if let Some(skipped) = store.source.discover(&store.installation).skipped.first() {
        return fail(format!(
            "`{}` was skipped: {}",
            store.scratch.relative(skipped.path.as_ref()).display(),
            skipped.reason
        ));
    }
    let transcripts = store.transcripts();
    if let Some(pair) = transcripts.windows(2).find(|pair| pair[0].id == pair[1].id) {
        return fail(format!("two transcripts have the id `{}`", pair[0].id));
    }
    let archive = store.read(&transcripts);
    if let Some((id, problem)) = archive.problems.first_key_value() {
        return fail(format!("reading `{id}`: {problem}"));
    }
    let sessions = archive.sessions();
    keys_name_one_turn(&sessions)?;
    expected.check(&without_copies(&sessions))
}

/// A copy may have been made before the human had finished steering, but it starts the same.
fn keys_name_one_turn(sessions: &[Session]) -> Verdict {
    let mut requests = BTreeMap::new();
    for turn in sessions.iter().flat_map(|session| &session.turns) {
        let other = *requests.entry(&turn.key).or_insert(&turn.user);
        if !other.starts_with(&turn.user) && !turn.user.starts_with(other) {
            return fail(format!("different turns of two sessions share the key `{}`", turn.key));
        }
    }
    Ok(())
}

/// Each file is read while only its start is written, and again once it is whole.
pub(super) fn survive_cuts(store: &Store, every_byte: bool) -> Verdict {
    for (name, bytes) in store.scratch.tree()?.iter().filter(|(_, bytes)| !bytes.starts_with(SQLITE_MAGIC)) {
        let path = store.scratch.host.home().join(name);
        let unaffected = unaffected_by(store, &path, bytes)?;
        let affected = || {
            let mut transcripts = store.transcripts();
            transcripts.retain(|transcript| !unaffected.contains(&transcript.id));
            transcripts
        };
        // Turns are numbered as they are first seen, so those of a later file can come first.
        let has_several_files = affected().iter().flat_map(|transcript| &transcript.paths).count() > 1;
        let comparable = |archive: Archive| {
            let mut sessions = archive.sessions();
            for session in sessions.iter_mut().filter(|_| has_several_files) {
                session.turns.sort_by(|a, b| a.key.cmp(&b.key));
            }
            sessions
        };
        let whole = comparable(store.read(&affected()));
        // Writing it anew for each cut would make some file systems wait for the disk.
        let mut file = fs_err::File::options().write(true).open(&path)?;
        for cut in cuts(bytes, every_byte).into_iter().filter(|_| !whole.is_empty()) {
            file.set_len(cut as u64)?;
            let mut archive = store.read(&affected());
            file.seek(SeekFrom::End(0))?;
            file.write_all(&bytes[cut..])?;
            archive.refresh(store.source, &affected());
            if let Some(difference) = difference(&comparable(archive), &whole) {
                return fail(format!(
                    "after a first read of {cut} bytes of `{}`, {difference}",
                    name.display()
                ));
            }
        }
    }
    Ok(())
}

/// The transcripts that neither list this file nor notice a change to it.
fn unaffected_by(store: &Store, path: &Path, bytes: &[u8]) -> Verdict<BTreeSet<String>> {
    let before = store.transcripts();
    fs_err::write(path, "")?;
    let after = store.transcripts();
    fs_err::write(path, bytes)?;
    let is_unchanged =
        |old: &Transcript| after.iter().any(|new| (&new.id, &new.stamp) == (&old.id, &old.stamp));
    let unaffected =
        before.into_iter().filter(|old| is_unchanged(old) && old.paths.iter().all(|own| own != path));
    Ok(unaffected.map(|transcript| transcript.id).collect())
}

fn cuts(bytes: &[u8], every_byte: bool) -> BTreeSet<usize> {
    if every_byte {
        return (0..bytes.len()).collect();
    }
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', bytes).map(|at| at + 1).collect();
    let spread = line_ends.iter().copied().step_by(line_ends.len() / LINE_CUTS + 1);
    let inside_a_character = bytes.iter().position(|byte| byte & 0xC0 == 0x80);
    let inner = (0..bytes.len()).step_by(bytes.len() / INNER_CUTS + 1);
    spread.chain(inner).chain(inside_a_character).chain(bytes.len().checked_sub(1)).collect()
}

pub(super) fn read_in_any_order(store: &Store) -> Verdict {
    let mut transcripts = store.transcripts();
    let first = store.read(&transcripts).sessions();
    transcripts.reverse();
    for _ in 0..transcripts.len().min(4) {
        if let Some(difference) = difference(&store.read(&transcripts).sessions(), &first) {
            return fail(format!("read in another order, {difference}"));
        }
        transcripts.rotate_left(1);
    }
    Ok(())
}

pub(super) fn leave_no_trace(store: &Store) -> Verdict {
    let before = store.scratch.tree()?;
    let transcripts = store.transcripts();
    let archive = store.read(&transcripts);
    if let Some(file) = store.scratch.changed_since(&before)? {
        return fail(format!("reading changed `{file}`"));
    }
    if let Some((changed, _)) =
        transcripts.iter().zip(store.transcripts()).find(|(old, new)| old.stamp != new.stamp)
    {
        return fail(format!("the stamp of `{}` changes though its files do not", changed.id));
    }
    let cursors: String = archive.read.values().filter_map(|(_, cursor)| cursor.as_deref()).collect();
    let sessions = archive.sessions();
    let said =
        sessions.iter().flat_map(|session| &session.turns).flat_map(|turn| [&turn.user, &turn.assistant]);
    match said.flat_map(|text| text.lines()).find(|line| line.len() >= 12 && cursors.contains(line)) {
        Some(line) => fail(format!("a cursor, which is stored unmasked, holds {line:?}")),
        None => Ok(()),
    }
}

/// A panic fails the case. A bad line must cost no turn, and nonsense must give none.
pub(super) fn survive_damage(store: &Store) -> Verdict {
    let (tree, home) = (store.scratch.tree()?, store.scratch.host.home());
    let count = || {
        store.read(&store.transcripts()).sessions().iter().map(|session| session.turns.len()).sum::<usize>()
    };
    let before = count();
    for (name, bytes) in
        tree.iter().filter(|(name, _)| name.extension().is_some_and(|ending| ending == "jsonl"))
    {
        let at = memchr::memchr(b'\n', bytes).map_or(0, |end| end + 1);
        fs_err::write(home.join(name), [&bytes[..at], b"{\"torn\": \xff\n[1]\n", &bytes[at..]].concat())?;
    }
    if count() != before {
        return fail(format!(
            "with a bad second line in each file, there are {} turns and not {before}",
            count()
        ));
    }
    for nonsense in [&b"\0\xff\xfe not a session\n"[..], b"null\n", b"[[1]]\n", b"{}\n", b""] {
        tree.keys().try_for_each(|name| fs_err::write(home.join(name), nonsense))?;
        if count() > 0 {
            return fail(format!("files that hold only {:?} gave turns", String::from_utf8_lossy(nonsense)));
        }
    }
    Ok(())
}

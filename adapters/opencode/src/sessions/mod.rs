//! OpenCode's sessions, in three generations: JSON files, version 1's tables and version 2's.
//!
//! Rows are updated and deleted in place, so a session that has changed is read whole. Only its turns'
//! own text is held, and one message at a time.

mod database;
mod discover;
mod files;
mod merge;
mod record;
mod thread;
mod tools;
mod v1;
mod v2;

use std::collections::BTreeSet;
use std::io;

use terret_core::{
    Discovery, Installation, Lineage, Reading, SessionInfo, SessionSource, Transcript, Turn, TurnSink, digest,
};

use self::database::Database;
pub(crate) use self::database::{is_version_2s, migration_time};
use self::files::Files;
pub(crate) use self::record::Tokens;
use self::thread::Thread;

/// One place where a session lies.
trait Archive {
    /// What each generation there says of the session, under that generation's name, oldest first.
    fn descriptions(&self) -> Vec<(&'static str, SessionInfo)>;

    fn thread(&self, reading: &mut Reading) -> io::Result<Thread>;

    /// The prompts that were first made at these times.
    fn originals(&self, times: &[i64]) -> io::Result<Vec<Original>>;
}

/// A prompt that a fork has copied.
struct Original {
    time: i64,
    session: String,
    message: String,
}

pub(crate) struct Sessions;

impl SessionSource for Sessions {
    fn parser_version(&self) -> u32 {
        1
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        discover::sessions(installation)
    }

    fn read(
        &self,
        session: &Transcript,
        cursor: Option<&str>,
        sink: &mut dyn TurnSink,
    ) -> io::Result<Reading> {
        let mut reading = Reading::default();
        let mut info = SessionInfo::new(&session.id);
        let (mut archives, mut places) = (Vec::new(), BTreeSet::new());
        for path in &session.paths {
            let archive: Box<dyn Archive> = match files::id_of(path) {
                Some(_) => Box::new(Files::open(path, &session.id, &mut reading)?),
                None => Box::new(Database::open(path, &session.id)?),
            };
            for (generation, description) in archive.descriptions() {
                // An import takes over all that the files hold, so their passing is no loss.
                if generation != "files" {
                    places.insert(digest([generation.as_bytes(), path.as_os_str().as_encoded_bytes()]));
                }
                info.merge(description);
            }
            archives.push(archive);
        }
        let is_session = archives.iter().any(|archive| !archive.descriptions().is_empty());
        if !is_session || sink.session(info.clone()).is_break() {
            return Ok(reading);
        }

        let mut thread = Thread::default();
        for archive in &archives {
            thread = merge::union(thread, archive.thread(&mut reading)?);
        }
        let origin = trace_copies(&mut thread.turns, &archives)?;
        info.parent = info.parent.or(origin);
        if sink.session(info).is_break() {
            return Ok(reading);
        }
        thread.turns.into_iter().for_each(|turn| sink.turn(turn));

        // The cursor names every place that has held the session. Turns that went with one of them,
        // as when the user deletes the session in one version only, were not taken back.
        let present = places.len();
        places.extend(cursor.unwrap_or_default().split_whitespace().map(String::from));
        reading.whole = places.len() == present && !thread.lacks_prompt;
        reading.cursor = Some(Vec::from_iter(places).join(" "));
        Ok(reading)
    }
}

/// Gives a fork's copies the keys of their originals, and returns the session that made the last one.
/// Only their times connect the two.
fn trace_copies(turns: &mut [Turn], archives: &[Box<dyn Archive>]) -> io::Result<Option<String>> {
    let time_of =
        |turn: &Turn| turn.at.filter(|_| turn.lineage == Lineage::Copied).map(|at| at.as_millisecond());
    let times: Vec<i64> = turns.iter().filter_map(time_of).collect();
    let mut originals = Vec::new();
    for archive in archives.iter().filter(|_| !times.is_empty()) {
        originals.extend(archive.originals(&times)?);
    }
    let mut parent = None;
    for turn in turns {
        if let Some(original) = originals.iter().find(|original| Some(original.time) == time_of(turn)) {
            turn.key.clone_from(&original.message);
            parent = Some(original.session.clone());
        }
    }
    Ok(parent)
}

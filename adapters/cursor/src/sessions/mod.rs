//! Cursor's sessions. One conversation can lie in three stores, all of which are rewritten in place,
//! so one that has changed is read whole, from the best store that has it.

mod chat;
mod discover;
mod editor;
mod folders;
mod human;
mod message;
mod protobuf;
mod tools;
mod transcript;
mod turns;

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use terret_core::{Discovery, Installation, Reading, SessionInfo, SessionSource, Transcript, TurnSink};

use self::chat::Chat;
use self::discover::Sources;
use self::editor::Composer;
use self::folders::Surroundings;
pub(crate) use self::human::is_cursors_own;
use self::turns::Turns;
pub(crate) use self::turns::key_stem;

pub(crate) struct Conversations;

/// The stores, the best first. Transcripts mix reasoning into reports, and the oldest have no times.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Store {
    Editor,
    Chat,
    Lines,
    Text,
}

/// The cursor: the best store that was ever read, and how many turns it gave.
#[derive(Serialize, Deserialize)]
struct BestRead {
    store: Store,
    turns: usize,
}

impl SessionSource for Conversations {
    fn parser_version(&self) -> u32 {
        1
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        discover::conversations(installation)
    }

    fn read(&self, found: &Transcript, cursor: Option<&str>, sink: &mut dyn TurnSink) -> io::Result<Reading> {
        let (id, sources) = (found.id.as_str(), Sources::deserialize(&found.context)?);
        let before: Option<BestRead> = cursor.and_then(|cursor| serde_json::from_str(cursor).ok());
        let mut reading = Reading::default();
        let composer = sources.editor.as_deref().map(|file| Composer::open(file, id, &mut reading));
        let composer = survive(composer, &mut reading)?;
        let chat = survive(sources.chat.as_deref().map(Chat::open), &mut reading)?;
        let transcript = sources.lines.as_ref().or(sources.text.as_ref());

        let is_sub_agent = composer.as_ref().is_some_and(Composer::is_sub_agent)
            || chat.as_ref().is_some_and(Chat::is_sub_agent);
        if is_sub_agent {
            return Ok(reading);
        } else if composer.as_ref().is_none_or(Composer::is_empty) && chat.is_none() && transcript.is_none() {
            reading.whole = true;
            return Ok(reading);
        }
        let surroundings = Surroundings::of(&sources.roots);
        if before.is_none() && surroundings.is_sub_agent(id)? {
            return Ok(reading);
        }
        let info = describe(id, composer.as_ref(), chat.as_ref(), transcript, &surroundings)?;

        for store in [Store::Editor, Store::Chat, Store::Lines, Store::Text] {
            // A better store has gone. What it gave is neither replaced nor taken back.
            let better = before.as_ref().filter(|before| before.store < store);
            let mut turns = Turns::new(&info, better.map_or(0, |better| better.turns), sink);
            match store {
                Store::Editor => composer.as_ref().map(|composer| composer.read(&mut turns, &mut reading)),
                Store::Chat => chat.as_ref().map(|chat| chat.read(&mut turns, &mut reading)),
                Store::Lines => {
                    sources.lines.as_ref().map(|file| transcript::read_lines(file, &mut turns, &mut reading))
                }
                Store::Text => {
                    sources.text.as_ref().map(|file| transcript::read_text(file, &mut turns, &mut reading))
                }
            }
            .transpose()?;
            let Some(turns) = turns.finish() else { return Ok(reading) };
            if turns > 0 {
                reading.whole = better.is_none();
                reading.cursor = Some(serde_json::to_string(better.unwrap_or(&BestRead { store, turns }))?);
                return Ok(reading);
            }
        }
        (reading.whole, reading.cursor) = (true, cursor.map(Into::into));
        Ok(reading)
    }
}

/// Whether the CLI's own store has the session. It opens no other.
pub(crate) fn is_cli_chat(installation: &Installation, id: &str) -> bool {
    let found = discover::conversations(installation).transcripts.into_iter().find(|found| found.id == id);
    found
        .is_some_and(|found| Sources::deserialize(&found.context).is_ok_and(|sources| sources.chat.is_some()))
}

/// What any of the stores knows of the session.
fn describe(
    id: &str,
    composer: Option<&Composer>,
    chat: Option<&Chat>,
    transcript: Option<&PathBuf>,
    surroundings: &Surroundings,
) -> io::Result<SessionInfo> {
    let mut info = chat.map(Chat::info).unwrap_or_default();
    info.merge(composer.map(Composer::info).transpose()?.unwrap_or_default());
    info.native_id = id.to_owned();
    if info.cwd.is_none() && composer.is_some() {
        info.cwd = surroundings.workspace_listing(id);
    }
    if let Some(transcript) = transcript.filter(|_| info.cwd.is_none()) {
        info.cwd = surroundings.folder_of(transcript)?;
    }
    Ok(info)
}

/// A damaged store counts as one bad record, and the others are still read. A busy one is tried again.
fn survive<T>(opened: Option<io::Result<Option<T>>>, reading: &mut Reading) -> io::Result<Option<T>> {
    match opened {
        Some(Err(cause)) if cause.kind() == io::ErrorKind::WouldBlock || cause.raw_os_error().is_some() => {
            Err(cause)
        }
        Some(Err(_)) => {
            reading.bad_records += 1;
            Ok(None)
        }
        Some(Ok(store)) => Ok(store),
        None => Ok(None),
    }
}

fn time_from_milliseconds(milliseconds: Option<i64>) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_millisecond(milliseconds.filter(|&count| count > 0)?).ok()
}

fn non_empty(text: &str) -> Option<String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(Into::into)
}

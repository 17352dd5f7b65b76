//! A small model of history: what it would hold after a series of reads.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use crate::{Lineage, SessionInfo, SessionSource, Transcript, Turn, TurnSink};

#[derive(Default)]
pub(super) struct Archive {
    sessions: BTreeMap<String, Held>,
    /// Each transcript's stamp and cursor.
    pub(super) read: BTreeMap<String, (String, Option<String>)>,
    /// What went wrong, by transcript, when it was last read.
    pub(super) problems: BTreeMap<String, String>,
}

#[derive(Default)]
struct Held {
    info: SessionInfo,
    turns: Vec<HeldTurn>,
}

struct HeldTurn {
    turn: Turn,
    transcript: String,
    is_rewound: bool,
}

/// A session with the turns that stand.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Session {
    pub(super) info: SessionInfo,
    pub(super) turns: Vec<Turn>,
}

impl Archive {
    /// Reads those of the transcripts whose stamp has changed.
    pub(super) fn refresh(&mut self, source: &dyn SessionSource, transcripts: &[Transcript]) {
        for transcript in transcripts {
            let (stamp, cursor) = self.read.remove(&transcript.id).unzip();
            let mut cursor = cursor.flatten();
            if stamp.as_ref() != Some(&transcript.stamp) {
                cursor = self.take_in(source, transcript, cursor.as_deref());
            }
            self.read.insert(transcript.id.clone(), (transcript.stamp.clone(), cursor));
        }
    }

    fn take_in(
        &mut self,
        source: &dyn SessionSource,
        transcript: &Transcript,
        cursor: Option<&str>,
    ) -> Option<String> {
        let mut sink = Sink::default();
        let reading = source.read(transcript, cursor, &mut sink);
        let problem = match &reading {
            Err(cause) => Some(cause.to_string()),
            Ok(_) if sink.has_orphan => Some("a turn was reported before its session".to_owned()),
            Ok(reading) if reading.bad_records + reading.unknown_records > 0 => {
                Some(format!("{} bad and {} unknown records", reading.bad_records, reading.unknown_records))
            }
            Ok(_) => None,
        };
        self.problems.remove(&transcript.id);
        self.problems.extend(problem.map(|problem| (transcript.id.clone(), problem)));
        let reading = reading.unwrap_or_default();
        let is_resumed = cursor.is_some() && !reading.whole;
        // History stores no session until it has a turn, and no cursor until it has stored the session.
        let stored =
            sink.info.filter(|info| !sink.turns.is_empty() || self.sessions.contains_key(&info.native_id));
        let Some(mut info) = stored else { return reading.cursor.filter(|_| is_resumed) };

        let held = self.sessions.entry(info.native_id.clone()).or_default();
        info.cwd = held.info.cwd.clone().or(info.cwd).filter(|cwd| !cwd.is_empty());
        held.info.merge(info);
        for old in &mut held.turns {
            old.is_rewound |=
                sink.rewound.contains(&old.turn.key) || (reading.whole && old.transcript == transcript.id);
        }
        for turn in sink.turns {
            let new = HeldTurn { turn, transcript: transcript.id.clone(), is_rewound: false };
            match held.turns.iter_mut().find(|old| old.turn.key == new.turn.key) {
                Some(old) if old.transcript != new.transcript && said(&new.turn) < said(&old.turn) => {}
                Some(old) => *old = new,
                None => held.turns.push(new),
            }
        }
        reading.cursor
    }

    /// The sessions, with the copies that forks hold.
    pub(super) fn sessions(&self) -> Vec<Session> {
        let session = |held: &Held| Session {
            info: held.info.clone(),
            turns: held.turns.iter().filter(|turn| !turn.is_rewound).map(|held| held.turn.clone()).collect(),
        };
        self.sessions.values().map(session).filter(|session| !session.turns.is_empty()).collect()
    }
}

fn said(turn: &Turn) -> usize {
    turn.user.len() + turn.assistant.len()
}

/// Leaves each turn with the session that made it.
pub(super) fn without_copies(sessions: &[Session]) -> Vec<Session> {
    let ancestors = |session: &Session| {
        let parent = |child: &Session| {
            sessions.iter().find(|other| Some(&other.info.native_id) == child.info.parent.as_ref())
        };
        std::iter::successors(parent(session), |child| parent(child)).take(sessions.len()).collect::<Vec<_>>()
    };
    let claim = |session: &Session, turn: &Turn| {
        (
            ancestors(session).len(),
            turn.lineage != Lineage::Own,
            session.info.started_at,
            session.info.native_id.clone(),
        )
    };
    let own_turns = |session: &Session| {
        let inherited: Vec<&Turn> =
            ancestors(session).into_iter().flat_map(|ancestor| &ancestor.turns).collect();
        let says_the_same = |turn: &Turn| {
            inherited.iter().any(|old| (&old.user, &old.assistant) == (&turn.user, &turn.assistant))
        };
        let is_anothers = |turn: &Turn| {
            sessions.iter().any(|other| {
                other
                    .turns
                    .iter()
                    .any(|theirs| theirs.key == turn.key && claim(other, theirs) < claim(session, turn))
            })
        };
        let unshared = session.turns.iter().filter(|turn| !is_anothers(turn));
        unshared.skip_while(|turn| turn.lineage != Lineage::Own && says_the_same(turn)).cloned().collect()
    };
    let resolved =
        sessions.iter().map(|session| Session { info: session.info.clone(), turns: own_turns(session) });
    resolved.filter(|session| !session.turns.is_empty()).collect()
}

#[derive(Default)]
struct Sink {
    info: Option<SessionInfo>,
    turns: Vec<Turn>,
    rewound: BTreeSet<String>,
    has_orphan: bool,
}

impl TurnSink for Sink {
    fn session(&mut self, info: SessionInfo) -> ControlFlow<()> {
        self.info.get_or_insert_default().merge(info);
        ControlFlow::Continue(())
    }

    fn turn(&mut self, turn: Turn) {
        self.has_orphan |= self.info.is_none();
        match self.turns.iter_mut().find(|old| old.key == turn.key) {
            Some(old) => *old = turn,
            None => self.turns.push(turn),
        }
    }

    fn rewind(&mut self, key: &str) {
        self.turns.retain(|turn| turn.key != key);
        self.rewound.insert(key.to_owned());
    }
}

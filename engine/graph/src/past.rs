//! The records and sessions that touched some code.

use std::collections::HashMap;

use terret_base::Result;
use terret_history::{Change, History, Place, Session, StoredTurn, Wanted, is_same_file};
use terret_memory::Memory;
use terret_model::{Record, Source};
use terret_text::shorten;

use crate::Graph;
use crate::answer::{RelatedRecord, RelatedSession, Symbol};

const FILES: usize = 20;
const TURNS_PER_FILE: usize = 50;
const TITLE_CHARACTERS: usize = 200;

impl Graph<'_> {
    /// What this project remembers of some symbols, and then of the files of those that use them.
    pub(crate) fn past<'s>(
        &self,
        symbols: &'s [Symbol],
        users: impl Iterator<Item = &'s Symbol>,
        history: &History,
    ) -> Result<(Vec<RelatedRecord>, Vec<RelatedSession>)> {
        let Some(project) = history.find_project(&Place::of(&self.root, self.host))? else {
            return Ok(Default::default());
        };
        let project = project.reference.id;
        let mut files: Vec<&str> = Vec::new();
        for symbol in symbols.iter().chain(users) {
            if files.len() < FILES && !files.contains(&symbol.path.as_str()) {
                files.push(&symbol.path);
            }
        }
        let is_wanted = |session: &Session, turn: &StoredTurn| {
            session.project.as_ref() == Some(&project) && !turn.head.rewound
        };
        let (mut sessions, mut changed_by) = (Vec::<RelatedSession>::new(), HashMap::new());
        for (rank, file) in files.iter().enumerate() {
            for Change { session, turn, .. } in
                history.changes(Wanted::At(&self.root.join(file)), is_wanted, TURNS_PER_FILE)?
            {
                changed_by.entry(turn.head.key).or_insert(rank);
                if sessions.iter().all(|listed| listed.session_ref != session.session_ref) {
                    sessions.push(RelatedSession {
                        session_ref: session.session_ref,
                        harness: session.harness,
                        title: shorten(&session.title, TITLE_CHARACTERS),
                        turn: turn.head.number,
                        at: turn.head.at,
                        path: (*file).to_owned(),
                    });
                }
            }
        }
        let code = Code { symbols, files, changed_by };
        let mut records = Memory::open(self.base)?.list(Some(&project))?;
        records.retain(|record| record.status.is_recalled());
        let mut related: Vec<_> =
            records.into_iter().filter_map(|record| Some((code.tie_to(&record)?, record))).collect();
        related.sort_by_key(|((rank, _), _)| *rank);
        let card = |((_, why), record): ((_, String), Record)| {
            let Record { id, kind, status, occurred_at: at, statement, .. } = record;
            RelatedRecord { id, kind, status, at, statement, why }
        };
        Ok((related.into_iter().map(card).collect(), sessions))
    }
}

struct Code<'a> {
    symbols: &'a [Symbol],
    /// The nearest first.
    files: Vec<&'a str>,
    /// For a turn's key, the nearest file that it changed.
    changed_by: HashMap<String, usize>,
}

impl Code<'_> {
    /// Why a record bears on the code, with a rank that is lower for a closer tie.
    fn tie_to(&self, record: &Record) -> Option<(usize, String)> {
        let text = record.searchable_text().replace("::", ".");
        let is_in_word = |c: char| c.is_alphanumeric() || "_$./-".contains(c);
        let words: Vec<&str> =
            text.split(|c| !is_in_word(c)).map(|word| word.trim_end_matches('.')).collect();
        let is_named = |symbol: &&Symbol| {
            let name = symbol.short_name();
            // A plain word such as `save` is a name only where the record marks it as one.
            let is_marked = name.contains('_')
                || name.chars().skip(1).any(char::is_uppercase)
                || text.contains(&format!("`{name}`"))
                || text.contains(&format!("{name}("))
                || record.entities.iter().any(|entity| entity == name);
            !symbol.is_file()
                && ((is_marked && words.contains(&name))
                    || (symbol.name != name && words.contains(&symbol.name.as_str())))
        };
        if let Some(symbol) = self.symbols.iter().find(is_named) {
            return Some((0, format!("names {}", symbol.name)));
        }
        self.files.iter().enumerate().find_map(|(rank, file)| {
            let tie = if record
                .sources
                .iter()
                .any(|source| matches!(source, Source::File(own) if own.path == *file))
            {
                "rests on"
            } else if words.iter().any(|word| word.contains('.') && is_same_file(file, word)) {
                "names"
            } else if record.turn_sources().any(|turn| self.changed_by.get(&turn.turn_key) == Some(&rank)) {
                "comes from a turn that changed"
            } else {
                return None;
            };
            Some((rank + 1, format!("{tie} {file}")))
        })
    }
}

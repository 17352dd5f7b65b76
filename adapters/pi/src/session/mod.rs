//! Pi's sessions: one file each, which grows at the end and holds a tree. One branch of it stands.

mod branch;
mod draft;
mod entry;
mod human;
mod parser;

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use terret_core::jsonl::{Bookmark, Checkpoint, Lines};
use terret_core::{Discovery, Installation, Reading, SessionSource, Transcript, TurnSink};

use self::branch::Branch;
pub(crate) use self::entry::Tokens;
use self::entry::{Header, split_file_name};
use self::parser::Parser;

pub(crate) struct Sessions;

impl SessionSource for Sessions {
    fn parser_version(&self) -> u32 {
        1
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        let mut discovery = Discovery::default();
        let usual = installation.home.join("sessions");
        let projects = discovery.list(&usual).into_iter().filter(|(_, metadata)| metadata.is_dir());
        let mut folders: Vec<PathBuf> = projects.map(|(folder, _)| folder).collect();
        folders.extend(installation.places.get(crate::SESSION_FOLDER).cloned());
        folders.sort();

        let mut files: BTreeMap<String, (PathBuf, Metadata)> = BTreeMap::new();
        for (path, metadata) in folders.iter().flat_map(|folder| discovery.list(folder)) {
            let Some(id) = transcript_id(&path).filter(|_| metadata.is_file() && metadata.len() > 0) else {
                continue;
            };
            // Of two copies, the longer is the later.
            if files.get(&id).is_none_or(|(_, other)| metadata.len() > other.len()) {
                files.insert(id, (path, metadata));
            }
        }
        for (id, (path, metadata)) in files {
            let mut transcript = Transcript::new(id);
            transcript.add_file(path, &metadata);
            discovery.transcripts.push(transcript);
        }
        discovery
    }

    fn read(
        &self,
        transcript: &Transcript,
        cursor: Option<&str>,
        sink: &mut dyn TurnSink,
    ) -> io::Result<Reading> {
        let mut reading = Reading::default();
        let Some(path) = transcript.paths.first() else { return Ok(reading) };
        let header = Header::read(path)?;
        if header.is_intact && sink.session(header.info.clone()).is_break() {
            return Ok(reading);
        }

        // The last prompt is a place to go on from, for as long as the tree does not fork after it.
        let start = Bookmark::<()>::checkpoints(path, cursor).first().map_or(0, |last| last.offset);
        let mut branch = Branch::find(path, start, &mut reading)?;
        if start > 0 && branch.has_forks {
            branch = Branch::find(path, 0, &mut reading)?;
        }

        let mut parser = Parser::new(&header, sink);
        let mut lines = Lines::open(path, branch.start)?;
        while lines.offset() < branch.end
            && let Some(line) = lines.next_line()?
        {
            if let Some(step) = branch.steps.get(&line.offset)
                && parser.take(&line, step).is_break()
            {
                return Ok(reading);
            }
        }
        let last_prompt = parser.finish().map(|offset| Checkpoint { offset, state: () });
        reading.whole = branch.start == 0;
        reading.cursor = Some(Bookmark::cursor(path, branch.end, Vec::from_iter(last_prompt))?);
        Ok(reading)
    }
}

/// The names that Pi gives are unique. One that the user gave is so only in its folder.
fn transcript_id(path: &Path) -> Option<String> {
    let stem = path.file_name()?.to_str()?.strip_suffix(".jsonl")?;
    let folder = path.parent()?.file_name()?.to_string_lossy();
    Some(if split_file_name(stem).is_some() { stem.to_owned() } else { format!("{folder}/{stem}") })
}

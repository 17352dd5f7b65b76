//! Version 2's rows.

use std::collections::HashSet;

use terret_core::Reading;

use super::record::Message;
use super::thread::{Header, SHELL_NOTICE, Thread};

pub(super) struct Parser {
    thread: Thread,
    /// The top of the repository, where a snapshot's paths start.
    root: String,
    goals: HashSet<String>,
    previous: Previous,
}

/// Rows that change the meaning of the next. Both come from a migration.
#[derive(Default, PartialEq)]
enum Previous {
    #[default]
    Other,
    ShellCommand,
    AutomaticCompaction,
}

impl Parser {
    pub(super) fn new(header: &Header, root: String) -> Self {
        Self { thread: Thread::new(header), root, goals: HashSet::new(), previous: Previous::Other }
    }

    pub(super) fn take(&mut self, id: &str, kind: &str, row: Option<Message>, reading: &mut Reading) {
        self.thread.standing.insert(id.to_owned());
        let previous = std::mem::take(&mut self.previous);
        let Some(row) = row else {
            if kind == "user" {
                self.thread.lose_prompt();
            }
            return;
        };
        match kind {
            "user" | "synthetic" if row.metadata["source"] == "goal" => self.take_goal(id, &row),
            "user" if !row.metadata["schedule"].is_null() => self.thread.close(),
            "user" if row.text.trim().is_empty() => {}
            "user"
                if previous == Previous::AutomaticCompaction
                    && self.thread.repeats_open_prompt(&row.text) => {}
            "user" => self.thread.ask(id, &row.text, row.time.created),
            "assistant" if previous == Previous::ShellCommand => {}
            "assistant" => {
                if let Some(turn) = self.thread.step(&row, &row.content) {
                    row.snapshot.files.iter().for_each(|file| turn.touch_in(Some(&self.root), file, true));
                }
            }
            "idle" => self.thread.rest(),
            "synthetic" if row.text == SHELL_NOTICE => self.previous = Previous::ShellCommand,
            "compaction" if row.reason == "auto" => self.previous = Previous::AutomaticCompaction,
            "location-switched" => {
                if let Some(folder) = row.location["directory"].as_str() {
                    self.root = repository_root(folder, &row.subpath);
                    self.thread.folder = folder.to_owned();
                }
            }
            "synthetic" | "compaction" | "system" | "shell" | "skill" | "agent-switched"
            | "model-switched" => {}
            _ => reading.unknown_records += 1,
        }
    }

    /// `/goal` is one turn, however many rounds work on it. Each round's row wraps the user's words.
    fn take_goal(&mut self, id: &str, row: &Message) {
        if !self.goals.insert(row.metadata["goalID"].to_string()) {
            return;
        }
        self.thread.close();
        let wrapped = row.text.split_once("<untrusted_objective>").map(|(_, rest)| rest);
        if let Some((objective, _)) = wrapped.and_then(|rest| rest.rsplit_once("</untrusted_objective>")) {
            let objective = objective.trim().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
            self.thread.ask(id, &objective, row.time.created);
        }
    }

    pub(super) fn finish(self) -> Thread {
        self.thread.finish()
    }
}

/// The folder that `folder` is `subpath` below.
pub(super) fn repository_root(folder: &str, subpath: &str) -> String {
    let depth = subpath.split(['/', '\\']).filter(|name| !["", "."].contains(name)).count();
    folder.rsplitn(depth + 1, ['/', '\\']).last().unwrap_or(folder).to_owned()
}

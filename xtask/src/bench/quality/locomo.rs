//! Reads LoCoMo conversations. Their licence keeps them out of the repository.

use std::path::Path;

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use serde::Deserialize;

use super::trial::{Collection, Question, Session};
use crate::bench::transcript::{Format, Turn};

#[derive(Deserialize)]
struct File {
    conversations: Vec<Conversation>,
}

#[derive(Deserialize)]
struct Conversation {
    id: String,
    sessions: Vec<Chat>,
    questions: Vec<Labelled>,
}

#[derive(Deserialize)]
struct Chat {
    id: String,
    date: Timestamp,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    speaker: String,
    text: String,
}

#[derive(Deserialize)]
struct Labelled {
    question: String,
    gold_sessions: Vec<String>,
    category: u8,
}

/// One collection for each conversation.
pub(crate) fn load(path: &Path) -> Result<Vec<Collection>> {
    let file: File = serde_json::from_slice(&fs_err::read(path)?)
        .with_context(|| format!("`{}` lacks the shape that docs/benchmarks.md gives", path.display()))?;
    Ok(file.conversations.into_iter().map(collection).collect())
}

fn collection(conversation: Conversation) -> Collection {
    let name = |chat: &str| format!("{}/{chat}", conversation.id);
    let line = |message: &Message| format!("{}: {}", message.speaker, message.text);
    let turn =
        |pair: &[Message]| Turn { request: line(&pair[0]), steps: Vec::new(), report: pair.get(1).map(line) };
    let sessions = conversation.sessions.iter().map(|chat| Session {
        id: name(&chat.id),
        format: Format::ClaudeCode,
        cwd: "/home/dev/chat".into(),
        start: chat.date,
        turns: chat.messages.chunks(2).map(turn).collect(),
    });
    let questions = conversation.questions.iter().map(|labelled| Question {
        text: labelled.question.clone(),
        kind: format!("category {}", labelled.category),
        gold: labelled.gold_sessions.iter().map(|chat| name(chat)).collect(),
    });
    Collection { sessions: sessions.collect(), questions: questions.collect() }
}

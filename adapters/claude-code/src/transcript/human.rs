//! Tells the person's words from everything else that is stored with the role `user`.

use terret_core::jsonl::parse;

use super::record::{Attachment, Block, Record, blocks};

const EDITOR_CONTEXT: [&str; 2] = ["<ide_opened_file>", "<ide_selection>"];
const PASTE_TAGS: [&str; 2] = ["<pasted_content id=\"", "</pasted_content id=\""];
const MACHINE_TEXT: [&str; 9] = [
    "<command-name>",
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<system-reminder>",
    "<session-start-hook>",
    "<user-prompt-submit-hook>",
    "<post-tool-use-hook>",
    "<user-memory-input>",
];

pub(super) enum UserRecord {
    Prompt(String),
    ToolResults,
    /// A background agent or command reported back.
    Notice,
    Interrupt,
    /// The user's own `!command`. What the model says about it belongs to no turn.
    Shell,
    Ignored,
}

impl UserRecord {
    /// The record's structure decides before its text does, since a person can paste any tag.
    pub(super) fn classify(record: &Record, content: &[Block]) -> Self {
        if record.is_meta || record.is_compact_summary {
            return Self::Ignored;
        }
        if content.iter().any(|block| block.r#type == "tool_result") {
            return Self::ToolResults;
        }
        let text = typed_text(content);
        match record.origin.as_ref().map(|origin| origin.kind) {
            Some("human") => Self::Prompt(as_command(&text).unwrap_or(text)),
            Some(_) => Self::Notice,
            None if text.starts_with("<task-notification>") => Self::Notice,
            None if text.starts_with("[Request interrupted by user") => Self::Interrupt,
            None if text.starts_with("<bash-input>") => Self::Shell,
            None if MACHINE_TEXT.iter().any(|tag| text.starts_with(tag)) => Self::Ignored,
            None => Self::Prompt(as_command(&text).unwrap_or(text)),
        }
    }
}

/// What the person typed during a tool call. It has no user record, only this attachment.
pub(super) fn steering(record: &Record) -> Option<String> {
    let attachment: Attachment = parse(record.attachment)?;
    let is_typed = attachment.r#type == "queued_command"
        && attachment.command_mode == Some("prompt")
        && attachment.origin.is_none_or(|origin| origin.kind == "human");
    is_typed.then(|| typed_text(&blocks(attachment.prompt)))
}

fn typed_text(content: &[Block]) -> String {
    let texts =
        content.iter().filter(|block| block.r#type == "text").filter_map(|block| block.text.as_deref());
    let typed: Vec<&str> =
        texts.filter(|text| !EDITOR_CONTEXT.iter().any(|tag| text.starts_with(tag))).collect();
    PASTE_TAGS.iter().fold(typed.join("\n"), |text, tag| without_tag(&text, tag)).trim().to_owned()
}

/// Deletes each `{start}…">`, and keeps what stands around it.
fn without_tag(text: &str, start: &str) -> String {
    let mut pieces = text.split(start);
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('"').and_then(|(_, rest)| rest.strip_prefix('>')) {
            Some(rest) => kept.push_str(rest),
            None => kept.extend([start, piece]),
        }
    }
    kept
}

/// A custom command or skill, as it was typed.
fn as_command(text: &str) -> Option<String> {
    text.strip_prefix("<command-message>")?;
    let name = text.split_once("<command-name>")?.1.split_once("</command-name>")?.0;
    let arguments =
        text.split_once("<command-args>").and_then(|(_, rest)| rest.rsplit_once("</command-args>"));
    Some(
        format!("{} {}", name.trim(), arguments.map_or("", |(arguments, _)| arguments.trim()))
            .trim()
            .to_owned(),
    )
}

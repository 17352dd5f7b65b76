//! The layout of Claude Code 2.1: one record for each content block, chained by `parentUuid`.

use std::fmt::Write as _;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Action, Edit, Read, Setting, Shell, Stamps, Step, Transcript, Turn, head, merged};

const VERSION: &str = "2.1.358";
const MODEL: &str = "claude-opus-5-6";

#[derive(Default)]
pub(super) struct State {
    parent: Option<String>,
    prompt_id: String,
}

/// A new session's id and file.
pub(super) fn name(setting: &Setting, stamps: &mut Stamps) -> (String, PathBuf) {
    let id = stamps.uuid4();
    let file = format!(".claude/projects/{}/{id}.jsonl", setting.cwd.replace('/', "-"));
    (id, file.into())
}

pub(super) fn add(out: &mut Transcript, turn: &Turn) -> Result<()> {
    let began = out.stamps.milliseconds();
    out.claude.prompt_id = out.stamps.uuid4();
    let typed = json!({
        "permissionMode": "default", "promptSource": "typed", "origin": { "kind": "human" }, "turnOrigin": "human",
        "turnPromptId": out.claude.prompt_id, "turnPosition": { "promptIndex": out.turns, "turnIndex": out.turns },
    });
    user(out, json!(turn.request), typed)?;
    if out.turns == 1 {
        preamble(out)?;
    }
    turn.steps.iter().try_for_each(|step| call(out, step))?;
    if let Some(report) = &turn.report {
        assistant(out, vec![json!({ "type": "text", "text": report })], "end_turn")?;
        let duration = out.stamps.milliseconds() - began;
        chain(out, "system", json!({ "subtype": "turn_duration", "durationMs": duration, "isMeta": false }))?;
    } else {
        let notice = json!([{ "type": "text", "text": "[Request interrupted by user]" }]);
        user(out, notice, json!({ "rowSource": "harness" }))?;
    }
    note(out, "last-prompt", json!({ "lastPrompt": head(&turn.request, 200), "leafUuid": out.claude.parent }))
}

fn note(out: &mut Transcript, kind: &str, fields: Value) -> Result<()> {
    out.append(&merged([json!({ "type": kind }), fields, json!({ "sessionId": out.native_id })]))
}

fn chain(out: &mut Transcript, kind: &str, fields: Value) -> Result<()> {
    let parent = out.claude.parent.replace(out.stamps.uuid4());
    let envelope = json!({
        "uuid": out.claude.parent, "timestamp": out.stamps.tick(), "userType": "external", "entrypoint": "cli",
        "cwd": out.setting.cwd, "sessionId": out.native_id, "version": VERSION, "gitBranch": out.setting.branch,
    });
    out.append(&merged([
        json!({ "parentUuid": parent, "isSidechain": false, "type": kind }),
        fields,
        envelope,
    ]))
}

/// The injected context and request bookkeeping that open every session.
fn preamble(out: &mut Transcript) -> Result<()> {
    let system = out.setting.boilerplate;
    let skills = head(system, 6_000);
    let listing = json!({
        "attachment": { "type": "skill_listing", "content": skills, "skillCount": 13, "isInitial": true },
        "rendered": [{ "content": format!("<system-reminder>\n{skills}\n</system-reminder>") }],
        "renderedRole": "system",
    });
    chain(out, "attachment", listing)?;
    chain(
        out,
        "attachment",
        json!({ "attachment": { "type": "prompt_snapshot", "systemPrompt": [system] } }),
    )?;
    let shape = json!({
        "shapeHash": out.stamps.hex(64), "timestamp": out.stamps.tick(), "version": VERSION,
        "shape": { "system": [{ "type": "text", "text": system }], "tools": [] },
    });
    note(out, "api-request-shape", shape)
}

fn user(out: &mut Transcript, content: Value, fields: Value) -> Result<()> {
    let mut record = json!({ "promptId": out.claude.prompt_id, "message": { "role": "user" } });
    record["message"]["content"] = content;
    chain(out, "user", merged([record, fields]))
}

fn assistant(out: &mut Transcript, blocks: Vec<Value>, stop_reason: &str) -> Result<()> {
    let (message_id, request_id) = (out.stamps.id("msg"), out.stamps.id("req"));
    let rng = &mut out.stamps.rng;
    let usage = json!({
        "input_tokens": rng.u32(1..=12), "cache_creation_input_tokens": rng.u32(100..=4_000),
        "cache_read_input_tokens": rng.u32(15_000..=150_000), "output_tokens": rng.u32(40..=900),
        "service_tier": "standard",
    });
    blocks.iter().enumerate().try_for_each(|(index, block)| {
        let record = json!({
            "message": {
                "id": message_id, "type": "message", "role": "assistant", "model": MODEL, "content": [block],
                "stop_reason": stop_reason, "stop_sequence": null, "usage": usage,
            },
            "apiBlockIndex": index, "requestId": request_id, "madeBy": "model",
        });
        chain(out, "assistant", record)
    })
}

fn call(out: &mut Transcript, step: &Step) -> Result<()> {
    let id = out.stamps.id("toolu");
    let Tool { name, input, result, details } = match &step.action {
        Action::Shell(shell) => bash(shell),
        Action::Read(read) => read_file(read, out.setting.cwd),
        Action::Edit(edit) => edit_file(edit, out.setting.cwd),
    };
    let thinking =
        step.reasoning.iter().map(|blob| json!({ "type": "thinking", "thinking": "", "signature": blob }));
    let commentary = step.commentary.iter().map(|text| json!({ "type": "text", "text": text }));
    let tool_use = json!({ "type": "tool_use", "id": id, "name": name, "input": input });
    assistant(out, thinking.chain(commentary).chain([tool_use]).collect(), "tool_use")?;
    let result = merged([json!({ "tool_use_id": id, "type": "tool_result" }), result]);
    let fields = json!({ "toolUseResult": details, "sourceToolAssistantUUID": out.claude.parent });
    user(out, Value::Array(vec![result]), fields)
}

struct Tool {
    name: &'static str,
    input: Value,
    /// What the model sees.
    result: Value,
    /// The structured copy beside it.
    details: Value,
}

fn bash(Shell { command, output, exit_code }: &Shell) -> Tool {
    let (result, details) = if *exit_code == 0 {
        let streams = json!({ "stdout": output, "stderr": "", "interrupted": false, "isImage": false });
        (json!({ "content": output, "is_error": false }), streams)
    } else {
        let text = format!("Exit code {exit_code}\n{output}");
        (json!({ "content": text, "is_error": true }), json!(format!("Error: {text}")))
    };
    Tool { name: "Bash", input: json!({ "command": command }), result, details }
}

fn read_file(Read { path, first_line, content }: &Read, cwd: &str) -> Tool {
    let path = format!("{cwd}/{path}");
    let count = content.lines().count();
    let mut numbered = String::new();
    for (number, line) in (*first_line..).zip(content.lines()) {
        let _ = writeln!(numbered, "{number}\t{line}");
    }
    Tool {
        name: "Read",
        input: json!({ "file_path": path, "offset": first_line, "limit": count }),
        result: json!({ "content": numbered.trim_end_matches('\n') }),
        details: json!({ "type": "text", "file": {
            "filePath": path, "content": content, "numLines": count, "startLine": first_line,
            "totalLines": first_line + count,
        } }),
    }
}

fn edit_file(edit: &Edit, cwd: &str) -> Tool {
    let Edit { path, first_line, old, new, original } = edit;
    let path = format!("{cwd}/{path}");
    Tool {
        name: "Edit",
        input: json!({ "replace_all": false, "file_path": path, "old_string": old, "new_string": new }),
        result: json!({ "content": format!("The file {path} has been updated successfully.") }),
        details: json!({
            "filePath": path, "oldString": old, "newString": new, "originalFile": original,
            "structuredPatch": [{
                "oldStart": first_line, "oldLines": old.lines().count(), "newStart": first_line,
                "newLines": new.lines().count(), "lines": edit.diff(),
            }],
            "userModified": false, "replaceAll": false,
        }),
    }
}

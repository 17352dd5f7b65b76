//! The two generations of Codex rollouts: sessions, messages and token counts.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Format, Setting, Stamps, Transcript, Turn, codex_tools, head, merged};

const CONTEXT_WINDOW: u32 = 258_400;

#[derive(Default)]
pub(super) struct State {
    turn_id: String,
    thread_tokens: Tokens,
    turn_tokens: Tokens,
}

#[derive(Default, Clone, Copy)]
struct Tokens {
    input: u64,
    output: u64,
}

impl Tokens {
    fn json(self) -> Value {
        json!({
            "input_tokens": self.input, "cached_input_tokens": self.input * 9 / 10, "output_tokens": self.output,
            "reasoning_output_tokens": self.output / 3, "total_tokens": self.input + self.output,
        })
    }
}

/// A new session's id and file.
pub(super) fn name(setting: &Setting, stamps: &mut Stamps) -> (String, PathBuf) {
    let id = stamps.uuid7();
    let stem = setting.start.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S");
    let file = format!(".codex/sessions/{stem}-{id}.jsonl");
    (id, file.into())
}

pub(super) fn is_early(out: &Transcript) -> bool {
    out.setting.format == Format::EarlyCodex
}

pub(super) fn add(out: &mut Transcript, turn: &Turn) -> Result<()> {
    let began = out.stamps.milliseconds();
    let is_first = out.turns == 1;
    if is_first {
        meta(out)?;
    }
    out.codex.turn_id = out.stamps.uuid7();
    out.codex.turn_tokens = Tokens::default();
    let task = merged([turn_ids(out), json!({ "started_at": began / 1000 })]);
    let mode = json!({ "model_context_window": CONTEXT_WINDOW, "collaboration_mode_kind": "default" });
    event(out, "task_started", merged([task.clone(), mode]))?;
    if is_first {
        preamble(out)?;
    }
    let context = json!({
        "cwd": out.setting.cwd, "approval_policy": "on-request", "sandbox_policy": { "type": "workspace-write" },
        "model": model(out), "summary": "none",
    });
    record(out, "turn_context", merged([turn_ids(out), context]))?;
    ask(out, &turn.request)?;

    for step in &turn.steps {
        if let Some(blob) = &step.reasoning {
            let fields = json!({ "summary": [], "content": null, "encrypted_content": blob });
            response(out, "reasoning", None, fields)?;
        }
        step.commentary.iter().try_for_each(|text| say(out, text, "commentary"))?;
        codex_tools::call(out, &step.action)?;
        count_tokens(out)?;
    }

    let (kind, outcome) = match &turn.report {
        Some(report) => {
            say(out, report, "final_answer")?;
            count_tokens(out)?;
            ("task_complete", json!({ "last_agent_message": report }))
        }
        None => ("turn_aborted", json!({ "reason": "interrupted" })),
    };
    let now = out.stamps.milliseconds();
    event(
        out,
        kind,
        merged([outcome, task, json!({ "completed_at": now / 1000, "duration_ms": now - began })]),
    )
}

fn model(out: &Transcript) -> &'static str {
    if is_early(out) { "gpt-5.5" } else { "gpt-6.3-astra" }
}

fn turn_ids(out: &Transcript) -> Value {
    let id = &out.codex.turn_id;
    if is_early(out) { json!({ "turn_id": id }) } else { json!({ "turn_id": id, "root_turn_id": id }) }
}

fn meta(out: &mut Transcript) -> Result<()> {
    let Setting { cwd, branch, boilerplate, .. } = out.setting;
    let remote = format!("https://example.com/acme/{}.git", cwd.rsplit('/').next().unwrap_or(cwd));
    let mut meta = json!({
        "id": out.native_id, "timestamp": out.stamps.tick(), "cwd": cwd, "originator": "codex-tui",
        "cli_version": if is_early(out) { "0.125.0" } else { "0.177.3" }, "source": "cli", "model_provider": "openai",
        "base_instructions": { "text": head(boilerplate, 18_000) },
        "git": { "commit_hash": out.stamps.hex(40), "branch": branch, "repository_url": remote },
    });
    if !is_early(out) {
        let mode = json!({ "thread_source": "user", "history_mode": "paginated" });
        meta = merged([json!({ "session_id": out.native_id }), meta, mode]);
    }
    record(out, "session_meta", meta)
}

/// The context that the harness injects into the first turn.
fn preamble(out: &mut Transcript) -> Result<()> {
    let Setting { cwd, boilerplate, .. } = out.setting;
    let rules =
        format!("<permissions instructions>\n{}\n</permissions instructions>", head(boilerplate, 4_000));
    input(out, "developer", &rules, "permissions.instructions")?;
    let place =
        format!("<environment_context>\n  <cwd>{cwd}</cwd>\n  <shell>bash</shell>\n</environment_context>");
    input(out, "user", &place, "environments.environment_context")
}

fn record(out: &mut Transcript, kind: &str, payload: Value) -> Result<()> {
    let mut record = json!({ "timestamp": out.stamps.tick() });
    if !is_early(out) {
        record["ordinal"] = json!(out.log.lines);
    }
    record["type"] = json!(kind);
    record["payload"] = payload;
    if !is_early(out) && kind == "response_item" {
        record["metadata"] = json!({ "history_sequence": out.log.lines, "client_authored": false });
    }
    out.append(&record)
}

fn event(out: &mut Transcript, kind: &str, fields: Value) -> Result<()> {
    record(out, "event_msg", merged([json!({ "type": kind }), fields]))
}

/// An item of the conversation with the model.
pub(super) fn response(
    out: &mut Transcript,
    kind: &str,
    content_kind: Option<&str>,
    fields: Value,
) -> Result<()> {
    if is_early(out) {
        return record(out, "response_item", merged([json!({ "type": kind }), fields]));
    }
    let mut tags = json!({ "turn_id": out.codex.turn_id });
    if let Some(content_kind) = content_kind {
        tags["content_item_kinds"] = json!([content_kind]);
    }
    if fields["role"] == "user" || fields["role"] == "developer" {
        let origin = match content_kind {
            Some("user.text") => json!({ "type": "user" }),
            _ => json!({ "type": "harness", "hook": false }),
        };
        tags["content_item_metadata"] = json!([{ "provenance": origin }]);
    }
    let id = out.stamps.id(match kind {
        "message" => "msg",
        "reasoning" => "rs",
        "custom_tool_call" => "ctc",
        _ => "ctco",
    });
    let tags = json!({ "internal_chat_message_metadata_passthrough": tags });
    record(out, "response_item", merged([json!({ "type": kind, "id": id }), fields, tags]))
}

/// An item as the user sees it.
pub(super) fn item(out: &mut Transcript, kind: &str, fields: Value) -> Result<()> {
    let mut completed = json!({ "thread_id": out.native_id, "turn_id": out.codex.turn_id });
    completed["item"] = merged([json!({ "type": kind, "id": out.stamps.uuid7() }), fields]);
    let now = out.stamps.milliseconds();
    event(out, "item_completed", merged([completed, json!({ "started_at_ms": now, "completed_at_ms": now })]))
}

fn input(out: &mut Transcript, role: &str, text: &str, content_kind: &str) -> Result<()> {
    let message = json!({ "role": role, "content": [{ "type": "input_text", "text": text }] });
    response(out, "message", Some(content_kind), message)
}

fn ask(out: &mut Transcript, text: &str) -> Result<()> {
    input(out, "user", text, "user.text")?;
    if is_early(out) {
        event(
            out,
            "user_message",
            json!({ "message": text, "images": [], "local_images": [], "text_elements": [] }),
        )
    } else {
        item(
            out,
            "UserMessage",
            json!({ "content": [{ "type": "text", "text": text, "text_elements": [] }] }),
        )
    }
}

fn say(out: &mut Transcript, text: &str, phase: &str) -> Result<()> {
    if is_early(out) {
        event(out, "agent_message", json!({ "message": text, "phase": phase, "memory_citation": null }))?;
    } else {
        item(out, "AgentMessage", json!({ "content": [{ "type": "Text", "text": text }], "phase": phase }))?;
    }
    let message =
        json!({ "role": "assistant", "content": [{ "type": "output_text", "text": text }], "phase": phase });
    response(out, "message", Some("unknown"), message)
}

fn count_tokens(out: &mut Transcript) -> Result<()> {
    let last = Tokens { input: out.stamps.rng.u64(10_000..=150_000), output: out.stamps.rng.u64(40..=900) };
    for total in [&mut out.codex.thread_tokens, &mut out.codex.turn_tokens] {
        total.input += last.input;
        total.output += last.output;
    }
    let (last, total) = (last.json(), out.codex.thread_tokens.json());
    if !is_early(out) {
        let thread = json!({ "thread_id": out.native_id, "session_id": out.native_id });
        let usage = json!({
            "response_id": out.stamps.id("resp"), "model": model(out), "usage": last,
            "turn_token_usage": out.codex.turn_tokens.json(), "thread_token_usage": total,
        });
        record(out, "token_usage_record", merged([thread, turn_ids(out), usage]))?;
    }
    let info = json!({ "total_token_usage": total, "last_token_usage": last, "model_context_window": CONTEXT_WINDOW });
    event(out, "token_count", json!({ "info": info, "rate_limits": null }))
}

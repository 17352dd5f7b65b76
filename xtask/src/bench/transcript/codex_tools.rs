//! Tool calls in Codex rollouts.

use anyhow::Result;
use serde_json::{Value, json};

use super::codex::{is_early, item, response};
use super::{Action, Edit, Read, Shell, Transcript};

pub(super) fn call(out: &mut Transcript, action: &Action) -> Result<()> {
    match action {
        Action::Shell(Shell { command, output, exit_code }) => shell(out, command, output, *exit_code),
        Action::Read(Read { path, first_line, content }) => {
            let last_line = first_line + content.matches('\n').count();
            shell(out, &format!("sed -n '{first_line},{last_line}p' {path}"), content, 0)
        }
        Action::Edit(edit) => patch(out, edit),
    }
}

fn shell(out: &mut Transcript, command: &str, output: &str, exit_code: u8) -> Result<()> {
    let (chunk, tokens) = (out.stamps.hex(6), output.len() / 4);
    if is_early(out) {
        let id = out.stamps.id("call");
        let arguments = json!({ "cmd": command }).to_string();
        response(
            out,
            "function_call",
            None,
            json!({ "name": "exec_command", "arguments": arguments, "call_id": id }),
        )?;
        let seconds = out.stamps.rng.f64() * 3.0;
        let output = format!(
            "Chunk ID: {chunk}\nWall time: {seconds:.4} seconds\nProcess exited with code {exit_code}\n\
             Original token count: {tokens}\nOutput:\n{output}"
        );
        return response(out, "function_call_output", None, json!({ "call_id": id, "output": output }));
    }
    let result = json!({
        "chunk_id": chunk, "wall_time_seconds": 0.5, "exit_code": exit_code, "original_token_count": tokens,
        "output": output,
    });
    let execution = json!({
        "command": ["/bin/bash", "-lc", command], "cwd": format!("file://{}", out.setting.cwd),
        "parsed_cmd": [{ "type": "unknown", "cmd": command }], "source": "unified_exec_startup",
        "status": if exit_code == 0 { "completed" } else { "failed" }, "aggregated_output": output,
        "exit_code": exit_code, "duration": { "secs": 0, "nanos": 500_000_000 },
    });
    script(out, &format!("exec_command({{cmd:{}}})", json!(command)), &result, "CommandExecution", execution)
}

fn patch(out: &mut Transcript, edit: &Edit) -> Result<()> {
    let Edit { path, first_line, old, new, .. } = edit;
    let diff = edit.diff().join("\n");
    let patch = format!("*** Begin Patch\n*** Update File: {path}\n@@\n{diff}\n*** End Patch");
    let applied = format!("Success. Updated the following files:\nM {path}\n");
    if is_early(out) {
        let id = out.stamps.id("call");
        response(
            out,
            "custom_tool_call",
            None,
            json!({ "call_id": id, "name": "apply_patch", "input": patch }),
        )?;
        let result = json!({ "output": applied, "metadata": { "exit_code": 0, "duration_seconds": 0.0 } });
        return response(
            out,
            "custom_tool_call_output",
            None,
            json!({ "call_id": id, "output": result.to_string() }),
        );
    }
    let hunk = format!(
        "@@ -{first_line},{} +{first_line},{} @@\n{diff}\n",
        old.lines().count(),
        new.lines().count()
    );
    let change = json!({
        "changes": {
            format!("{}/{path}", out.setting.cwd): { "type": "update", "unified_diff": hunk, "move_path": null },
        },
        "status": "completed", "stdout": applied, "stderr": "",
    });
    script(out, &format!("apply_patch({})", json!(patch)), &json!({}), "FileChange", change)
}

/// A script that makes one call, the item that the call leaves, and the script's output.
fn script(out: &mut Transcript, call: &str, result: &Value, item_kind: &str, fields: Value) -> Result<()> {
    let id = out.stamps.id("call");
    let input = format!("text(await tools.{call})");
    response(out, "custom_tool_call", None, json!({ "call_id": id, "name": "exec", "input": input }))?;
    item(out, item_kind, fields)?;
    let output = json!({ "call_id": id, "output": [
        { "type": "input_text", "text": "Script completed\nWall time 0.6 seconds\nOutput:\n" },
        { "type": "input_text", "text": serde_json::to_string(result)? },
    ] });
    response(out, "custom_tool_call_output", None, output)
}

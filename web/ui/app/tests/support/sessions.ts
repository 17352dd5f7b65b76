// Sessions that the recorded ones do not offer.
import { mkdirSync } from "node:fs";
import type { Home } from "./home";

export interface Turn {
  user: string;
  assistant: string;
  /** Paths from the session's folder. */
  changed?: string[];
  ran?: { command: string; error?: string }[];
}

export interface Story {
  /** A folder of the home. */
  folder: string;
  hoursAgo?: number;
  turns: Turn[];
}

let written = 0;

/** Writes a Claude Code transcript, and returns its native id. */
export function claudeSession(home: Home, { folder, hoursAgo = 2, turns }: Story) {
  const sessionId = `${String(++written).padStart(8, "0")}-cccc-4000-8000-000000000000`;
  const [cwd, lines] = [home.path(folder), [] as string[]];
  mkdirSync(cwd, { recursive: true });
  const push = (type: string, message: object, more: object = {}) => {
    const uuid = (at: number) => (at < 0 ? null : `${sessionId.slice(0, 23)}-${at}`);
    const timestamp = new Date(Date.now() - hoursAgo * 3_600_000 + lines.length * 500);
    const chain = { uuid: uuid(lines.length), parentUuid: uuid(lines.length - 1), sessionId, timestamp };
    lines.push(
      JSON.stringify({ ...chain, cwd, gitBranch: "main", entrypoint: "cli", type, message, ...more }),
    );
  };
  const say = (block: object, stop_reason: string) => {
    const usage = { input_tokens: 9000, output_tokens: 400 };
    push("assistant", {
      id: `msg_${lines.length}`,
      model: "claude-sonnet",
      content: [block],
      stop_reason,
      usage,
    });
  };
  const tool = (name: string, input: object, error?: string) => {
    const id = `toolu_${lines.length}`;
    say({ type: "tool_use", id, name, input }, "tool_use");
    const result = {
      type: "tool_result",
      tool_use_id: id,
      content: error ? `Exit code 1\n${error}` : "ok",
      is_error: !!error,
    };
    push("user", { role: "user", content: [result] }, { toolUseResult: {} });
  };
  for (const turn of turns) {
    push("user", { role: "user", content: turn.user }, { origin: { kind: "human" } });
    for (const path of turn.changed ?? []) tool("Edit", { file_path: `${cwd}/${path}` });
    for (const { command, error } of turn.ran ?? []) tool("Bash", { command }, error);
    say({ type: "text", text: turn.assistant }, "end_turn");
  }
  home.write(`.claude/projects/-${folder.replaceAll("/", "-")}/${sessionId}.jsonl`, `${lines.join("\n")}\n`);
  return sessionId;
}

/** Puts sessions of any harness into the archive. */
export function importSessions(home: Home, stories: (Story & { harness: string; model: string })[]) {
  const lines = stories.map(({ harness, model, folder, hoursAgo = 2, turns }) => {
    mkdirSync(home.path(folder), { recursive: true });
    const turn = ({ user, assistant }: Turn, at: number) => ({
      turn: at + 1,
      at: new Date(Date.now() - hoursAgo * 3_600_000 + at * 1000),
      user,
      assistant,
      complete: true,
      model,
      tokens: { input: 24_000, cachedInput: 15_000, output: 1_800 },
    });
    return JSON.stringify({
      harness,
      nativeId: `sample-${++written}`,
      cwd: home.path(folder),
      branch: "main",
      turns: turns.map(turn),
    });
  });
  home.terret(["history", "import", home.write("../tmp/import.jsonl", `${lines.join("\n")}\n`)]);
}

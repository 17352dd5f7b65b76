// The real Claude Code, with a stub for its model.
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Home } from "./home";
import { onPath, REPOSITORY } from "./programs";

export const KEY = "made-up-for-claude";

export interface Packet {
  messages: { role: string; turn: number; locator: string; text: string }[];
}

/** terret's packet, wherever the request carries it. */
function packetIn(value: unknown): Packet | undefined {
  if (typeof value === "object" && value) return Object.values(value).map(packetIn).find(Boolean);
  const line = String(value).match(/^\{"harness".*$/m)?.[0];
  return line ? JSON.parse(line) : undefined;
}

function payload(statement: string, { messages }: Packet) {
  const sources = messages
    .slice(0, 1)
    .map(({ role, turn, locator }) => ({ role, turn, locator, excerptMode: "synthesized" }));
  const decision = {
    kind: "decision",
    title: "A choice",
    statement,
    sources,
    itemRef: `t${messages[0]?.turn}_choice`,
    workContext: "Designing the shop.",
    decisionRefs: [0],
    attribution: "user",
    area: "system_design",
    confidence: "inferred",
  };
  const summary = "The user settled a design question.";
  return { title: "A choice", summary, decisions: [statement], verification: [], evidence: [decision] };
}

function stream(said: string) {
  const usage = { input_tokens: 100, output_tokens: 20 };
  const message = { id: "msg_1", type: "message", role: "assistant", model: "stub", content: [], usage };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: said } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage },
    { type: "message_stop" },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join("");
}

/** Puts it on PATH. Its model makes one record of each packet. Returns the requests, as they arrive. */
export async function addRealClaude(home: Home, statement: (packet: Packet) => string) {
  const program = join(
    process.env.TERRET_LIVE_HARNESSES ?? join(REPOSITORY, "target/harnesses/bin"),
    "claude",
  );
  if (!existsSync(program)) throw new Error(`there is no ${program}; \`cargo xtask live\` installs it`);
  home.addProgram("claude", realpathSync(program));
  home.addProgram("bash", onPath("bash"));

  const requests: { key: unknown; agent: unknown; packet: Packet | undefined }[] = [];
  const server = createServer(async (request, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(request.url ?? "")) return void response.writeHead(404).end();
    const packet = packetIn(JSON.parse(await text(request)));
    requests.push({ key: request.headers["x-api-key"], agent: request.headers["user-agent"], packet });
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(stream(packet ? JSON.stringify(payload(statement(packet), packet)) : "Noted."));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  Object.assign(home.env, {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_TMPDIR: home.path("../tmp"),
    // Whatever else it wants from the network goes to the stub, which refuses it.
    HTTPS_PROXY: url,
    HTTP_PROXY: url,
    NO_PROXY: "127.0.0.1",
  });
  return requests;
}

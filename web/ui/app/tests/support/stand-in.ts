import type { Home } from "./home";

const SCRIPT = `#!/bin/sh
case "$1" in
--version) echo "9.9.9 (Claude Code)"; exit ;;
--help) echo --safe-mode --setting-sources --strict-mcp-config --tools --disable-slash-commands --no-session-persistence --permission-mode; exit ;;
auth) echo '{"loggedIn":true,"authMethod":"claude.ai","email":"dev@example.com"}'; exit ;;
esac
exec "${process.execPath}" "$HOME/stand-in/answer.cjs"
`;

const ANSWER = `
const fs = require("fs");
const input = fs.readFileSync(0, "utf8");
const { messages, passages } = JSON.parse(input.slice(input.indexOf("\\n")));
const { turn, locator, text } = (messages ?? passages)[0];
const found = Object.entries(require("./answers.json")).find(([words]) => text.includes(words));
const sources = [{ role: "user", turn, locator, excerptMode: "synthesized" }];
const item = ([kind, statement], at) => ({
  kind, statement, sources, title: found[0], itemRef: "t1_item" + at, workContext: "Building the product.",
  decisionRefs: [], attribution: "user", area: "system_design", confidence: "stated",
});
const quoted = ([kind, statement], at) => ({
  kind, statement, passages: [1], title: found[0], itemRef: "item" + at, workContext: "Planning.",
  attribution: "other", confidence: "stated",
});
const answer = !found ? undefined : passages ? { title: found[0], summary: "Notes.", evidence: found[1].map(quoted) } : {
  title: found[0], summary: "The user settled a design question.", decisions: [], verification: [],
  evidence: found[1].map(item), episode: { title: found[0], stage: "building" },
};
console.log(JSON.stringify({ type: "result", is_error: false, result: JSON.stringify(answer ?? "no payload") }));
`;

/**
 * Puts a scripted `claude` on PATH. A packet whose first message has one of the keys is answered with
 * those kinds and statements, and any other with something invalid.
 */
export function addStandIn(home: Home, answers: Record<string, [kind: string, statement: string][]>) {
  home.write("stand-in/answers.json", JSON.stringify(answers));
  home.write("stand-in/answer.cjs", ANSWER);
  home.write("../bin/claude", SCRIPT, 0o755);
}

// A made-up month of work on a shop. The README's picture shows it.
import type { Page } from "@playwright/test";
import type { Home } from "./home";
import { claudeSession, importSessions } from "./sessions";
import { addStandIn } from "./stand-in";

const RETRIES = `Payment calls now retry **three times**, with a pause that doubles.

\`\`\`rust
let policy = Retry::times(3).backoff(Duration::from_millis(200));
client.charge(order, order.idempotency_key()).retry(policy).await?;
\`\`\`

- Only timeouts and \`503\` are retried.
- Each attempt sends the same idempotency key, so no card is charged twice.`;

const CHORES = [
  [
    "Why does the checkout test time out on CI?",
    "It waited for a webhook that the stub never sent. The stub now sends it.",
  ],
  [
    "Add an index for the orders list",
    "Added an index on `(customer_id, created_at)`. The list now takes 4 ms.",
  ],
  [
    "Move the session store to Postgres",
    "Sessions now live in Postgres, and the migration copies the live ones.",
  ],
  [
    "The refund webhook is retried for ever",
    "It answered 500 for an unknown order, so the provider would retry. It now answers 200.",
  ],
  [
    "Write the release notes for the new cart",
    "The notes are in `CHANGELOG.md`, with the two breaking changes first.",
  ],
  ["Cache the product images at the edge", "Images are cached for a year, under names that hold their hash."],
  [
    "Should a failed export retry by itself?",
    "One retry after a minute is enough. After that it needs a person.",
  ],
] as const;

const AGENTS = [
  ["codex", "gpt-5-codex"],
  ["claude-code", "claude-opus"],
  ["codex", "gpt-5-codex"],
  ["gemini", "gemini-pro"],
  ["claude-code", "claude-sonnet"],
  ["opencode", "qwen-coder"],
] as const;

/** 72 sessions of four agents in three projects, with 324 turns. */
export function addChores(home: Home) {
  importSessions(
    home,
    Array.from({ length: 72 }, (_, at) => {
      const [harness, model] = AGENTS[at % AGENTS.length] ?? AGENTS[0];
      const turns = Array.from({ length: 1 + ((at * 5) % 8) }, (_, turn) => {
        const [user, assistant] = CHORES[(at + turn) % CHORES.length] ?? CHORES[0];
        return { user, assistant };
      });
      const folder = `src/${["shop", "warehouse", "shop", "website", "shop"][at % 5]}`;
      return { harness, model, folder, hoursAgo: 26 + at * 9 + ((at * at) % 61), turns };
    }),
  );
}

/** Four sessions in the shop. The stand-in makes records of three, and fails on the fourth. */
export function addShop(home: Home) {
  const folder = "src/shop";
  const retries = claudeSession(home, {
    folder,
    hoursAgo: 3,
    turns: [
      {
        user: "Retry payment calls three times. The provider drops about one call in fifty, and we must not charge a card twice.",
        assistant: RETRIES,
        changed: ["src/payments/client.rs", "src/payments/retry.rs"],
        ran: [
          { command: "cargo test payments", error: "error: charge_is_idempotent failed" },
          { command: "cargo test payments" },
        ],
      },
      {
        user: "Are you sure that a timeout is safe? Run the tests against the sandbox.",
        assistant: "Yes. All 41 pass, and the sandbox shows one charge for three attempts.",
      },
    ],
  });
  const session = (hoursAgo: number, user: string, assistant: string) =>
    claudeSession(home, { folder, hoursAgo, turns: [{ user, assistant }] });
  session(
    50,
    "Store money in cents, so that totals never drift. Don't touch the public API.",
    "Amounts are now integers, and are formatted only at the edge.",
  );
  session(
    75,
    "Send receipts from a queue. For context, the mail server was down twice last week.",
    "Receipts are queued, and a worker sends them. Run the tests with `just test`.",
  );
  session(5, "Tidy the admin pages", "Removed two unused pages.");
  addStandIn(home, {
    "Retry payment calls": [
      [
        "decision",
        "Payment calls are retried three times, because the provider drops about one call in fifty.",
      ],
      ["constraint", "A retried payment must never charge a card twice."],
    ],
    "Store money in cents": [["convention", "Money is stored as whole cents, so that totals never drift."]],
    "Send receipts from a queue": [
      ["decision", "Receipts are sent from a queue, so that checkout outlasts a mail outage."],
    ],
  });
  home.cwd = home.path(folder);
  return retries;
}

/** Grants the shop's sessions, and syncs until the fourth is held. */
export function capture(home: Home, approval: "manual" | "automatic") {
  const terms = ["--days", "15", "--all-projects", "--schedule", "off", "--daily-calls", "20"];
  home.terret(["capture", "grant", "--harness", "claude-code", "--approval", approval, ...terms, "--start"]);
  home.terret(["sync"], 1);
}

export const addRecord = (home: Home, statement: string, ...flags: string[]): string =>
  home.json(["memory", "add", statement, "--kind", "decision", ...flags]).id;

/** Starts the dashboard, and goes to one of its pages. */
export async function open(home: Home, page: Page, link?: string, env: Record<string, string> = {}) {
  await page.goto(await home.serve(["ui", "--no-open"], env));
  if (link) await go(page, link);
}

export const go = (page: Page, link: string) =>
  page.getByRole("navigation").getByRole("link", { name: link }).click();

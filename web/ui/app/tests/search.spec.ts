import { addChores, addShop, go, open } from "./support/sample";
import { claudeSession, importSessions } from "./support/sessions";
import { expect, expectUsable, test } from "./support/test";

test("search follows the typing, narrows by filters, and opens a session at its hit", async ({
  home,
  page,
}) => {
  const nativeId = addShop(home);
  addChores(home);
  await open(home, page);
  await expect(page.getByRole("list", { name: "Sessions" }).getByRole("link")).toHaveCount(30);
  await expectUsable(page, "latest");

  const results = page.getByRole("list", { name: "Results" }).getByRole("link");
  await page.keyboard.type("retry");
  await expect(results.filter({ hasText: "Codex" }).first()).toBeVisible();
  await expectUsable(page, "search");
  await page.getByLabel("Agent").selectOption("gemini");
  await expect(results.filter({ hasNotText: "Gemini CLI" })).toHaveCount(0);
  await expect(results.first()).toContainText("Gemini CLI");
  await page.getByLabel("Agent").selectOption("");
  await page.getByLabel("Touched file").fill("retry.rs");
  await expect(results).toHaveText([/Retry payment calls/]);
  await page.getByLabel("Touched file").fill("");

  const field = page.getByLabel("Search sessions");
  await field.fill("zeppelin");
  await expect(page.getByRole("heading", { name: "Nothing matches" })).toBeVisible();
  await expectUsable(page, "search-nothing");
  // The start of a word, and a word that is past its stem but not yet whole.
  for (const [typed, marked] of [
    ["migratio", "migration"],
    ["idempo", "idempot"],
  ] as const) {
    await field.fill(typed);
    await expect(results.first().locator("mark").first()).toContainText(marked);
  }

  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  const turn = page.getByRole("article", { name: "Turn 1" });
  await expect(turn).toBeFocused();
  await expect(turn.locator("mark").first()).toBeInViewport();
  await expect(turn.locator("strong", { hasText: "three times" })).toBeVisible();
  await expect(turn.locator("pre")).toContainText("Retry::times(3)");
  await expect(turn.getByText("src/payments/retry.rs", { exact: true })).toBeVisible();
  await expect(turn.getByText("2 commands, 1 failed")).toBeVisible();
  const { command, sessionRef } = home.json(["history", "reopen", nativeId]);
  await expect(page.getByText(command)).toBeVisible();
  await page.getByLabel("Hand off to").selectOption("codex");
  await expect(page.getByText(`terret handoff ${sessionRef} --to codex`)).toBeVisible();
  await expectUsable(page, "reader");

  expect(page.url()).not.toContain("idempo");
  await page.goBack();
  await expect(field).toHaveValue("idempo");
  expect(page.url()).not.toContain("idempo");
  await go(page, "Search");
  await expect(field).toHaveValue("");
  await go(page, "Activity");
  await expect(page.getByRole("heading", { name: "Activity" })).toBeVisible();
  await page.keyboard.press("/");
  await expect(field).toBeFocused();
});

test("a session of 5,000 turns opens at its hit, and draws only what is near", async ({ home, page }) => {
  const turns = Array.from({ length: 5000 }, (_, at) => ({
    user: at === 3776 ? "Where is the needle?" : `Step ${at + 1}`,
    assistant: `Done with **step ${at + 1}**.\n\n${"- one more `thing`\n".repeat(at % 9)}`,
  }));
  importSessions(home, [{ harness: "codex", model: "gpt-5-codex", folder: "long", hoursAgo: 9, turns }]);
  await open(home, page);
  await page.getByLabel("Search sessions").fill("needle");
  await page.getByRole("list", { name: "Results" }).getByRole("link").click();
  const turn = (number: number) => page.getByRole("article", { name: `Turn ${number}`, exact: true });
  // The stretches above it arrive later, and must not push it away.
  await expect(turn(3770)).toBeAttached();
  await expect(turn(3781)).toBeAttached();
  await expect(turn(3777)).toBeInViewport({ ratio: 1 });
  expect(await page.getByRole("article").count()).toBeLessThan(80);

  await page.getByRole("button", { name: "Last turn" }).click();
  await expect(turn(4990)).toBeAttached();
  await expect(turn(5000)).toBeInViewport();
  await page.keyboard.press("Home");
  await expect(turn(1)).toBeInViewport();
  await expect(turn(5000)).not.toBeAttached();
});

test("markup, links and images in a session stay text", async ({ home, page }) => {
  const assistant = [
    "<script>alert(1)</script>",
    'Some <img src="/assets/planted.png" onerror="alert(2)"> text',
    "![chart](/assets/planted.png) [press](javascript:alert(3)) <https://example.invalid/a>",
    "<style>body { display: none }</style>",
    "| a |\n| - |\n| <iframe src=/></iframe> |",
    "safe\u202eexe.txt \u001b[31m",
  ].join("\n\n");
  claudeSession(home, {
    folder: "<b>shop",
    turns: [
      { user: "<h1>planted</h1>", assistant, ran: [{ command: "<svg onload=alert(4)>" }] },
      { user: `${">".repeat(9000)} deep`, assistant: `${"*a ".repeat(6000)}wide` },
    ],
  });
  const asked: string[] = [];
  page.on("request", (request) => asked.push(new URL(request.url()).pathname));
  await open(home, page);
  await page.getByLabel("Search sessions").fill("planted");
  await page.getByRole("list", { name: "Results" }).getByRole("link", { name: "<h1>planted</h1>" }).click();
  const turn = page.getByRole("article", { name: "Turn 1" });
  for (const text of [
    "<script>alert(1)</script>",
    '<img src="/assets/planted.png" onerror="alert(2)">',
    "[image: chart] (/assets/planted.png) press (javascript:alert(3)) https://example.invalid/a",
    "<svg onload=alert(4)>",
    "safe\ufffdexe.txt",
  ]) {
    await expect(turn).toContainText(text);
  }
  await expect(page.getByRole("article", { name: "Turn 2" })).toContainText(/deep.*wide/);
  await expect(page.getByRole("article").locator("a, img, script, style, iframe, svg, h1, b")).toHaveCount(0);
  expect(asked.filter((path) => path.includes("planted"))).toEqual([]);
  await expectUsable(page, "reader-hostile");
});

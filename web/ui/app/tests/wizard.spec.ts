import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Page } from "@playwright/test";
import type { Home } from "./support/home";
import { TERRET } from "./support/programs";
import { claudeSession } from "./support/sessions";
import { addStandIn } from "./support/stand-in";
import { expect, expectUsable, test } from "./support/test";
import { fact, goOnTo, heading, press, stat } from "./support/wizard";

const WIZARD = ["onboard", "--no-open"];
const CAPTURE_SHOP = ["--days", "15", "--project", "src/shop"];

function furnish(home: Home) {
  addStandIn(home, {
    Postgres: [["decision", "Orders are stored in Postgres."]],
    retries: [["constraint", "A payment is retried at most three times."]],
  });
  const session = (folder: string, user: string, hoursAgo: number) =>
    claudeSession(home, { folder, hoursAgo, turns: [{ user, assistant: "Done." }] });
  session("src/shop", "Keep orders in Postgres", 5);
  session("src/shop", "Limit the retries to three", 4);
  session("src/shop", "Sketch the checkout", 24 * 40);
  session("src/blog", "Mend the feed", 3);
  session("diary", "My xylophone lesson", 2);
}

/** Makes each model call wait until the returned function is called. */
function holdCalls(home: Home) {
  const [gate, script] = [home.write("stand-in/gate", ""), readFileSync(home.path("../bin/claude"), "utf8")];
  const waiting = `touch "${gate}-reached"; while [ -e "${gate}" ]; do sleep 0.1; done\nexec `;
  home.write("../bin/claude", script.replace(/^exec /m, waiting), 0o755);
  return { isReached: () => existsSync(`${gate}-reached`), release: () => rmSync(gate) };
}

/** Asks over MCP, as an agent does. */
async function recall(home: Home, folder: string, question: string) {
  const server = spawn(TERRET, ["mcp"], { cwd: home.path(folder), env: home.env });
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  for (const message of [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "get_work_context", arguments: { question } } },
  ]) {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
  let answer = "";
  createInterface({ input: server.stdout }).on("line", (line) => {
    answer = line;
    if (JSON.parse(line).id === 2) server.stdin.end();
  });
  await once(server, "close");
  return answer;
}

function filesHolding(home: Home, text: string) {
  const entries = readdirSync(home.path(".local"), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => `${entry.parentPath}/${entry.name}`);
  return files.filter((file) => readFileSync(file).includes(text));
}

const grantOf = (home: Home) =>
  home.json(["status"]).harnesses.find(({ id }: { id: string }) => id === "claude-code").capture?.grant;

const tick = (page: Page, name: string) => page.getByRole("checkbox", { name }).check();
const choose = (page: Page, name: string) => page.getByRole("radio", { name }).check();

test("every answer reaches the review, and Start does what the review said", async ({ home, page }) => {
  furnish(home);
  home.write(".codex/config.toml", "# mine\n");
  home.write("notes/plan.md", "We chose Postgres for orders.");
  await page.goto(await home.serve(WIZARD));

  await choose(page, "In some folders");
  await press(page, "Continue");
  await expect(page.getByRole("alert")).toContainText("Tick a folder for the hooks");
  await tick(page, "~/src/shop");
  await page.getByRole("checkbox", { name: "Codex" }).uncheck();
  await expect(page.getByText("~/.claude/settings.json")).toBeVisible();
  await expect(page.getByText("~/.codex/config.toml")).toBeHidden();
  await page.getByText("~/.claude.json").click();
  const shownLines = await page.locator("details[open] pre .good").allTextContents();
  await expectUsable(page, "wizard-agents");

  await goOnTo(page, "Archive");
  await page.getByLabel("Another folder").fill("~/dairy");
  await press(page, "Continue");
  await expect(heading(page)).toContainText("archive");
  await press(page, "Add");
  await expect(page.getByRole("alert")).toContainText("There is no folder ~/dairy");
  await page.getByLabel("Another folder").fill("diary");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("checkbox", { name: "~/diary" })).toBeChecked();
  await choose(page, "Across projects");
  await expectUsable(page, "wizard-archive");

  await goOnTo(page, "Capture");
  await expectUsable(page, "wizard-mode");
  await choose(page, "Search and capture");
  await press(page, "Continue");
  await expect(page.getByRole("alert")).toContainText("Tick a project");
  await expect(page.getByText("~/diary")).toBeHidden();
  await tick(page, "~/src/shop");
  await expect(page.getByRole("checkbox", { name: "documents" })).not.toBeChecked();
  await tick(page, "documents");
  await page.getByLabel("Folder of documents", { exact: true }).fill("~/nots");
  await press(page, "Continue");
  await expect(page.getByRole("alert")).toContainText("There is no folder");
  await page.getByLabel("Folder of documents", { exact: true }).fill("~/notes");
  await expectUsable(page, "wizard-capture");

  await goOnTo(page, "Pace");
  await expect(page.getByRole("radio", { name: "In the background" })).toBeDisabled();
  await page.getByLabel("model calls a day").fill("7");
  await expectUsable(page, "wizard-pace");
  await goOnTo(page, "Guidance");
  await tick(page, "Coach");
  await expectUsable(page, "wizard-guidance");
  expect(existsSync(home.path(".local")), "something was stored before the review").toBe(false);

  await goOnTo(page, "Review");
  await expect(page.locator(".stat strong")).toHaveText(["4", "4", "2", "3"]);
  await expect(page.getByText("Paid by your Claude login (dev@example.com), at Anthropic")).toHaveCount(2);
  await expect(fact(page, "Turns")).toContainText("leaves out 1 earlier turn");
  await expect(fact(page, "Left out")).toHaveText("~/diary");
  await expectUsable(page, "wizard-review");
  expect([existsSync(home.path(".claude.json")), grantOf(home)]).toEqual([false, undefined]);

  await press(page, "Start");
  await expect(heading(page)).toHaveText("Capture has finished");
  await expect(page.getByText("2 of 2 turns prepared")).toBeVisible();
  await expect(page.getByText("1 of 1 document chunk prepared")).toBeVisible();
  expect(shownLines.length).toBeGreaterThan(3);
  const written = readFileSync(home.path(".claude.json"), "utf8");
  for (const line of shownLines) expect(written).toContain(line.slice(1).trim());
  expect(readFileSync(home.path(".codex/config.toml"), "utf8")).toBe("# mine\n");
  home.terret(["install", "claude", "--workspace", "src/shop", "--check"]);
  expect(grantOf(home)).toMatchObject({ projects: [home.path("src/shop")], dailyCalls: 7, schedule: "off" });
  expect(home.json(["config", "show"])).toMatchObject({
    recall: { acrossProjects: true },
    guidance: { decisionAlignment: true, growthFeedback: true },
  });
  expect(filesHolding(home, "ylophon")).toEqual([]);

  await expect(page.getByRole("button", { name: "Yes, it helped" })).toBeHidden();
  const question = await page.locator(".copyable code", { hasText: "What did we decide" }).innerText();
  expect(await recall(home, "src/shop", question)).toContain("Orders are stored in Postgres.");
  await expect(page.getByRole("button", { name: "Yes, it helped" })).toBeVisible();
  await expectUsable(page, "wizard-done");
  await press(page, "Yes, it helped");
  await expect(page.getByText("You said that it helped")).toBeVisible();
  const run = await page.locator(".run-reference code").innerText();
  expect(home.json(["onboard", "--status", "--run", run]).helpfulAt).not.toBeNull();
});

test("search only, by keyboard alone, wires and grants nothing", async ({ home, page }) => {
  furnish(home);
  await page.goto(await home.serve(WIZARD));
  const tabTo = async (selector: string, key: string) => {
    const target = page.locator(selector).first();
    await expect(target).toBeEnabled();
    for (let presses = 0; !(await target.evaluate((own) => own.matches(":focus"))); presses++) {
      expect(presses).toBeLessThan(30);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press(key);
  };
  for (const title of [/one memory/, /on a hub/, /archive/, /Search only/, /Guide/]) {
    await expect(heading(page)).toHaveText(title);
    await expect(heading(page)).toBeFocused();
    if (title.test("Search only")) await tabTo('[name="mode"]', "Space");
    await tabTo('[type="submit"]', "Enter");
  }
  await expect(page.getByText("Start grants nothing")).toBeVisible();
  await expectUsable(page, "wizard-review-search");
  await tabTo('button:text-is("Start")', "Enter");
  await expect(heading(page)).toHaveText("Search is ready");
  await expectUsable(page, "wizard-search-only");
  home.terret(["install", "--all", "--check"]);
  expect([grantOf(home), home.json(["sync"]).pending]).toEqual([undefined, 0]);
});

test("a backfill is paused, resumed, and outlives the page and its server", async ({ home, page }) => {
  furnish(home);
  const calls = holdCalls(home);
  await page.goto(await home.serve([...WIZARD, ...CAPTURE_SHOP]));
  await goOnTo(page, "Review");
  await press(page, "Start");
  await expect.poll(calls.isReached).toBe(true);
  await expect(heading(page)).toHaveText("Capturing");
  await expectUsable(page, "wizard-capturing");
  await press(page, "Pause");
  await expect(heading(page)).toHaveText("Capture is paused");

  await home.stopServers();
  await expect(page.getByRole("alert")).toContainText("terret is not answering");
  await expectUsable(page, "wizard-lost");
  await page.goto(await home.serve(WIZARD));
  await expect(heading(page)).toHaveText("Capture is paused");
  await press(page, "Resume");
  await expect(heading(page)).toHaveText("Capturing");
  await page.close();
  await home.stopServers();
  calls.release();
  await expect.poll(() => home.json(["onboard", "--status"])).toMatchObject({ state: "done", records: 2 });
});

test("a second visit keeps the answers and the date, and drops a run only when told", async ({
  home,
  page,
}) => {
  furnish(home);
  const terms = ["--exclude", "diary", "--approval", "manual", "--start"];
  const { run } = home.json(["onboard", ...CAPTURE_SHOP, ...terms]);
  const before = grantOf(home);
  await page.goto(await home.serve(WIZARD));
  await expect(heading(page)).toHaveText("Capture is unfinished");
  await press(page, "Change preferences");
  await expect(page.getByText("These are your earlier answers")).toBeVisible();
  await press(page, "Archive");
  await expect(page.getByRole("checkbox", { name: "~/diary" })).toBeChecked();
  await tick(page, "~/src/blog");
  await press(page, "Capture");
  await expect(page.getByRole("radio", { name: "as before" })).toBeChecked();
  await press(page, "Pace");
  await page.getByLabel("model calls a day").fill("9");
  await press(page, "Review");
  await expect(page.getByText("Start erases 1 session")).toBeVisible();
  await expect(page.getByRole("button", { name: "Start" })).toBeDisabled();
  await tick(page, `Drop the unfinished ${run}`);
  await expectUsable(page, "wizard-review-again");
  await press(page, "Start");
  await expect(heading(page)).toHaveText("Ready for your approval");
  await expectUsable(page, "wizard-approval");
  expect(grantOf(home)).toEqual({ ...before, dailyCalls: 9 });
  expect(home.json(["onboard", "--status", "--run", run]).state).toBe("abandoned");
  expect(filesHolding(home, "Mend the feed")).toEqual([]);
});

test("an overtaken review starts nothing, and with nothing due no success is claimed", async ({
  home,
  page,
}) => {
  furnish(home);
  await page.goto(await home.serve([...WIZARD, "--days", "0", "--all-projects"]));
  await goOnTo(page, "Review");
  await expect(page.getByText("There is nothing to capture yet")).toBeVisible();
  home.terret(["project", "exclude", "diary", "--approved"]);
  await press(page, "Start");
  await expect(page.getByRole("alert")).toContainText("changed since the review");
  expect(grantOf(home)).toBeUndefined();
  await press(page, "Review again");
  await expect(fact(page, "Left out")).toHaveText("~/diary");
  await press(page, "Start");
  await expect(heading(page)).toHaveText("There was nothing to capture");
  await expect(stat(page, "records")).toHaveText("0");
  expect(filesHolding(home, "ylophon")).toEqual([]);
});

test("a schedule sets a timer at Start, and a spent budget is told", async ({ home, page }) => {
  furnish(home);
  const table = home.write("table", "");
  home.write("../bin/crontab", `#!/bin/sh\n[ "$1" = -l ] && exec cat "${table}"\ncat > "${table}"\n`, 0o755);
  await page.goto(await home.serve([...WIZARD, ...CAPTURE_SHOP, "--daily-calls", "1"]));
  await goOnTo(page, "Pace");
  await page.getByLabel("minutes between runs").fill("0");
  await press(page, "Continue");
  await expect(page.getByLabel("minutes between runs")).toBeFocused();
  await page.getByLabel("minutes between runs").fill("30");
  await goOnTo(page, "Review");
  await expect(fact(page, "When")).toHaveText("Now, and then every 30 minutes, through cron");
  await expect(fact(page, "Budget")).toContainText("does not finish today");
  expect(readFileSync(table, "utf8")).toBe("");

  await press(page, "Start");
  await expect(page.getByText("1 of 2 turns prepared")).toBeVisible();
  await expect(heading(page)).toHaveText("Capture is unfinished");
  await expect(page.locator(".notice.warn")).toContainText("budget");
  await expectUsable(page, "wizard-unfinished");
  expect(readFileSync(table, "utf8")).toContain("--scheduled");
});

test("unticking a folder is what ends its exclusion", async ({ home, page }) => {
  furnish(home);
  home.terret(["onboard", "--yes", "--exclude", "diary", "src/blog"]);
  await page.goto(await home.serve(WIZARD));
  await press(page, "Archive");
  await page.getByRole("checkbox", { name: "~/src/blog" }).uncheck();
  await press(page, "Review");
  await expect(fact(page, "Left out")).toHaveText("~/diary");
  await expect(stat(page, "sessions to search")).toHaveText("4");
});

test("a folder's name stays text, and a broken config is explained", async ({ home, page }) => {
  furnish(home);
  const folder = "<img src=x onerror=alert(1)>";
  claudeSession(home, { folder, turns: [{ user: "<script>alert(2)</script> hello", assistant: "Hi" }] });
  home.write(".qwen/settings.json", "{ broken");
  await page.goto(await home.serve([...WIZARD, "--search-only"]));
  await expect(page.getByText("Qwen Code is left as it is")).toBeVisible();
  await goOnTo(page, "Archive");
  await tick(page, folder);
  await goOnTo(page, "Review");
  await expect(fact(page, "Left out")).toHaveText(`~/${folder}`);
  await expect(page.locator("img")).toHaveCount(0);
});

test("without an agent it offers the tour, and can look again", async ({ home, page }) => {
  await page.goto(await home.serve(WIZARD));
  await expect(page.getByText("terret onboard --tour")).toBeVisible();
  await expectUsable(page, "wizard-empty");
  furnish(home);
  await press(page, "Look again");
  await expect(page.getByRole("checkbox", { name: "Claude Code" })).toBeChecked();
});

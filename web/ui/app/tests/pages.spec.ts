import { addChores, addShop, capture, go, open } from "./support/sample";
import { expect, expectUsable, test } from "./support/test";

test("capture shows each payload as it would be sent, its holds and its spend", async ({ home, page }) => {
  addShop(home);
  capture(home, "manual");
  await open(home, page, "Capture");
  const payload = page.getByRole("article", { name: "Payload: Retry payment calls" });
  await expect(page.getByRole("article")).toHaveCount(3);
  const { callsToday } = home.json(["status"]).harnesses[0].capture;
  await expect(page.getByText(`${callsToday} of 20 model calls`)).toBeVisible();
  await expectUsable(page, "capture");
  // The page's look is not the terminal's.
  home.terret(["capture", "approve"], 1);

  await payload.getByText("All that is sent").click();
  const { id, needsApproval, ...delivery } = home
    .json(["capture", "pending"])
    .pending.find((own: { payload: { title: string } }) => own.payload.title === "Retry payment calls");
  expect(JSON.parse(await payload.locator("pre").innerText())).toEqual(delivery);

  await page.getByRole("button", { name: "Pause capture" }).click();
  await payload.getByRole("button", { name: "Approve and send" }).click();
  await expect(page.getByRole("alert")).toContainText("paused");
  await page.getByRole("button", { name: "Resume capture" }).click();
  await payload.getByRole("button", { name: "Approve and send" }).click();
  await expect(payload).toHaveCount(0);

  const other = page.getByRole("article", { name: "Payload: Store money in cents" });
  await other.getByRole("button", { name: "Reject" }).click();
  await other.getByRole("button", { name: "Yes, reject" }).click();
  await expect(other).toHaveCount(0);
  const hold = page.getByRole("region", { name: "Hold" });
  await hold.getByRole("button", { name: "Retry" }).click();
  await expect(hold).toHaveCount(0);
  expect(home.json(["status"])).toMatchObject({ records: 2, capture: { queued: 1, pending: 1, held: 0 } });

  home.terret(["sync"], 1);
  await hold.getByRole("button", { name: "Skip" }).click();
  await hold.getByRole("button", { name: "Yes, skip" }).click();
  await expect(hold).toHaveCount(0);
  expect(home.json(["status"]).capture).toMatchObject({ pending: 0, held: 0 });
});

test("a running task shows its ledger, which the user can change", async ({ home, page }) => {
  const session = addShop(home);
  home.terret(["task", "protect", "Make payments outlast a flaky provider", "--kind", "objective"]);
  home.terret(["task", "protect", "Never change the billing tables"]);
  // What a handoff brings is a candidate.
  const capsule = home
    .terret(["handoff"])
    .replace("Never change the billing tables", "Keep the old client for a week");
  home.terret(["handoff", session, "--from", home.write("capsule.md", capsule)]);
  await open(home, page, "Tasks");
  await expect(page.getByRole("list", { name: "Tasks" }).getByRole("button")).toHaveText([
    /Retry payment.*running/,
    /Tidy the admin.*0 items/,
  ]);
  const items = page.getByRole("list", { name: "Ledger" }).getByRole("listitem");
  const candidate = items.filter({ hasText: "Keep the old client" });
  await expect(candidate).toContainText("candidate");
  await expectUsable(page, "tasks");

  await candidate.getByRole("button", { name: "Make it mine" }).click();
  await expect(candidate).toContainText("verified");
  await items.filter({ hasText: "billing tables" }).getByRole("button", { name: "Drop" }).click();
  await expect(items.filter({ hasText: "billing tables" })).toHaveCount(0);
  await page.getByLabel("What must not be forgotten").fill("--force is never used");
  await page.keyboard.press("Enter");
  await expect(items.filter({ hasText: "--force is never used" })).toContainText("verified");
  const shown = home.terret(["task", "show"]);
  expect(shown).toContain("--force is never used");
  expect(shown).not.toContain("billing tables");
});

test("the charts, the profile and the wiring say what the commands say", async ({ home, page }) => {
  addShop(home);
  addChores(home);
  capture(home, "automatic");
  home.terret(["install", "claude-code"]);
  home.write(".codex/config.toml", "");
  await open(home, page, "Activity");
  const rows = (name: string) => page.getByRole("list", { name }).getByRole("listitem");
  const stats = home.json(["history", "stats"]);
  await expect(rows("Turns by project")).toHaveText(
    stats.byProject.map((row: { label: string; turns: number }) => row.label + row.turns),
  );
  await expect(rows("Turns by agent")).toHaveCount(4);
  await expect(rows("Tokens by model")).toHaveCount(5);
  await expect(page.getByRole("img", { name: "Turns by day" }).locator("canvas")).toBeVisible();
  await expectUsable(page, "activity");
  await page.getByText("As a table").click();
  const plotted = await page.locator("td:not(:first-child)").allInnerTexts();
  expect(plotted.reduce((sum, turns) => sum + Number(turns), 0)).toBe(stats.turns);
  await page.getByLabel("Project", { exact: true }).selectOption("website");
  await expect(rows("Turns by project")).toHaveText([/website/]);

  await go(page, "Profile");
  await expect(rows("Signals").filter({ hasText: "Constraint setting" })).toContainText("50%");
  await expect(rows("Signals").filter({ hasText: "Responsible use" })).toContainText("no evidence");
  await expectUsable(page, "profile");
  await page.getByRole("link", { name: "Example 1 of critical judgment" }).click();
  await expect(page.getByRole("article", { name: "Turn 2" })).toBeFocused();

  await go(page, "Wiring");
  await expect(rows("Agents")).toHaveText([
    /Codex.*terret install codex.*not wired/,
    /Claude Code.*9\.9\.9.*capturedwired/,
  ]);
  await expect(page.getByText(/checks passed/)).toBeVisible();
  await expectUsable(page, "wiring");
  await expect(page.getByText("0 failures")).toBeVisible();
  home.write(".claude.json", "{");
  await page.getByRole("button", { name: "Check again" }).click();
  await expect(
    page
      .getByRole("listitem")
      .filter({ hasText: /^failure.*\.claude\.json/ })
      .first(),
  ).toBeVisible();
});

test("every page says so when it has nothing, and when terret has ended", async ({ home, page }) => {
  await open(home, page);
  for (const [link, heading] of Object.entries({
    Search: "No sessions yet",
    Records: "Nothing waits for review",
    Timeline: "No records yet",
    Capture: "Nothing is being captured",
    Tasks: "No task is running",
    Activity: "No activity",
    Profile: "No profile yet",
    Wiring: "No agent was found",
  })) {
    await go(page, link);
    await expect(page.getByRole("heading", { name: heading })).toBeVisible();
    await expectUsable(page, `empty-${link.toLowerCase()}`);
  }
  await page.goto(new URL("#/session?id=0000", page.url()).href);
  await expect(page.getByRole("alert")).toContainText("No session is named 0000");
  await home.stopServers();
  await go(page, "Search");
  await expect(page.getByRole("alert")).toContainText("terret is not answering");
  await expectUsable(page, "ended");
});

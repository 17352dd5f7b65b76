import { existsSync } from "node:fs";
import { addRealClaude, KEY } from "./support/real-cli";
import { go } from "./support/sample";
import { expect, test } from "./support/test";
import { goOnTo, heading, press, stat } from "./support/wizard";

const STATEMENT = "The release is called Heron.";

test("from a fresh home to an approved record and its session, with the real Claude Code", async ({
  home,
  page,
  request,
}) => {
  home.addRecorded("claude-code");
  home.addRecorded("codex");
  const requests = await addRealClaude(home, ({ messages }) =>
    messages[0]?.text === "Name the release"
      ? STATEMENT
      : `The shop's work began at turn ${messages[0]?.turn}.`,
  );
  const address = await home.serve(["onboard", "--no-open"]);
  await page.goto(address);

  await test.step("the wizard leads to a review, and captures nothing", async () => {
    await goOnTo(page, "Capture");
    await page.getByRole("radio", { name: "Search and capture" }).check();
    // The recordings only grow older.
    await page.getByLabel("days back").fill("36500");
    await page.getByRole("checkbox", { name: "/home/dev/src/shop" }).check();
    await goOnTo(page, "Pace");
    await page.getByRole("radio", { name: "I approve each result" }).check();
    await goOnTo(page, "Review");
    await expect(page.getByText(/Paid by .*ANTHROPIC_API_KEY/)).toBeVisible();

    expect(home.json(["sync"])).toMatchObject({ accepted: 0, queued: 0, pending: 0 });
    expect(home.json(["memory", "list", "--all-projects"]).records).toEqual([]);
    expect([requests, existsSync(home.path(".claude/CLAUDE.md"))]).toEqual([[], false]);
  });

  await test.step("a request without the token gets nothing", async () => {
    const api = `${new URL(address).origin}/api`;
    for (const headers of [{}, { authorization: `Bearer ${"0".repeat(64)}` }] as Record<string, string>[]) {
      for (const response of [
        await request.get(`${api}/status`, { headers }),
        await request.get(`${api}/onboard/setup`, { headers }),
        await request.post(`${api}/onboard/start`, { headers, data: { review: 1 } }),
      ]) {
        expect([response.status(), Object.keys(await response.json())]).toEqual([401, ["error", "hint"]]);
      }
    }
    expect(home.json(["onboard", "--status"]).run).toBeNull();
  });

  await test.step("after Start, the real program makes the calls that the review expected", async () => {
    const calls = Number(await stat(page, "model calls to expect").innerText());
    await press(page, "Start");
    await expect(heading(page)).toHaveText("Ready for your approval", { timeout: 240_000 });
    await expect(page.getByText(`${calls} results to approve`)).toBeVisible();
    const call = { key: KEY, agent: expect.stringContaining("claude-cli"), packet: expect.anything() };
    expect(requests).toEqual(Array(calls).fill(call));
    await expect(stat(page, "records")).toHaveText("0");
  });

  await test.step("its payload is approved, and then its record", async () => {
    await page.getByRole("link", { name: "Look and approve" }).click();
    const payload = page.getByRole("article", { name: "Payload" }).filter({ hasText: STATEMENT });
    await payload.getByRole("button", { name: "Approve and send" }).click();
    await expect(payload).toHaveCount(0);

    await go(page, "Records");
    const record = page.getByRole("article", { name: "Record" });
    await expect(record.getByRole("heading", { level: 2 })).toHaveText(STATEMENT);
    await expect(record.getByRole("blockquote")).toContainText("Name the release");
    await record.getByRole("button", { name: "Approve" }).click();
    await expect
      .poll(() => home.json(["memory", "list", "--all-projects"]).records)
      .toMatchObject([{ statement: STATEMENT, status: "approved" }]);
  });

  await test.step("a session is found, and opens at the hit", async () => {
    await go(page, "Search");
    await page.getByLabel("Search sessions").fill("changelog");
    await page
      .getByRole("list", { name: "Results" })
      .getByRole("link")
      .filter({ hasText: "Claude Code" })
      .click();
    await expect(page.locator("article:focus")).toContainText("Only the changelog.");
  });
});

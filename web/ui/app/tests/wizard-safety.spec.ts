import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import type { Home } from "./support/home";
import { TERRET } from "./support/programs";
import { claudeSession } from "./support/sessions";
import { addStandIn } from "./support/stand-in";
import { expect, test } from "./support/test";
import { goOnTo, heading, press } from "./support/wizard";

const CAPTURE_ALL = ["--days", "15", "--all-projects"];

function furnish(home: Home) {
  addStandIn(home, { Postgres: [["decision", "Orders are stored in Postgres."]] });
  claudeSession(home, { folder: "shop", turns: [{ user: "Use Postgres", assistant: "Done." }] });
}

/** Calls the API as a script with the printed address would. */
function caller(address: string) {
  const { origin, hash } = new URL(address);
  const authorization = `Bearer ${hash.replace("#token=", "")}`;
  return async (route: string, body?: unknown) => {
    const sent = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`${origin}/api/${route}`, { headers: { authorization }, ...sent });
    return { status: response.status, body: await response.json() };
  };
}

test("nothing indexes before the review, and only the latest review starts, once", async ({ home }) => {
  furnish(home);
  const call = caller(await home.serve(["onboard", "--no-open", "--search-only"]));
  const { answers } = (await call("onboard/setup")).body;
  expect((await call("status")).status).toBe(200);
  expect((await call("projects")).body.error).toBe("nothing is indexed yet");
  expect((await call("onboard/preview", answers)).status).toBe(200);
  expect((await call("onboard/start", { review: 0 })).body.error).toContain("out of date");
  expect((await call("onboard/review", { answers: { ...answers, extra: 1 } })).status).toBe(400);
  expect(existsSync(home.path(".local"))).toBe(false);

  const first = (await call("onboard/review", { answers })).body.review;
  const second = (await call("onboard/review", { answers })).body.review;
  const statuses = [];
  for (const review of [first, second, second])
    statuses.push((await call("onboard/start", { review })).status);
  expect(statuses).toEqual([422, 200, 422]);
  expect((await call("status")).body.history.sessions).toBe(1);
});

test("an agent that has the address cannot grant", async ({ home, page }) => {
  furnish(home);
  await page.goto(await home.serve(["onboard", "--no-open", ...CAPTURE_ALL], { CLAUDECODE: "1" }));
  await expect(page.getByText("An agent has this page's address")).toBeVisible();
  await goOnTo(page, "Review");
  await press(page, "Start");
  await expect(page.getByRole("alert")).toContainText("Only the user can grant capture");
  expect([home.json(["onboard", "--status"]).run, existsSync(home.path(".claude.json"))]).toEqual([
    null,
    false,
  ]);
});

test("an agent opens the page without seeing its address, and hears the run's reference", async ({
  home,
  page,
}) => {
  furnish(home);
  const opened = home.path("opened");
  const BROWSER = home.write("../bin/browser", `#!/bin/sh\necho "$1" > "${opened}"\n`, 0o755);
  const wizard = spawn(TERRET, ["onboard"], {
    cwd: home.cwd,
    env: { ...home.env, BROWSER, CLAUDECODE: "1" },
  });
  let said = "";
  for (const output of [wizard.stdout, wizard.stderr]) output.on("data", (text) => (said += text));
  try {
    await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8").includes("\n")).toBe(true);
    await page.goto(readFileSync(opened, "utf8"));
    await goOnTo(page, "Capture");
    await page.getByRole("radio", { name: "Search and capture" }).check();
    await page.getByRole("radio", { name: "All projects" }).check();
    await goOnTo(page, "Review");
    await press(page, "Start");
    await expect(heading(page)).toHaveText("Capture has finished");
    expect(said).toContain(`--status --run ${home.json(["onboard", "--status"]).run}`);
    expect(said).not.toMatch(/127\.0\.0\.1|token/);
  } finally {
    if (wizard.kill()) await once(wizard, "exit");
  }
});

import { existsSync } from "node:fs";
import type { Page } from "@playwright/test";
import { Home } from "./support/home";
import { addRecord, addShop, go, open } from "./support/sample";
import { expect, expectUsable, test as plain } from "./support/test";
import { fact, goOnTo, heading, press, stat } from "./support/wizard";

interface Hub {
  operator: Home;
  url: string;
  key(user: string, ...flags: string[]): string;
}

const test = plain.extend<{ hub: Hub }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the pattern
  hub: async ({}, use) => {
    const operator = new Home();
    const url = await operator.serve(["hub", "serve", "--listen", "127.0.0.1:0"]);
    const key = (user: string, ...flags: string[]) =>
      operator.terret(["hub", "key", "create", "--user", user, ...flags]).trim();
    await use({ operator, url, key });
    await operator.remove();
  },
});

async function enter(page: Page, key: string) {
  await page.getByLabel("Key").fill(key);
  await press(page, "Open");
}

test("the wizard connects a hub, and only Start sends it anything", async ({ home, hub, page }) => {
  addShop(home);
  const key = hub.key("one");
  const answers: Promise<string>[] = [];
  page.on("response", (response) => answers.push(response.text().catch(() => "")));
  await page.goto(await home.serve(["onboard", "--no-open"]));
  await goOnTo(page, "Hub");
  await page.getByRole("radio", { name: "A hub" }).check();
  await press(page, "Continue");
  await expect(heading(page)).toContainText("or on a hub");

  await page.getByLabel("Address").fill(hub.url);
  await page.getByLabel("Key", { exact: true }).fill(key.replace(/.$/, (last) => (last === "0" ? "1" : "0")));
  await press(page, "Connect");
  await expect(page.getByRole("alert")).toContainText("does not accept the key");
  await expectUsable(page, "wizard-hub");
  await page.getByLabel("Key", { exact: true }).fill(key);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toContainText(`Connected to ${hub.url} as one`);

  await goOnTo(page, "Capture");
  await page.getByRole("radio", { name: "Search and capture" }).check();
  await page.getByRole("checkbox", { name: "~/src/shop" }).check();
  await goOnTo(page, "Review");
  await expect(fact(page, "Stored")).toContainText(`on the hub at ${hub.url}`);
  await expect(fact(page, "Records")).toContainText("as one");
  expect(home.json(["hub", "export"])).toMatchObject({ records: [], projects: [], observations: [] });

  await press(page, "Start");
  await expect(stat(page, "records")).not.toHaveText("0", { timeout: 60_000 });
  await expect.poll(() => home.json(["onboard", "--status"]).state, { timeout: 60_000 }).toBe("held");
  expect(home.json(["hub", "export"]).records).not.toEqual([]);
  expect((await Promise.all(answers)).join()).not.toContain(key);
});

test("the wizard disconnects only when asked, and says how to revoke the key", async ({
  home,
  hub,
  page,
}) => {
  addShop(home);
  home.terret(["hub", "connect", hub.url], 0, hub.key("one"));
  const keyFile = `${home.json(["status"]).base.path}/hub.key`;
  await page.goto(await home.serve(["onboard", "--no-open"]));
  await goOnTo(page, "Hub");
  await page.getByRole("radio", { name: "This machine only" }).check();
  await press(page, "Continue");
  await expect(heading(page)).toContainText("or on a hub");
  expect(existsSync(keyFile)).toBe(true);
  await press(page, "Disconnect");
  await expect(page.getByText("terret hub key revoke")).toBeVisible();
  expect(existsSync(keyFile)).toBe(false);
  await goOnTo(page, "Archive");
});

test("a hub shows a key's holder their records and their team's, and nobody else's", async ({
  home,
  hub,
  page,
}) => {
  const [own, mates] = [hub.key("one"), hub.key("two")];
  addShop(home);
  home.terret(["hub", "connect", hub.url], 0, mates);
  hub.operator.terret(["hub", "team", "create", "web", "one", "two"]);
  addRecord(home, "Invoices are numbered by year.");
  home.terret(["hub", "share", "--team", "web"]);
  home.terret(["memory", "suppress", addRecord(home, "This one stays private.")]);
  home.terret(["hub", "connect", hub.url], 0, own);
  const id = addRecord(home, "Carts are kept for <b>thirty</b> days.");

  await page.goto(hub.url);
  await enter(page, `terret_hub_${"0".repeat(64)}`);
  await expect(page.getByRole("alert")).toContainText("does not accept this key");
  await expectUsable(page, "hub-door");
  await enter(page, own);
  await page.getByRole("link", { name: "All records", exact: true }).click();
  const rows = page.getByRole("list", { name: "Records" }).getByRole("button");
  await expect(rows).toHaveText([/<b>thirty<\/b>/, /Invoices/]);
  const record = page.getByRole("article", { name: "Record" });
  await record.getByRole("button", { name: "Suppress" }).click();
  await expect(rows.first()).toContainText("suppressed");
  home.terret(["sync"]);
  expect(home.json(["memory", "show", id]).status).toBe("suppressed");

  await rows.last().click();
  await expect(record).toContainText("shared by two");
  await expect(record.getByRole("button")).toHaveCount(0);
  await expectUsable(page, "hub-records");
  await go(page, "Profile");
  await expect(page.getByText("No profile yet")).toBeVisible();
  expect(
    await page.evaluate(() => localStorage.length + sessionStorage.length + document.cookie.length),
  ).toBe(0);

  await press(page, "Forget the key");
  await enter(page, hub.key("one", "--read-only"));
  await go(page, "Records");
  await page.getByRole("link", { name: "All records", exact: true }).click();
  await expect(record).toContainText("thirty");
  await expect(record.getByRole("button")).toHaveCount(0);
});

test("the dashboard says how fresh its copy is, and what waits for the hub", async ({ home, hub, page }) => {
  addShop(home);
  home.terret(["hub", "connect", hub.url], 0, hub.key("one"));
  await hub.operator.stopServers();
  addRecord(home, "Carts are kept for thirty days.");
  await open(home, page, "Records");
  await expect(page.getByText(/as one\. Records as of/)).toBeVisible();
  await expect(page.getByText("In the outbox: 1 write")).toBeVisible();
  await expectUsable(page, "records-hub-away");
});

import { addRecord, addShop, capture, go, open } from "./support/sample";
import { expect, expectUsable, test } from "./support/test";

test("the review queue is worked through by keyboard, with sources beside statements", async ({
  home,
  page,
}) => {
  addShop(home);
  capture(home, "automatic");
  home.write("src/shop/tax.rs", "const RATE: u8 = 19;");
  const stale = addRecord(home, "Tax is worked out once for the whole order.", "--source", "tax.rs");
  home.write("src/shop/tax.rs", "const RATE: u8 = 20;");
  const older = addRecord(home, "Carts are kept for thirty days.");
  const newer = addRecord(home, "Carts are kept for one week.", "--disputes", older);
  const stored = (id: string) => home.json(["memory", "show", id]);
  await open(home, page, "Records");
  const record = page.getByRole("article", { name: "Record" });
  const statement = record.getByRole("heading", { level: 2 });
  const rows = page.getByRole("list", { name: "Records" }).getByRole("button");

  await expect(statement).toContainText("Carts are kept");
  await expect(record).toContainText(/Contradicts\s*Carts are kept/);
  await expectUsable(page, "records-disputed");
  await rows.filter({ hasText: "thirty days" }).click();
  await expect(statement).toContainText("thirty days");
  await page.keyboard.press("i");
  await expect(rows.filter({ hasText: "thirty days" })).toHaveCount(0);
  expect(stored(older).status).toBe("invalid");
  home.terret(["memory", "approve", newer]);
  await page.reload();

  await expect(statement).toContainText("Tax is worked out");
  await expect(record.getByRole("region", { name: "Sources" })).toContainText(/tax\.rs\s*changed since/);
  await page.keyboard.press("a");
  await expect(rows).toHaveCount(4);
  expect(stored(stale)).toMatchObject({ status: "approved", changedSources: [] });

  const second = await rows.nth(1).locator("span").first().innerText();
  await page.keyboard.press("j");
  await expect(statement).toHaveText(second);
  await rows.filter({ hasText: "retried three times" }).click();
  await expect(record.getByRole("blockquote")).toContainText("The provider drops about one call in fifty");
  await expectUsable(page, "records");
  await page.keyboard.press("e");
  // Its letters are keys elsewhere.
  await page.getByLabel("Statement").fill("");
  await page.keyboard.type("Payments are said to be retried.\n");
  await expect(record.getByRole("list", { name: "Versions" })).toContainText(
    /edit by user.*said to be.*three times/,
  );
  await expectUsable(page, "records-versions");
  await page.keyboard.press("p");
  await expect(record.getByText("pinned", { exact: true })).toBeVisible();
  expect(home.json(["memory", "list"]).records).toContainEqual(
    expect.objectContaining({
      statement: "Payments are said to be retried.",
      pinned: true,
      status: "contextual",
    }),
  );

  await page.keyboard.press("s");
  await expect(rows).toHaveCount(3);
  // The next record's button comes to lie under the second click.
  await record.getByRole("button", { name: "Approve" }).dblclick({ delay: 400 });
  await expect(rows).toHaveCount(2);
  for (const [left, key] of [
    [1, "a"],
    [0, "a"],
  ] as const) {
    await page.keyboard.press(key);
    await expect(rows).toHaveCount(left);
  }
  await expect(page.getByRole("heading", { name: "Nothing waits for review" })).toBeVisible();
  expect(home.json(["memory", "review"]).queue).toEqual([]);

  await go(page, "All records");
  await page.getByLabel("Status").selectOption("suppressed");
  await expect(rows).toHaveText([/said to be retried/]);
  await go(page, "Timeline");
  await expect(page.getByRole("heading", { level: 2 }).nth(2)).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("thirty days");
  await expectUsable(page, "timeline");
  await page.getByRole("link", { name: "whole cents" }).click();
  await record.getByRole("link", { name: "Open the session" }).click();
  await expect(page.getByRole("article", { name: "Turn 1" })).toContainText("Amounts are now integers");
});

test("a verdict counts only for the version that was shown, and only from the user", async ({
  home,
  page,
}) => {
  home.cwd = home.write("shop/a", "").slice(0, -2);
  const id = addRecord(home, "Deploy on Mondays.");
  home.terret(["memory", "dispute", id]);
  await open(home, page, "Records");
  await expect(page.getByRole("heading", { name: "Deploy on Mondays." })).toBeVisible();
  home.terret(["memory", "edit", id, "--statement", "Deploy on Fridays."]);
  await page.keyboard.press("a");
  await expect(page.getByRole("alert")).toContainText("changed");
  await expect(page.getByRole("heading", { name: "Deploy on Fridays." })).toBeVisible();

  await open(home, page, "Records", { CLAUDECODE: "1" });
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("alert")).toContainText("Only the user can judge a record");
  expect(home.json(["memory", "show", id]).status).toBe("disputed");
});

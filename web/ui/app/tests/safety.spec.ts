import { expect, test } from "./support/test";

test("the token leaves the address, and a page without it gets nothing", async ({ home, page, browser }) => {
  home.addRecorded("claude-code");
  const address = await home.serve(["ui", "--no-open"]);
  await page.goto(address);
  await expect(page.getByText("claude-code").first()).toBeVisible();
  expect(page.url()).not.toContain("token");

  const stranger = await browser.newPage();
  await stranger.goto(new URL(address).origin);
  await expect(stranger.getByRole("alert")).toContainText("no valid token");
  await stranger.close();
});

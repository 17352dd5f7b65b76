import { get, type OutgoingHttpHeaders } from "node:http";
import { addRecord } from "./support/sample";
import { expect, expectUsable, test } from "./support/test";

test("the token leaves the address, and a page without it gets nothing", async ({ home, page }) => {
  home.addRecorded("claude-code");
  const address = await home.serve(["ui", "--no-open"]);
  await page.goto(new URL(address).origin);
  await expect(page.getByRole("alert")).toContainText("no valid token");
  await expectUsable(page, "no-token");

  await page.goto(address);
  await expect(page.getByRole("list", { name: "Sessions" })).toContainText("Claude Code");
  expect(page.url()).not.toContain("token");
});

test("a call needs this launch's token, its own host and its own origin", async ({ home }) => {
  const launch = async () => new URL(await home.serve(["ui", "--no-open"]));
  const [own, other] = [await launch(), await launch()];
  const bearer = (address: URL) => ({ authorization: `Bearer ${address.hash.replace("#token=", "")}` });
  // `fetch` would not send another Host.
  const status = (path: string, headers: OutgoingHttpHeaders) =>
    new Promise((resolve) =>
      get(own.origin + path, { headers }, (answer) => resolve(answer.resume().statusCode)),
    );

  expect(await status("/api/status", bearer(own))).toBe(200);
  expect(await status("/api/status", { ...bearer(own), origin: own.origin })).toBe(200);
  for (const path of ["/api/status", "/api/sessions", "/api/unknown", `/api/status?${own.hash.slice(1)}`]) {
    expect(await status(path, {})).toBe(401);
    expect(await status(path, bearer(other))).toBe(401);
  }
  for (const stranger of [
    { host: `example.invalid:${own.port}` },
    { origin: other.origin },
    { origin: "null" },
  ]) {
    expect(await status("/api/status", { ...bearer(own), ...stranger })).toBe(403);
    expect(await status("/", stranger)).toBe(403);
  }
  for (const path of [
    "/api/turns?session=a&from=1&to=101",
    "/api/turns?session=a&from=x&to=1",
    "/api/search?q=a&role=x",
  ]) {
    expect(await status(path, bearer(own))).toBe(400);
  }
  const large = await fetch(`${own.origin}/api/verdict`, {
    method: "POST",
    headers: bearer(own),
    body: " ".repeat(2 ** 20 + 1),
  });
  expect(large.status).toBe(413);
});

test("the content policy lets no string become markup or code", async ({ home, browser }) => {
  // Not the fixture's page, which fails on a breach of the policy.
  const page = await browser.newPage();
  const answer = await page.goto(await home.serve(["ui", "--no-open"]));
  expect(answer?.headers()["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  await expect(page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>"))).rejects.toThrow(
    "TrustedHTML",
  );
  await page.close();
});

test("only the first browser can change anything", async ({ home, page, browser }) => {
  home.cwd = home.write("shop/a", "").slice(0, -2);
  const id = addRecord(home, "Deploy on Mondays.");
  home.terret(["memory", "dispute", id]);
  const address = await home.serve(["ui", "--no-open"]);
  await page.goto(address);
  await expect(page.getByRole("navigation")).toBeVisible();

  const later = await browser.newPage();
  await later.goto(address);
  await later.getByRole("link", { name: "Records" }).click();
  await later.getByRole("button", { name: "Approve" }).click();
  await expect(later.getByRole("alert")).toContainText("first opened elsewhere");
  await later.close();
  expect(home.json(["memory", "show", id]).status).toBe("disputed");
});

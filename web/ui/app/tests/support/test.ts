import { join } from "node:path";
import { expect, type Page, test as plain } from "@playwright/test";
import axe from "axe-core";
import { Home } from "./home";
import { REPOSITORY } from "./programs";

export { expect };

/** Every test gets a home. It fails if its page throws, breaks the content policy or asks another server. */
export const test = plain.extend<{ home: Home }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the pattern
  home: async ({}, use) => {
    const home = new Home();
    await use(home);
    await home.remove();
  },
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on(
      "console",
      (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
    );
    page.on("request", (request) => {
      const isOwn =
        request.isNavigationRequest() || new URL(request.url()).origin === new URL(page.url()).origin;
      if (!isOwn) faults.push(`a request for ${request.url()}`);
    });
    // Saves building the program again after each change to a page.
    if (process.env.BUNDLE_FROM_DISK) {
      await page.route("**/assets/*", (route) =>
        route.fulfill({ path: join(REPOSITORY, "web/ui/dist", new URL(route.request().url()).pathname) }),
      );
    }
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** What axe finds serious, and whether the page is wider than its window. */
export async function flaws(page: Page) {
  await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({ preload: false });
    const found = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`);
    return document.documentElement.scrollWidth > innerWidth ? [...found, "it scrolls sideways"] : found;
  });
}

/** Checks the page as it stands in light, and in dark in a narrow window. SCREENSHOTS names a folder for pictures. */
export async function expectUsable(page: Page, name: string) {
  await expect(page.locator(".loading")).toHaveCount(0);
  for (const [colorScheme, width] of [
    ["dark", 390],
    ["light", 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await expect.poll(() => flaws(page), { message: `${name}, ${colorScheme}`, timeout: 20_000 }).toEqual([]);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
  }
}

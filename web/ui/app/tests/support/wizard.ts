import type { Page } from "@playwright/test";
import { expect } from "./test";

export const heading = (page: Page) => page.getByRole("heading", { level: 1 });

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

/** Goes on, with the answers as they stand, until this step shows. */
export async function goOnTo(page: Page, name: string) {
  const current = page.locator('[aria-current="step"] > :last-child');
  for (let now = await current.innerText(); now !== name; now = await current.innerText()) {
    await page.locator('button[type="submit"]').click();
    await expect(current).not.toHaveText(now);
  }
}

/** What stands beside a label of the review. */
export const fact = (page: Page, label: string) => page.locator(`dt:text-is("${label}") + dd`);

export const stat = (page: Page, label: string) =>
  page.locator(".stat", { hasText: label }).locator("strong");

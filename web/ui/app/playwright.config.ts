import { defineConfig } from "@playwright/test";
import { onPath } from "./tests/support/programs";

export default defineConfig({
  testDir: "tests",
  outputDir: "../../../target/playwright",
  forbidOnly: true,
  workers: 2,
  reporter: "list",
  // These only bound a failure, so they allow for a loaded machine.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    locale: "en-US",
    timezoneId: "UTC",
    viewport: { width: 1280, height: 800 },
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? onPath("chromium"),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});

#!/usr/bin/env node
// Starts the terret program that this package carries for this machine.
"use strict";

const { spawn } = require("node:child_process");
const { existsSync, readdirSync } = require("node:fs");
const { join } = require("node:path");

const platform = `${process.platform}-${process.arch}`;
const programs = join(__dirname, "programs");
const program = join(programs, platform, process.platform === "win32" ? "terret.exe" : "terret");

function fail(cause) {
  console.error(`error: ${cause}\nhint: \`cargo install --locked terret\` builds it for this machine`);
  process.exit(1);
}

if (!existsSync(program)) {
  fail(`this package has terret for ${readdirSync(programs).join(", ")}, and not for ${platform}`);
}

const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot start ${program}: ${error.message}`));

// terret decides how to end at a signal, and this process then ends the same way.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("exit", (code, signal) => {
  if (!signal) process.exit(code);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  process.exitCode = 1;
});

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { onPath, REPOSITORY, TERRET } from "./programs";

/** All that PATH holds by itself, so that no agent on the developer's machine can be found. */
const TOOLS = ["sh", "cat", "cp", "env", "git", "mkdir", "sed", "sleep", "touch"];

/** A throwaway home. terret runs in it with a cleared environment. */
export class Home {
  private readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "terret-")));
  private readonly servers: ChildProcess[] = [];
  readonly bin = join(this.root, "bin");
  cwd = this.path("");
  readonly env: Record<string, string> = {
    HOME: this.path(""),
    PATH: this.bin,
    TMPDIR: join(this.root, "tmp"),
    XDG_DATA_HOME: this.path(".local/share"),
    TZ: "UTC",
    // A process that outlives its test would write to a home that is gone.
    TERRET_NO_BACKGROUND_REFRESH: "1",
    TERRET_HOOK_DEADLINE_MS: "120000",
  };

  constructor() {
    for (const name of ["home", "bin", "tmp"]) fs.mkdirSync(join(this.root, name));
    for (const tool of TOOLS) this.addProgram(tool, onPath(tool));
  }

  path(relative: string) {
    return join(this.root, "home", relative);
  }

  write(relative: string, text: string, mode = 0o644) {
    fs.mkdirSync(dirname(this.path(relative)), { recursive: true });
    fs.writeFileSync(this.path(relative), text, { mode });
    return this.path(relative);
  }

  addProgram(name: string, target: string) {
    fs.symlinkSync(target, join(this.bin, name));
  }

  /** Copies in the sessions that were recorded from a real harness. */
  addRecorded(harness: string) {
    fs.cpSync(join(REPOSITORY, "adapters", harness, "samples/home"), this.path(""), { recursive: true });
  }

  /** Runs a command, which must end with this code, and returns its output. */
  terret(args: string[], code = 0, input = "") {
    const run = spawnSync(TERRET, args, {
      input,
      cwd: this.cwd,
      env: this.env,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    if (run.status !== code)
      throw new Error(`terret ${args.join(" ")}: ${run.error ?? run.status}\n${run.stderr}`);
    return run.stdout;
  }

  json(args: string[]) {
    return JSON.parse(this.terret(["--json", ...args]));
  }

  /** Starts a command that serves, and returns the first address that it prints. */
  async serve(args: string[], env: Record<string, string> = {}) {
    const server = spawn(TERRET, args, { cwd: this.cwd, env: { ...this.env, ...env } });
    this.servers.push(server);
    let said = "";
    return new Promise<string>((resolve, reject) => {
      for (const input of [server.stdout, server.stderr]) {
        createInterface({ input }).on("line", (line) => {
          said += `${line}\n`;
          const address = /http:\/\/127\.0\.0\.1:[^\s,;]+/.exec(line);
          if (address) resolve(address[0]);
        });
      }
      server
        .on("error", reject)
        .on("close", () => reject(new Error(`terret ${args.join(" ")} ended:\n${said}`)));
    });
  }

  async stopServers() {
    for (const server of this.servers.splice(0)) {
      if (server.kill()) await once(server, "exit");
    }
  }

  async remove() {
    await this.stopServers();
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const REPOSITORY = resolve(import.meta.dirname, "../../../../..");

/** The build under test. */
export const TERRET = resolve(process.env.TERRET_PROGRAM ?? join(REPOSITORY, "target/debug/terret"));

export function onPath(name: string) {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (!found) throw new Error(`the tests need \`${name}\` on PATH`);
  return found;
}

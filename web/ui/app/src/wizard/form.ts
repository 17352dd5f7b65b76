// What every step works on.
import type { Answers, CaptureAnswers, Setup } from "./types";

export interface Form {
  setup: Setup;
  answers: Answers;
  change: (some: Partial<Answers>) => void;
  changeCapture: (some: Partial<CaptureAnswers>) => void;
  /** For the one step that changes the machine before Start. */
  replaceFound: (found: Setup["found"]) => void;
}

export const isWithin = (path: string, folder: string) =>
  path === folder || ["/", "\\"].some((slash) => path.startsWith(folder.replace(/[/\\]$/, "") + slash));

export const isLeftOut = ({ exclude }: Answers, path: string) =>
  exclude.some((folder) => isWithin(path, folder));

/** A path, with `~` for the home. */
export const shortPath = ({ home }: Setup, path: string) =>
  isWithin(path, home) ? `~${path.slice(home.length)}` : path;

export const shortPaths = (setup: Setup, paths: string[]) =>
  paths.map((path) => shortPath(setup, path)).join(", ");

export const nameOf = ({ found }: Setup, id: string) =>
  found.harnesses.find((harness) => harness.id === id)?.name ?? id;

export const namesOf = (setup: Setup, ids: string[]) =>
  new Intl.ListFormat("en").format(ids.map((id) => nameOf(setup, id)));

export const toggled = (list: string[], item: string, isOn: boolean) =>
  list.filter((other) => other !== item).concat(isOn ? [item] : []);

// What the server knows of this machine. A hub's page has none of it.
import { createContext } from "preact";
import { useContext } from "preact/hooks";

export interface Setting {
  base: string;
  /** What a suggested command must end with. */
  baseFlag: string;
  home: string;
  insideAgent: string | null;
  harnesses: { id: string; name: string; detected: boolean; starts: boolean }[];
}

export const SettingContext = createContext<Setting | null>(null);

/** The harnesses with a colour of their own, in the colours' order. */
const COLOURED = ["claude-code", "codex", "opencode", "gemini", "pi", "cursor", "kiro"];

export const seriesOf = (harness: string) => (COLOURED.indexOf(harness) + 8) % 8;

export function useSetting() {
  const setting = useContext(SettingContext);
  const inside = (path: string, folder?: string) =>
    folder && path.startsWith(folder) && /^[/\\]/.test(path.slice(folder.length))
      ? path.slice(folder.length + 1)
      : undefined;
  return {
    ...setting,
    isLocal: setting !== null,
    nameOf: (id: string) => setting?.harnesses.find((harness) => harness.id === id)?.name ?? id,
    command: (words: string) => `terret ${words}${setting?.baseFlag ?? ""}`,
    /** From this folder, or else from the home. */
    shortPath: (path: string, folder?: string) =>
      inside(path, folder) ?? inside(path, setting?.home)?.replace(/^/, "~/") ?? path,
  };
}

export const Harness = ({ id }: { id: string }) => (
  <span class={`dotted series-${seriesOf(id)}`}>{useSetting().nameOf(id)}</span>
);

import { useState } from "preact/hooks";
import { Failure, get, useAction } from "../kit/api";
import { count } from "../kit/format";
import { Problem } from "../kit/parts";
import { shortPath, toggled } from "./form";
import type { Setup } from "./types";

/** A list of this many is worth a filter. */
const LONG = 8;

interface Props {
  setup: Setup;
  chosen: string[];
  onChange: (chosen: string[]) => void;
  isHidden?: (folder: string) => boolean;
  /** Whether choosing another folder has chosen this one too. */
  isImplied?: (folder: string) => boolean;
}

/** The user's projects to tick, and any other folder to type. */
export function Folders({ setup, chosen, onChange, isHidden, isImplied }: Props) {
  const [added, setAdded] = useState(chosen);
  const [filter, setFilter] = useState("");
  const [typed, setTyped] = useState("");
  const adding = useAction();
  const { projects } = setup.found;
  const others = added.filter((folder) => !projects.some((project) => project.folder === folder));
  const all = [...others.map((folder) => ({ folder, sessions: 0 })), ...projects].filter(
    ({ folder }) => !isHidden?.(folder),
  );
  const shown = all.filter(({ folder }) =>
    shortPath(setup, folder).toLowerCase().includes(filter.toLowerCase()),
  );
  const add = () =>
    adding.run(async () => {
      const { folder } = await get<{ folder: string }>("onboard/folder", { path: typed.trim() });
      if (isHidden?.(folder)) throw new Failure("that folder is left out of the archive");
      setAdded(toggled(added, folder, true));
      onChange(toggled(chosen, folder, true));
      setTyped("");
      setFilter("");
    });
  const onEnter = (act?: () => void) => (event: KeyboardEvent) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    act?.();
  };
  return (
    <div class="stack tight">
      {all.length > LONG && (
        <input
          type="search"
          aria-label="Filter the projects"
          placeholder={`Filter ${count(all.length, "project")}`}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={onEnter()}
        />
      )}
      <div class="folder-list">
        {shown.map(({ folder, sessions }) => (
          <label key={folder}>
            <input
              type="checkbox"
              checked={chosen.includes(folder) || !!isImplied?.(folder)}
              disabled={!chosen.includes(folder) && !!isImplied?.(folder)}
              onChange={(event) => onChange(toggled(chosen, folder, event.currentTarget.checked))}
            />
            <code>{shortPath(setup, folder)}</code>
            <span class="fine">{sessions > 0 && count(sessions, "session")}</span>
          </label>
        ))}
        {shown.length === 0 && (
          <p class="muted">{all.length ? "No project matches." : "No project is known yet."}</p>
        )}
      </div>
      <div class="add-folder">
        <input
          aria-label="Another folder"
          placeholder="Another folder, such as ~/work/client"
          spellcheck={false}
          value={typed}
          // Going on must not drop a folder that the user takes for chosen.
          ref={(input) => input?.setCustomValidity(typed.trim() ? "Press Add, or clear this." : "")}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={onEnter(add)}
        />
        <button type="button" class="button" onClick={add}>
          Add
        </button>
      </div>
      <Problem error={adding.error} />
    </div>
  );
}

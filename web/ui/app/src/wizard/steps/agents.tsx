import { post, useLoad } from "../../kit/api";
import { Badge, Loaded } from "../../kit/parts";
import { Changes, Refusals } from "../changes";
import { Group, Option } from "../controls";
import { Folders } from "../folders";
import { type Form, shortPath, toggled } from "../form";
import type { Answers, Harness, Wiring } from "../types";

const folders = ({ hooks }: Answers) => (hooks && hooks !== "everywhere" ? hooks.workspaces : undefined);

export const lacksHookFolder = (answers: Answers) => folders(answers)?.length === 0;

function abilities({ canWire, hasSessions, canCapture }: Harness) {
  const all = [canWire && "recall", hasSessions && "search", canCapture && "capture"];
  return all.filter(Boolean).join(", ");
}

export function Agents({ setup, answers, change }: Form) {
  const { harnesses } = setup.found;
  const previewed = { ...answers, mode: null, hooks: lacksHookFolder(answers) ? null : answers.hooks };
  const preview = useLoad(() => post<Wiring>("onboard/preview", previewed), JSON.stringify(previewed));
  const workspaces = folders(answers);
  return (
    <>
      <Group title="Found on this machine">
        <div class="options">
          {harnesses.map((harness) => (
            <Option
              key={harness.id}
              title={harness.name}
              aside={harness.isWired && <Badge tone="good">wired</Badge>}
              isOn={answers.harnesses.includes(harness.id)}
              isDisabled={!harness.canWire}
              onChange={(isOn) => change({ harnesses: toggled(answers.harnesses, harness.id, isOn) })}
            >
              <code>{shortPath(setup, harness.home)}</code> · {abilities(harness)}
              {!harness.canWire && "; it has no config to wire"}
            </Option>
          ))}
        </div>
      </Group>
      {harnesses.some(({ id, hasHooks }) => hasHooks && answers.harnesses.includes(id)) && (
        <Group
          title="Hooks"
          about="With hooks, each session starts with what holds in its project, and a task's constraints come back after a compaction."
        >
          <div class="options three">
            <Option name="hooks" title="Off" isOn={!answers.hooks} onChange={() => change({ hooks: null })}>
              Agents recall when they choose to.
            </Option>
            <Option
              name="hooks"
              title="Everywhere"
              isOn={answers.hooks === "everywhere"}
              onChange={() => change({ hooks: "everywhere" })}
            >
              In every folder that you work in.
            </Option>
            <Option
              name="hooks"
              title="In some folders"
              isOn={!!workspaces}
              onChange={() => change({ hooks: { workspaces: folders(setup.answers) ?? [] } })}
            >
              And in the folders below them.
            </Option>
          </div>
          {workspaces && (
            <Folders
              setup={setup}
              chosen={workspaces}
              onChange={(chosen) => change({ hooks: { workspaces: chosen } })}
            />
          )}
        </Group>
      )}
      <Group
        title="What Start would write"
        about={
          <>
            Open a file for its exact lines. <code>terret uninstall --all{setup.baseFlag}</code> takes them
            out again.
          </>
        }
      >
        <Loaded load={preview}>
          {(wiring) => (
            <>
              <Refusals setup={setup} wiring={wiring} />
              <Changes setup={setup} wiring={wiring} />
            </>
          )}
        </Loaded>
      </Group>
    </>
  );
}

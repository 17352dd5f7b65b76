import { day } from "../../kit/format";
import { Badge, Field, Notice } from "../../kit/parts";
import { Amount, Group, Option } from "../controls";
import { Folders } from "../folders";
import { type Form, isLeftOut, shortPath, toggled } from "../form";
import type { Answers } from "../types";

export const SUGGESTED_DAYS = 15;
const MOST_DAYS = 36_500;

export function missingFromCapture(answers: Answers) {
  const { harnesses, allProjects, projects } = answers.capture;
  if (!answers.mode) return "choose search only, or capture";
  if (answers.mode === "searchOnly") return undefined;
  if (harnesses.length === 0) return "choose whose sessions to capture";
  const hasProject = allProjects || projects.some((folder) => !isLeftOut(answers, folder));
  return hasProject ? undefined : "tick a project to capture, or choose all projects";
}

export function Capture(form: Form) {
  const { setup, answers, change } = form;
  const isPossible = setup.found.harnesses.some((harness) => harness.canCapture);
  return (
    <>
      <fieldset class="options" aria-label="Search only, or capture">
        <Option
          name="mode"
          title="Search only"
          aside={<Badge>no model calls</Badge>}
          isOn={answers.mode === "searchOnly"}
          onChange={() => change({ mode: "searchOnly" })}
        >
          You and your agents search every past session. Nothing is granted, and nothing is paid for.
        </Option>
        <Option
          name="mode"
          title="Search and capture"
          aside={<Badge>on your account</Badge>}
          isOn={answers.mode === "capture"}
          isDisabled={!isPossible}
          onChange={() => change({ mode: "capture" })}
        >
          Your agents' own programs also distil sessions into short records, each with its source.
        </Option>
      </fieldset>
      {!isPossible && (
        <Notice>
          Capture needs an agent's own program, and none that can prepare its sessions is on PATH.
        </Notice>
      )}
      {answers.mode === "capture" && (
        <>
          <Sessions {...form} />
          <Projects {...form} />
          <Documents {...form} />
        </>
      )}
    </>
  );
}

function Sessions({ setup: { found }, answers: { capture }, changeCapture }: Form) {
  const able = found.harnesses.filter((harness) => harness.canCapture);
  return (
    <>
      <Group title="Whose sessions">
        <div class="options three">
          {able.map(({ id, name }) => (
            <Option
              key={id}
              title={name}
              isOn={capture.harnesses.includes(id)}
              onChange={(isOn) => changeCapture({ harnesses: toggled(capture.harnesses, id, isOn) })}
            />
          ))}
        </div>
      </Group>
      <Group
        title="How far back"
        about="Later turns are included. Older ones stay searchable, and are not captured."
      >
        {found.since && (
          <div class="options">
            <Option
              name="since"
              title={`From ${day(found.since)}, as before`}
              isOn={capture.days === null}
              onChange={() => changeCapture({ days: null })}
            />
            <Option
              name="since"
              title="From another date"
              isOn={capture.days !== null}
              onChange={() => changeCapture({ days: SUGGESTED_DAYS })}
            />
          </div>
        )}
        {capture.days !== null && (
          <Amount
            label="days back; 0 starts now"
            value={capture.days}
            min={0}
            max={MOST_DAYS}
            onChange={(days) => changeCapture({ days })}
          />
        )}
      </Group>
    </>
  );
}

const Projects = ({ setup, answers, changeCapture }: Form) => (
  <Group title="Which projects">
    <div class="options">
      <Option
        name="projects"
        title="Those that I tick"
        isOn={!answers.capture.allProjects}
        onChange={() => changeCapture({ allProjects: false })}
      >
        A new project is not captured until you add it.
      </Option>
      <Option
        name="projects"
        title="All projects"
        isOn={answers.capture.allProjects}
        onChange={() => changeCapture({ allProjects: true })}
      >
        Future ones too, except those that you leave out.
      </Option>
    </div>
    {!answers.capture.allProjects && (
      <Folders
        setup={setup}
        chosen={answers.capture.projects}
        isHidden={(folder) => isLeftOut(answers, folder)}
        onChange={(projects) => changeCapture({ projects })}
      />
    )}
  </Group>
);

function Documents({ setup, answers, changeCapture }: Form) {
  const { documents } = answers.capture;
  const projects = setup.found.projects
    .map(({ folder }) => folder)
    .filter((folder) => !isLeftOut(answers, folder));
  const homes = documents?.project ? toggled(projects, documents.project, true).sort() : projects.sort();
  return (
    <Group title="Documents">
      <Option
        title="Capture a folder of documents too"
        isOn={!!documents}
        onChange={(isOn) =>
          changeCapture({
            documents: isOn ? (setup.answers.capture.documents ?? { folder: "", project: null }) : null,
          })
        }
      >
        Notes and meeting transcripts. Their names and text go to a model, later files included.
      </Option>
      {documents && (
        <div class="options">
          <Field label="Folder of documents">
            <input
              required
              placeholder="~/notes"
              spellcheck={false}
              value={documents.folder}
              onInput={(event) =>
                changeCapture({ documents: { ...documents, folder: event.currentTarget.value } })
              }
            />
          </Field>
          <Field label="Their records belong to">
            <select
              value={documents.project ?? ""}
              onChange={(event) =>
                changeCapture({ documents: { ...documents, project: event.currentTarget.value || null } })
              }
            >
              <option value="">The folder's own project</option>
              {homes.map((folder) => (
                <option key={folder} value={folder}>
                  {shortPath(setup, folder)}
                </option>
              ))}
            </select>
          </Field>
        </div>
      )}
    </Group>
  );
}

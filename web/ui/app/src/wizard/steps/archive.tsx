import { Group, Option } from "../controls";
import { Folders } from "../folders";
import { type Form, isLeftOut, shortPath } from "../form";

export const Archive = ({ setup, answers, change }: Form) => (
  <>
    <div class="card keeps">
      <section class="stack tight">
        <h2>Kept</h2>
        <ul class="bare good">
          <li>Your requests, with secrets masked as far as they can be recognised</li>
          <li>The agents' final reports</li>
          <li>The names of the files, and the commands</li>
          <li>A few error lines of failed commands</li>
        </ul>
      </section>
      <section class="stack tight">
        <h2>Not kept</h2>
        <ul class="bare plain">
          <li>Any other tool output</li>
          <li>The model's reasoning</li>
          <li>Anything from the projects that you leave out</li>
        </ul>
      </section>
      <p class="fine">
        The archive lies in <code>{shortPath(setup, setup.base)}</code>. It outlives the agents' own clean-up,
        and is never uploaded.
      </p>
    </div>
    <Group
      title="Projects to leave out"
      about="A tick covers the folders below too. Whatever terret already holds from there is erased at Start."
    >
      <Folders
        setup={setup}
        chosen={answers.exclude}
        isImplied={(folder) => isLeftOut(answers, folder)}
        onChange={(exclude) => change({ exclude })}
      />
    </Group>
    <Group
      title="What an agent may recall"
      about="What an agent recalls goes to its model, like anything else that it reads."
    >
      <div class="options">
        <Option
          name="reach"
          title="Within its project"
          isOn={!answers.acrossProjects}
          onChange={() => change({ acrossProjects: false })}
        >
          One client's work never shows up in another's.
        </Option>
        <Option
          name="reach"
          title="Across projects"
          isOn={answers.acrossProjects}
          onChange={() => change({ acrossProjects: true })}
        >
          What you learned in one project helps in the others.
        </Option>
      </div>
    </Group>
  </>
);

import { useState } from "preact/hooks";
import { get, useLoad } from "../kit/api";
import { Copyable, mount, Problem } from "../kit/parts";
import { Frame, Heading, Waiting } from "./frame";
import { Questions } from "./questions";
import { RunPage } from "./run";
import type { Setup } from "./types";
import "./wizard.css";

/** Each visit reads the machine anew, so that it starts from what the last Start made. */
function Wizard() {
  const [visit, setVisit] = useState(0);
  const load = useLoad(() => get<Setup>("onboard/setup"), String(visit));
  const again = () => setVisit(visit + 1);
  if (load.data && !load.isLoading) {
    return <Visit setup={load.data} run={visit === 0 ? load.data.shownRun : null} again={again} />;
  }
  return (
    <Frame>
      <div class="sheet">
        <Heading title="Set up terret" />
        {load.error ? (
          <Problem error={load.error} retry={load.reload} />
        ) : (
          <Waiting>Looking for your agents…</Waiting>
        )}
      </div>
    </Frame>
  );
}

function Visit({ setup, run, again }: { setup: Setup; run: string | null; again: () => void }) {
  const [shown, setShown] = useState(run);
  if (shown)
    return <RunPage setup={setup} run={shown} isFresh={shown !== setup.lastRun} changeAnswers={again} />;
  if (setup.found.harnesses.length > 0) return <Questions setup={setup} showRun={setShown} />;
  return (
    <Frame>
      <div class="sheet">
        <Heading title="No coding agent was found">
          terret found no folder and no program of one on this machine. <code>terret harness list</code> shows
          where it looked.
        </Heading>
        <div class="stack tight">
          <p>Meanwhile, you can look around in sample sessions:</p>
          <Copyable text="terret onboard --tour" label="the command" />
        </div>
        <footer class="row">
          <button type="button" class="button primary" onClick={again}>
            Look again
          </button>
        </footer>
      </div>
    </Frame>
  );
}

mount(<Wizard />);

// What has become of a Start.
import { useEffect, useState } from "preact/hooks";
import { post, useAction, useGet } from "../kit/api";
import { count, number } from "../kit/format";
import { Card, Copyable, Message, Meter, Notice, Problem, Stat } from "../kit/parts";
import { Hindrance } from "./changes";
import { shortPath } from "./form";
import { Frame, Heading, Waiting } from "./frame";
import type { Progress, Setup, State, Tally } from "./types";

const POLL_MS = 1000;
/** A worker that is starting, or is between two batches, looks like none. */
const SETTLING_MS = 3000;

function headline(state: State, { isScheduled, awaitingApproval }: Progress): [string, string] {
  switch (state) {
    case "searchOnly":
      return ["Search is ready", "Nothing is granted, nothing is captured, and terret calls no model."];
    case "nothingToCapture":
      return [
        "There was nothing to capture",
        "No turn was due, so no record was made. The grant covers later turns.",
      ];
    case "capturing":
      return ["Capturing", "You can close this page, and end terret in the terminal. Capture goes on."];
    case "unfinished":
      return [
        "Capture is unfinished",
        isScheduled ? "The timer goes on with it." : "Nothing is working on it now.",
      ];
    case "paused":
      return ["Capture is paused", "Nothing is prepared or sent until you resume."];
    case "held":
      return ["Capture needs you", "What is left has used its attempts, and waits for you."];
    case "done":
      return awaitingApproval > 0
        ? ["Ready for your approval", "The results become records once you approve them."]
        : [
            "Capture has finished",
            `Later turns are captured ${isScheduled ? "by the timer" : "at each `terret sync`"}.`,
          ];
    case "abandoned":
      return ["This run was dropped", "A later one took its place. What it captured stays."];
    case "ended":
      return ["This run has ended", "The grants have changed since. What it captured stays."];
  }
}

/** Keeps the button from flickering while a worker comes and goes. */
function useSettled(progress: Progress, resumes: number) {
  const isIdle = progress.state === "unfinished";
  const [isSure, setSure] = useState(false);
  useEffect(() => {
    setSure(false);
    const timer = isIdle ? setTimeout(() => setSure(true), SETTLING_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isIdle, resumes]);
  return isIdle && !isSure && resumes > 0 ? "capturing" : progress.state;
}

interface Props {
  setup: Setup;
  run: string;
  /** Start was pressed just now. */
  isFresh: boolean;
  changeAnswers: () => void;
}

export function RunPage(props: Props) {
  const load = useGet<Progress>("onboard/progress", { run: props.run }, POLL_MS);
  const side = (
    <div class="stack tight run-reference">
      <h2 class="fine">This run</h2>
      <code>{props.run}</code>
      <p class="fine">The reference is no secret. An agent can use it to ask how far the run is.</p>
    </div>
  );
  return (
    <Frame side={side}>
      {load.data && <Outcome {...props} progress={load.data} reload={load.reload} />}
      {load.error && (
        <div class="sheet">
          <Heading title="The page has lost touch">
            Capture does not need it. This shows how far it is:
          </Heading>
          <Copyable text={statusCommand(props)} label="the command" />
          <Problem error={load.error} />
        </div>
      )}
      {!load.data && !load.error && <Waiting>Looking at the run…</Waiting>}
    </Frame>
  );
}

const statusCommand = ({ run, setup }: Props) => `terret onboard --status --run ${run}${setup.baseFlag}`;

function Outcome(props: Props & { progress: Progress; reload: () => void }) {
  const { setup, progress } = props;
  const [resumes, setResumes] = useState(props.isFresh ? 1 : 0);
  const state = useSettled(progress, resumes);
  const [title, lead] = headline(state, progress);
  const acting = useAction();
  const act = (route: string) =>
    acting.run(async () => {
      await post(`onboard/${route}`);
      if (route === "resume") setResumes(resumes + 1);
      props.reload();
    });
  const isStopped = state === "paused" || state === "unfinished";
  return (
    <div class="sheet">
      <Heading title={title}>
        <Message text={lead} />
      </Heading>
      <div class="stack">
        <section class="card stack" aria-label="Progress">
          <Bar tally={progress.turns} noun="turn" />
          <Bar tally={progress.chunks} noun="document chunk" />
          <div class="row spread">
            <div class="stats">
              <Stat value={number(progress.history.sessions)} label="sessions to search" />
              <Stat value={number(progress.records)} label="records" />
            </div>
            {(isStopped || state === "capturing") && (
              <button type="button" class="button" onClick={() => act(isStopped ? "resume" : "pause")}>
                {isStopped ? "Resume" : "Pause"}
              </button>
            )}
          </div>
        </section>
        <Problem error={acting.error} />
        {progress.obstacles.map((obstacle) => (
          <Hindrance key={obstacle.cause} {...obstacle} />
        ))}
        {progress.awaitingApproval > 0 && (
          <div class="notice accent row spread">
            <strong>{count(progress.awaitingApproval, "result")} to approve</strong>
            <a class="button small" href="dashboard#/capture">
              Look and approve
            </a>
          </div>
        )}
        {progress.question && (
          <Card title="Ask your agent">
            <p class="muted">
              Start a new session in <code>{shortPath(setup, progress.question.folder)}</code>, and paste
              this.
            </p>
            <Copyable text={progress.question.text} label="the question" />
            {progress.helpfulAt ? (
              <Notice tone="good">You said that it helped. That is noted on this machine only.</Notice>
            ) : (
              progress.retrievedAt && (
                <div class="notice info row spread">
                  An agent has recalled something. Did it help?
                  <button
                    type="button"
                    class="button small"
                    onClick={() => act(`helpful?run=${progress.run}`)}
                  >
                    Yes, it helped
                  </button>
                </div>
              )
            )}
          </Card>
        )}
        {progress.nextSteps.map(({ name, steps, check }) => (
          <Card key={name} title={`Left to do in ${name}`}>
            <ol class="to-do">
              {[...steps, `To check: ${check}`].map((step) => (
                <li key={step}>
                  <Message text={step} />
                </li>
              ))}
            </ol>
          </Card>
        ))}
        <Card title="Follow this run from a terminal">
          <Copyable text={statusCommand(props)} label="the command" />
        </Card>
      </div>
      <footer class="row spread">
        <button type="button" class="button" onClick={props.changeAnswers}>
          Change preferences
        </button>
        <a class="button primary" href="dashboard">
          Open the dashboard
        </a>
      </footer>
    </div>
  );
}

function Bar({ tally: { done, remaining, held }, noun }: { tally: Tally; noun: string }) {
  const all = done + remaining + held;
  if (all === 0) return null;
  return (
    <div class={`stack tight ${done === all ? "good" : ""}`}>
      <p>
        <strong>
          {number(done)} of {count(all, noun)}
        </strong>{" "}
        prepared{held > 0 && `, ${number(held)} held`}
      </p>
      <Meter value={done} max={all} label={`Prepared ${noun}s`} />
    </div>
  );
}

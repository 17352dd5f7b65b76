// The way through the steps, to the review.
import { useRef, useState } from "preact/hooks";
import { Failure, post, useAction } from "../kit/api";
import { Notice, Problem } from "../kit/parts";
import type { Form } from "./form";
import { Frame, Heading } from "./frame";
import { ReviewPage } from "./review";
import { STEPS } from "./steps";
import { SUGGESTED_DAYS } from "./steps/capture";
import type { Answers, Setup } from "./types";

const REVIEW = "Review";

function withDays({ answers, found }: Pick<Setup, "answers" | "found">): Answers {
  const days = answers.capture.days ?? (found.since ? null : SUGGESTED_DAYS);
  return { ...answers, capture: { ...answers.capture, days } };
}

export function Questions({ setup: first, showRun }: { setup: Setup; showRun: (run: string) => void }) {
  const [setup, setSetup] = useState(first);
  const [answers, setAnswers] = useState(() => withDays(setup));
  const steps = STEPS.filter((step) => !step.isSkipped?.(answers));
  const names = [...steps.map((step) => step.name), REVIEW];
  const [at, setAt] = useState(0);
  // The review indexes, so a first visit gets there only past every question.
  const [furthest, setFurthest] = useState(setup.lastRun ? STEPS.length : 0);
  const [problem, setProblem] = useState<Failure>();
  const moving = useAction();
  const element = useRef<HTMLFormElement>(null);
  const step = steps[at];
  const everLeftOut = useRef(new Set<string>()).current;
  for (const folder of answers.exclude) everLeftOut.add(folder);
  const unticked = [...everLeftOut].filter((folder) => !answers.exclude.includes(folder));

  const update = (change: (now: Answers) => Answers) => {
    setProblem(undefined);
    setAnswers(change);
  };
  const form: Form = {
    setup,
    answers,
    change: (some) => update((now) => ({ ...now, ...some })),
    changeCapture: (some) => update((now) => ({ ...now, capture: { ...now.capture, ...some } })),
    replaceFound: (found) => {
      setSetup({ ...setup, found });
      update((answers) => withDays({ answers, found }));
    },
  };
  const show = (to: number, problem?: Failure) => {
    setAt(to);
    setProblem(problem);
    setFurthest(Math.max(furthest, to));
  };
  const go = (to: number) =>
    moving.run(async () => {
      if (to <= at) return show(to);
      if (!element.current?.reportValidity()) return;
      for (const [index, passed] of steps.slice(0, to).entries()) {
        const missing = passed.missing?.(answers);
        if (missing) return show(index, new Failure(missing));
      }
      await post("onboard/preview", step?.isBeforeCapture ? { ...answers, mode: null } : answers).then(
        () => show(to),
        setProblem,
      );
    });

  const side = (
    <>
      <nav aria-label="Steps">
        <ol class="bare">
          {names.map((name, index) => (
            <li key={name} class={index < at ? "passed" : undefined}>
              <button
                type="button"
                aria-current={index === at ? "step" : undefined}
                disabled={index > furthest}
                onClick={() => go(index)}
              >
                <span aria-hidden="true">{index + 1}</span>
                <span>{name}</span>
              </button>
            </li>
          ))}
        </ol>
      </nav>
      <p class="fine">Only Start wires an agent, or grants capture.</p>
    </>
  );
  const back = at > 0 && (
    <button type="button" class="button" onClick={() => go(at - 1)}>
      Back
    </button>
  );
  if (!step) {
    return (
      <Frame side={side}>
        <ReviewPage setup={setup} answers={answers} unticked={unticked} back={back} onStart={showRun} />
      </Frame>
    );
  }
  const submit = (event: Event) => {
    event.preventDefault();
    go(at + 1);
  };
  return (
    <Frame side={side}>
      <form key={step.name} ref={element} class="sheet" onSubmit={submit}>
        <Heading title={step.title}>{step.lead}</Heading>
        {at === 0 && <Welcome setup={setup} showRun={showRun} />}
        <step.Body {...form} />
        <footer class="stack">
          <Problem error={problem} />
          <div class="row spread">
            {back || <span />}
            <button type="submit" class="button primary" aria-busy={moving.isBusy}>
              {at === steps.length - 1 ? "Index and review" : "Continue"}
            </button>
          </div>
        </footer>
      </form>
    </Frame>
  );
}

const Welcome = ({
  setup: { insideAgent, lastRun },
  showRun,
}: {
  setup: Setup;
  showRun: (run: string) => void;
}) => (
  <>
    {insideAgent && (
      <Notice tone="warn">
        An agent has this page's address, so the page can wire and index, but cannot grant capture. For that,
        run <code>terret onboard</code> in a terminal of your own.
      </Notice>
    )}
    {lastRun && (
      <div class="notice info row spread">
        These are your earlier answers. Change only what you want to.
        <button type="button" class="button small" onClick={() => showRun(lastRun)}>
          See the last run
        </button>
      </div>
    )}
  </>
);

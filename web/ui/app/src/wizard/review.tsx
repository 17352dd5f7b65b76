// All that Start would do, and Start.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { post, useAction, useLoad } from "../kit/api";
import { count, number } from "../kit/format";
import { Card, Notice, Problem, Stat } from "../kit/parts";
import { Changes, Refusals } from "./changes";
import { Option } from "./controls";
import { namesOf, shortPath, shortPaths } from "./form";
import { Heading, Waiting } from "./frame";
import { Fact, OfferCard } from "./offer";
import type { Answers, Review, Setup } from "./types";

interface Props {
  setup: Setup;
  answers: Answers;
  /** The folders that the user no longer wants left out. */
  unticked: string[];
  back: ComponentChildren;
  onStart: (run: string) => void;
}

export function ReviewPage(props: Props) {
  const [round, setRound] = useState(0);
  return <OneReview key={round} {...props} again={() => setRound(round + 1)} />;
}

function OneReview({ setup, answers, unticked, back, onStart, again }: Props & { again: () => void }) {
  const { data: review, error } = useLoad(() => post<Review>("onboard/review", { answers, unticked }), "");
  const [abandon, setAbandon] = useState(setup.abandon);
  const starting = useAction();
  const start = () =>
    starting.run(async () => {
      onStart((await post<{ run: string }>("onboard/start", { review: review?.review, abandon })).run);
    });
  const failure = error ?? starting.error;
  return (
    <div class="sheet">
      <Heading title="Review">This is all that Start does.</Heading>
      {review && <Summary setup={setup} review={review} />}
      {!review && !error && <Waiting>Indexing your sessions, and asking each agent who would pay…</Waiting>}
      {review?.droppedRun && (
        <Option title={`Drop the unfinished ${review.droppedRun}`} isOn={abandon} onChange={setAbandon}>
          Start needs this. What that run has captured stays.
        </Option>
      )}
      <footer class="stack">
        <Problem error={failure} />
        <div class="row spread">
          {back}
          {failure ? (
            <button type="button" class="button" onClick={again}>
              Review again
            </button>
          ) : (
            <button
              type="button"
              class="button primary"
              disabled={!review || (!!review.droppedRun && !abandon)}
              aria-busy={starting.isBusy}
              // The second half of a double click on the step before is no consent.
              onClick={(event) => event.detail < 2 && start()}
            >
              Start
            </button>
          )}
        </div>
      </footer>
    </div>
  );
}

function Summary({ setup, review }: { setup: Setup; review: Review }) {
  const { history, grants, erasure, endedGrants, skipped } = review;
  const sum = (field: "turns" | "calls") => grants.reduce((sum, offer) => sum + offer[field], 0);
  return (
    <div class="stack">
      <div class="card stats">
        <Stat value={number(history.sessions)} label="sessions to search" />
        <Stat value={number(history.turns)} label="turns in them" />
        <Stat value={number(sum("turns"))} label="turns to capture" />
        <Stat value={number(sum("calls"))} label="model calls to expect" />
      </div>
      {erasure && (
        <Notice tone="bad">
          <strong>
            Start erases {count(erasure.sessions, "session")} and {count(erasure.records, "record")} from
            terret
          </strong>
          <p>They belong to {shortPaths(setup, erasure.folders)}. The counts here still include them.</p>
        </Notice>
      )}
      {endedGrants.length > 0 && (
        <Notice tone="warn">
          <strong>Start ends the grant for {namesOf(setup, endedGrants)}.</strong> Its records stay.
        </Notice>
      )}
      <Refusals setup={setup} wiring={review} />
      {grants.length === 0 ? (
        <Notice tone="good">
          <strong>Search only.</strong> Start grants nothing, and terret calls no model.
        </Notice>
      ) : (
        sum("calls") === 0 && (
          <Notice>
            <strong>There is nothing to capture yet.</strong> The grant would cover later turns.
          </Notice>
        )
      )}
      {grants.map((offer) => (
        <OfferCard key={offer.harnesses[0]?.harness} setup={setup} offer={offer} hub={review.hub} />
      ))}
      <Choices setup={setup} review={review} />
      <Card title="Files that Start changes">
        <Changes setup={setup} wiring={review} />
      </Card>
      {skipped.length > 0 && (
        <details class="notice warn">
          <summary>{count(skipped.length, "session file")} could not be read in full</summary>
          <ul class="bare fine">
            {skipped.map(({ path, reason }) => (
              <li key={path + reason}>{`${shortPath(setup, path)}: ${reason}`}</li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}

function Choices({ setup, review: { answers, hub } }: { setup: Setup; review: Review }) {
  const { harnesses, hooks, exclude } = answers;
  const unwired = setup.found.harnesses.filter(({ id, isWired }) => isWired && !harnesses.includes(id));
  const state = (isOn: boolean) => (isOn ? "on" : "off");
  return (
    <Card title="Memory">
      <dl class="terms">
        <Fact label="Agents">
          {namesOf(setup, harnesses) || "None"}
          {unwired.length > 0 && `; terret is taken out of ${unwired.map(({ name }) => name).join(", ")}`}
        </Fact>
        <Fact label="Hooks">
          {!hooks
            ? "Off"
            : hooks === "everywhere"
              ? "Everywhere"
              : `In ${shortPaths(setup, hooks.workspaces)}`}
        </Fact>
        <Fact label="Records">
          {hub ? `On the hub at ${hub.url}, as ${hub.user}` : "On this machine only"}
        </Fact>
        <Fact label="Left out">{shortPaths(setup, exclude) || "No project"}</Fact>
        <Fact label="Recall">
          {answers.acrossProjects ? "Across projects" : "Within each project"}; what an agent recalls goes to
          its model
        </Fact>
        <Fact label="Guidance">
          Earlier decisions {state(answers.decisionAlignment)}, coaching {state(answers.growthFeedback)}
        </Fact>
      </dl>
    </Card>
  );
}

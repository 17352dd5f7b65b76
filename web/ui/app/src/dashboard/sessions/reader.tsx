import { useState } from "preact/hooks";
import { useGet } from "../../kit/api";
import { count, time } from "../../kit/format";
import { Card, Copyable, Loaded, Message, Notice } from "../../kit/parts";
import { amend, href } from "../route";
import { Harness, useSetting } from "../setting";
import { Choice, type PageProps } from "../shell";
import { patternOf, printable } from "../text";
import { marksOf } from "./marks";
import { type Outline, Transcript } from "./transcript";
import type { Session } from "./types";

export const Reader = ({ params }: PageProps) => <Opened key={params.id} params={params} />;

function Opened({ params }: PageProps) {
  const { shortPath } = useSetting();
  const [jumps, setJumps] = useState(0);
  const goTo = (turn: number) => {
    amend({ turn });
    setJumps(jumps + 1);
  };
  const hit = Number(params.turn) || undefined;
  return (
    <Loaded load={useGet<Session & { outline: Outline }>("session", { session: params.id })}>
      {(session) => (
        <div class="reader">
          <header class="stack tight">
            <h1 class="clamped">{printable(session.title) || "Untitled"}</h1>
            <p class="facts">
              <Harness id={session.harness} />
              {session.cwd && <span>{shortPath(session.cwd)}</span>}
              {session.branch && <span>{session.branch}</span>}
              <span>{time(session.startedAt)}</span>
              <span>{count(session.outline.length, "turn")}</span>
              {session.headless && <span>headless</span>}
              {session.parentRef && (
                <a href={href("session", { id: session.parentRef })}>forked from another</a>
              )}
            </p>
            {hit && !session.outline.some(([number]) => number === hit) && (
              <Notice tone="warn">This session has no turn {hit}.</Notice>
            )}
          </header>
          <aside class="stack" aria-label="Go on with this session">
            <GoOn session={session} />
            {session.outline.length > 3 && <GoTo last={session.outline.at(-1)?.[0] ?? 1} goTo={goTo} />}
          </aside>
          <Transcript
            key={`${hit} ${jumps}`}
            session={session}
            outline={session.outline}
            hit={hit}
            marks={patternOf(marksOf(session.sessionRef, hit))}
          />
        </div>
      )}
    </Loaded>
  );
}

function GoOn({ session }: { session: Session }) {
  const { harnesses = [], command } = useSetting();
  const reopen = useGet<{ command: string }>("reopen", { session: session.sessionRef });
  const targets = harnesses.filter(({ starts }) => starts);
  const other = targets.find(({ id, detected }) => detected && id !== session.harness);
  const [target, setTarget] = useState(other?.id ?? targets[0]?.id);
  return (
    <Card>
      <div class="stack tight">
        <h2>Reopen</h2>
        {reopen.error ? (
          <p class="fine">
            <Message text={`${reopen.error.message}.`} />
          </p>
        ) : (
          <Copyable text={printable(reopen.data?.command ?? "…")} label="the command that reopens it" />
        )}
      </div>
      <div class="stack tight">
        <div class="row spread filters">
          <h2>Hand off to</h2>
          <Choice
            label="Hand off to"
            value={target}
            options={targets.map(({ id, name }) => [id, name])}
            onChange={setTarget}
          />
        </div>
        <Copyable
          text={command(`handoff ${session.sessionRef} --to ${target}`)}
          label="the command that hands it off"
        />
      </div>
      <a href={href("tasks", { id: session.sessionRef })}>See its task's ledger</a>
    </Card>
  );
}

const GoTo = ({ last, goTo }: { last: number; goTo: (turn: number) => void }) => (
  <form
    class="row filters"
    onSubmit={(event) => {
      event.preventDefault();
      goTo(Number(new FormData(event.currentTarget).get("turn")));
    }}
  >
    <input name="turn" type="number" min={1} max={last} required aria-label="Turn" placeholder="Turn" />
    <button type="submit" class="button small">
      Go
    </button>
    <button type="button" class="button small" onClick={() => goTo(last)}>
      Last turn
    </button>
  </form>
);

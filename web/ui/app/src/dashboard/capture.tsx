import type { ComponentChildren } from "preact";
import { post, useGet } from "../kit/api";
import { compact, count, day, number, time } from "../kit/format";
import { Badge, Card, Copyable, Empty, Loaded, Message, Meter, Notice, Problem, Stat } from "../kit/parts";
import { useChange } from "./changes";
import { once } from "./keys";
import { href } from "./route";
import { Harness, useSetting } from "./setting";
import { Confirm, Heading, useFirst } from "./shell";
import { printable } from "./text";

interface Range {
  harness: string;
  sessionRef: string;
  fromTurn: number;
  toTurn: number;
}

interface Payload {
  id: string;
  needsApproval: boolean;
  payload: Range & { title: string; summary: string; evidence: { kind: string; statement: string }[] };
  project: { label: string } | null;
}

export interface Pending {
  pending: Payload[];
  outsideGrant: string[];
}

interface Stall {
  cause: string;
  remedy: string;
}

interface Granted {
  grant: {
    since: string;
    allProjects: boolean;
    projects: string[];
    approval: string;
    schedule: string;
    dailyCalls: number;
    dailyTokens: number | null;
  };
  account: string | null;
  paused: boolean;
  callsToday: number;
  tokensToday: number;
  spent: { callsIn30Days: number; tokensIn30Days: number; isEstimate: boolean }[];
  backfill: { turns: number; done: number; remaining: number } | null;
  lastSuccess: string | null;
  stall: Stall | null;
}

export interface Status {
  capture: { synced: number; queued: number; pending: number; held: number };
  harnesses: { id: string; wired: boolean; capture: Granted | null }[];
  holds: (Range & { reason: string })[];
  documents: {
    folder: string;
    paused: boolean;
    account: string | null;
    callsToday: number;
    problem: string | null;
    stall: Stall | null;
  } | null;
}

type Acting = { isBusy: boolean; act: (route: string, id?: string) => void };

export function Capture() {
  const { command } = useSetting();
  const [status, outbox] = [useGet<Status>("status", {}, 5_000), useGet<Pending>("pending", {}, 5_000)];
  const change = useChange(() => [status.reload(), outbox.reload()]);
  const acting: Acting = { isBusy: change.isBusy, act: (route, id) => change.run(() => post(route, { id })) };
  const grants =
    status.data?.harnesses.flatMap(({ id, capture }) => (capture ? [{ id, ...capture }] : [])) ?? [];
  const all = [...grants, ...(status.data?.documents ? [status.data.documents] : [])];
  const isPaused = all.some(({ paused }) => paused);
  return (
    <>
      <Heading title="Capture" about="What turns your sessions into records, and what it waits for.">
        {all.length > 0 && (
          <button
            type="button"
            class="button"
            disabled={change.isBusy}
            onClick={() => acting.act(isPaused ? "capture/resume" : "capture/pause")}
          >
            {isPaused ? "Resume capture" : "Pause capture"}
          </button>
        )}
      </Heading>
      <Problem error={change.error} />
      <Loaded load={status}>
        {({ capture, holds, documents }) =>
          all.length + capture.queued === 0 && !outbox.data?.outsideGrant.length ? (
            <Empty title="Nothing is being captured">
              <div class="stack">
                No session goes to a model until you review a grant and press Start. Search works without one.
                <Copyable text={command("onboard --new")} label="the command that offers capture" />
              </div>
            </Empty>
          ) : (
            <>
              <div class="grid">
                <Card title="Ranges of turns">
                  <div class="stats">
                    <Stat value={number(capture.synced)} label="captured" />
                    <Stat value={number(capture.queued)} label="in the outbox" />
                    <Stat value={number(capture.pending)} label="to prepare" />
                    <Stat value={number(capture.held)} label="held" />
                  </div>
                </Card>
                {grants.length > 0 && <Spend grants={grants} documentCalls={documents?.callsToday ?? 0} />}
              </div>
              {holds.map((hold) => (
                <Hold key={hold.sessionRef} hold={hold} {...acting} />
              ))}
              <Loaded load={outbox}>{(outbox) => <Outbox {...outbox} {...acting} />}</Loaded>
              <h2>Grants</h2>
              <div class="grid">
                {grants.map((grant) => (
                  <Grant key={grant.id} {...grant} />
                ))}
                {documents && (
                  <Card title="Documents" aside={<State {...documents} />}>
                    <Terms
                      terms={{
                        Folder: documents.folder,
                        "Paid by": documents.account ?? "no account found yet",
                      }}
                    />
                    {documents.problem && <Notice tone="bad">{documents.problem}</Notice>}
                    <Stalled stall={documents.stall} />
                  </Card>
                )}
              </div>
            </>
          )
        }
      </Loaded>
    </>
  );
}

const sum = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

/** All grants draw on one day's spend, so the tightest budget is the first to stop one. */
function Spend({ grants, documentCalls }: { grants: Granted[]; documentCalls: number }) {
  const spent = grants.flatMap((own) => own.spent);
  const about = spent.some(({ isEstimate }) => isEstimate) ? "about " : "";
  const calls = sum(grants.map((own) => own.callsToday)) + documentCalls;
  const tokens = sum(grants.map((own) => own.tokensToday));
  const mostCalls = Math.min(...grants.map(({ grant }) => grant.dailyCalls));
  const mostTokens = Math.min(...grants.map(({ grant }) => grant.dailyTokens ?? Infinity));
  const hasTokenBudget = Number.isFinite(mostTokens);
  return (
    <Card title="Today's budget">
      <div class="stack tight">
        <p>
          <strong>{number(calls)}</strong> of {count(mostCalls, "model call")}
          {!hasTokenBudget && `, with ${about}${compact(tokens)} tokens`}
        </p>
        <Meter value={calls} max={mostCalls} label="Model calls today" />
        {hasTokenBudget && (
          <>
            <p>
              {about}
              <strong>{compact(tokens)}</strong> of {compact(mostTokens)} tokens
            </p>
            <Meter value={tokens} max={mostTokens} label="Tokens today" />
          </>
        )}
        <p class="fine">
          In 30 days: {count(sum(spent.map((own) => own.callsIn30Days)), "call")}, {about}
          {compact(sum(spent.map((own) => own.tokensIn30Days)))} tokens.
        </p>
      </div>
    </Card>
  );
}

function Where({ range, children }: { range: Range; children?: ComponentChildren }) {
  const { harness, sessionRef, fromTurn, toTurn } = range;
  if (harness === "documents") return <p class="fine">A document, chunk {fromTurn}</p>;
  return (
    <p class="facts">
      <Harness id={harness} />
      {children}
      <a href={href("session", { id: sessionRef, turn: fromTurn })}>
        {fromTurn === toTurn ? `turn ${fromTurn}` : `turns ${fromTurn} to ${toTurn}`}
      </a>
    </p>
  );
}

const Hold = ({ hold, isBusy, act }: Acting & { hold: Status["holds"][number] }) => (
  <section class="notice warn row spread" aria-label="Hold">
    <div class="grow">
      <strong>Held: </strong>
      <Message text={hold.reason} />
      <Where range={hold} />
    </div>
    <div class="row">
      <button
        type="button"
        class="button"
        disabled={isBusy}
        onClick={() => act("hold/retry", hold.sessionRef)}
      >
        Retry at the next sync
      </button>
      <Confirm
        label="Skip"
        question="These turns will make no records."
        isBusy={isBusy}
        onConfirm={() => act("hold/skip", hold.sessionRef)}
      />
    </div>
  </section>
);

function Outbox({ pending, outsideGrant, ...acting }: Pending & Acting) {
  const [shown, more] = useFirst(pending, 20);
  const reject = (id: string) => (
    <Confirm
      label="Reject"
      question="Its turns are not prepared again."
      isBusy={acting.isBusy}
      onConfirm={() => acting.act("payload/reject", id)}
    />
  );
  return (
    <>
      <h2>Awaiting approval</h2>
      {pending.length + outsideGrant.length === 0 && <p class="muted">No payload waits for you.</p>}
      {shown.map(({ id, needsApproval, ...delivery }) => (
        <article key={id} class="card stack" aria-label={`Payload: ${delivery.payload.title}`}>
          <header>
            <strong>{printable(delivery.payload.title)}</strong>
            <Where range={delivery.payload}>
              {delivery.project && <span>{delivery.project.label}</span>}
            </Where>
          </header>
          <ul class="bare stack tight">
            {delivery.payload.evidence.map(({ kind, statement }, at) => (
              <li key={at}>
                <Badge>{kind}</Badge> {printable(statement)}
              </li>
            ))}
            {!delivery.payload.evidence.length && <li class="muted">It makes no record.</li>}
          </ul>
          <details>
            <summary class="fine">All that is sent, exactly</summary>
            <pre>{printable(JSON.stringify(delivery, null, 2))}</pre>
          </details>
          <footer class="row">
            <button
              type="button"
              class="button primary"
              disabled={acting.isBusy}
              onClick={once(() => acting.act("payload/approve", id))}
            >
              Approve and send
            </button>
            {reject(id)}
            {!needsApproval && <span class="fine">The next sync sends it without asking.</span>}
          </footer>
        </article>
      ))}
      {more}
      {outsideGrant.map((id) => (
        <div key={id} class="card row">
          <p class="grow">
            Payload <code>{id}</code> lies outside the grant, and waits for a wider one.
          </p>
          {reject(id)}
        </div>
      ))}
    </>
  );
}

const State = ({ paused, stall }: { paused: boolean; stall: Stall | null }) => (
  <Badge tone={paused || stall ? "warn" : "good"}>{paused ? "paused" : stall ? "stalled" : "on"}</Badge>
);

const Stalled = ({ stall }: { stall: Stall | null }) =>
  stall && (
    <Notice tone="warn">
      <strong>
        <Message text={stall.cause} />
      </strong>
      <p>
        <Message text={stall.remedy} />
      </p>
    </Notice>
  );

const Terms = ({ terms }: { terms: Record<string, string> }) => (
  <dl class="traits">
    {Object.entries(terms).map(([name, value]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
);

function Grant({ id, grant, backfill, ...own }: Granted & { id: string }) {
  const { nameOf, shortPath } = useSetting();
  return (
    <Card title={nameOf(id)} aside={<State {...own} />}>
      <Terms
        terms={{
          Projects: grant.allProjects ? "all" : grant.projects.map((folder) => shortPath(folder)).join(", "),
          From: day(grant.since),
          "Paid by": own.account ?? "no account found yet",
          Approval: grant.approval,
          Schedule: grant.schedule === "off" ? "only when you sync" : `every ${grant.schedule} minutes`,
          Budget: `${count(grant.dailyCalls, "call")} a day; ${number(own.callsToday)} made today`,
          "Last accepted": own.lastSuccess ? time(own.lastSuccess) : "nothing yet",
        }}
      />
      {!!backfill?.remaining && (
        <div class="stack tight">
          <p class="fine">
            Backfill: {number(backfill.done)} of {count(backfill.turns, "turn")}
          </p>
          <Meter value={backfill.done} max={backfill.turns} label="Backfill" />
        </div>
      )}
      <Stalled stall={own.stall} />
    </Card>
  );
}

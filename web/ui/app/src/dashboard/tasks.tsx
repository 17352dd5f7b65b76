import { useState } from "preact/hooks";
import { post, useGet } from "../kit/api";
import { count, time, words } from "../kit/format";
import { Badge, Card, Copyable, Empty, Loaded, Notice, Problem } from "../kit/parts";
import { useChange } from "./changes";
import { once } from "./keys";
import { amend, href } from "./route";
import { Harness, useSetting } from "./setting";
import { Choice, Heading, type PageProps } from "./shell";
import { printable } from "./text";

interface Member {
  sessionRef: string;
  harness: string;
}

interface Listed {
  id: string;
  title: string | null;
  project: string | null;
  sessions: Member[];
  lastAt: string | null;
  running: boolean;
  items: number | null;
}

interface Item {
  number: number;
  kind: string;
  text: string;
  reason: string | null;
  status: string;
  verified: boolean;
  at: string;
  replaces: number[];
  clashesWith: number[];
}

interface Task {
  task: string;
  cwd: string;
  on: boolean;
  sessions: Member[];
  items: Item[];
  derived: {
    openingRequest: string | null;
    latestRequests: string[];
    files: string[];
    failingCommand: string | null;
  };
  compactions: { at: string; items: number[]; finished: boolean }[];
}

const KINDS = ["constraint", "objective", "correction", "decision", "file", "question", "next_action"];

export function Tasks({ params }: PageProps) {
  const list = useGet<{ tasks: Listed[] }>("tasks", {}, 15_000);
  // The order changes as agents work, and the ledger under the user's hand must not.
  const [first, setFirst] = useState<string>();
  if (!first && list.data?.tasks[0]) setFirst(list.data.tasks[0].id);
  const id = params.id ?? first;
  return (
    <>
      <Heading title="Tasks" about="What each task must not forget at a compaction or a change of agent." />
      <Loaded load={list}>
        {({ tasks }) => {
          const chosen = tasks.find(
            (task) => task.id === id || task.sessions.some((own) => own.sessionRef === id),
          );
          if (!id) {
            return (
              <Empty title="No task is running">
                A session of the last 24 hours shows here, and so does any task that has a ledger.
              </Empty>
            );
          }
          return (
            <div class={tasks.length ? "split" : undefined}>
              {tasks.length > 0 && (
                <div class="card chooser">
                  <ul class="rows" aria-label="Tasks">
                    {tasks.map((task) => (
                      <li key={task.id}>
                        <button
                          type="button"
                          aria-current={task === chosen}
                          onClick={() => amend({ id: task.id })}
                        >
                          <span class="clamped">{printable(task.title ?? `Task ${task.id}`)}</span>
                          <span class="row spread">
                            <span class="facts">
                              <span>{task.project ?? "no project"}</span>
                              <span>{task.items === null ? "broken ledger" : count(task.items, "item")}</span>
                            </span>
                            {task.running && <Badge tone="good">running</Badge>}
                          </span>
                        </button>
                      </li>
                    ))}
                  </ul>
                </div>
              )}
              <Ledger key={id} id={id} reloadList={list.reload} />
            </div>
          );
        }}
      </Loaded>
    </>
  );
}

function Ledger({ id, reloadList }: { id: string; reloadList: () => void }) {
  const { command, shortPath } = useSetting();
  const load = useGet<Task>("task", { id }, 15_000);
  const change = useChange(() => [load.reload(), reloadList()]);
  const [kind, setKind] = useState("constraint");
  const [text, setText] = useState("");
  const add = (event: Event) => {
    event.preventDefault();
    change.run(() => post("task/add", { task: id, kind, text }).then(() => setText("")));
  };
  const button = (label: string, route: string, { number }: Item) => (
    <button
      type="button"
      class="button small"
      disabled={change.isBusy}
      onClick={once(() => change.run(() => post(route, { task: id, item: number })))}
    >
      {label}
      <span class="unseen"> item {number}</span>
    </button>
  );
  return (
    <Loaded load={load}>
      {({ task, cwd, on, sessions, items, derived, compactions }) => {
        const active = items.filter((item) => item.status === "active");
        const past = items.filter((item) => item.status !== "active");
        return (
          <div class="stack">
            <Card title="Ledger" aside={<span class="fine">{shortPath(cwd)}</span>}>
              {!on && (
                <Notice tone="warn">
                  Protection is off, so these items are not given back. Protecting something switches it on.
                </Notice>
              )}
              {active.length === 0 && <p class="muted">Nothing is protected yet.</p>}
              <ul class="bare ruled" aria-label="Ledger">
                {active.map((item) => (
                  <ItemRow
                    key={item.number}
                    item={item}
                    rivals={active.filter((other) => names(item, other) || names(other, item))}
                  >
                    {!item.verified && button("Make it mine", "task/protect", item)}
                    {button("Drop", "task/drop", item)}
                  </ItemRow>
                ))}
              </ul>
              <form class="row" onSubmit={add}>
                <Choice
                  label="Kind"
                  value={kind}
                  options={KINDS.map((kind) => [kind, words(kind)])}
                  onChange={setKind}
                />
                <input
                  class="grow"
                  aria-label="What must not be forgotten"
                  placeholder="What must not be forgotten"
                  required
                  value={text}
                  onInput={(event) => setText(event.currentTarget.value)}
                />
                <button type="submit" class="button primary" disabled={change.isBusy}>
                  Protect
                </button>
              </form>
              <Problem error={change.error} />
              {past.length > 0 && (
                <details>
                  <summary class="fine">{count(past.length, "earlier item")}</summary>
                  <ul class="bare ruled">
                    {past.map((item) => (
                      <ItemRow key={item.number} item={item} rivals={[]} />
                    ))}
                  </ul>
                </details>
              )}
            </Card>
            <Card title="From its history">
              <dl class="traits roomy">
                {Object.entries({
                  Sessions: sessions.map(({ sessionRef, harness }) => (
                    <div key={sessionRef}>
                      <a href={href("session", { id: sessionRef })}>
                        <Harness id={harness} />
                      </a>
                    </div>
                  )),
                  "First request": printable(derived.openingRequest ?? ""),
                  "Last request": printable(derived.latestRequests[0] ?? ""),
                  "Still failing": printable(derived.failingCommand ?? ""),
                  Files: printable(derived.files.join(", ")),
                  Compactions: compactions.map(({ at, items, finished }) => (
                    <div key={at}>
                      {time(at)}, with {count(items.length, "item")}
                      {!finished && ", not seen to finish"}
                    </div>
                  )),
                }).map(
                  ([name, value]) =>
                    value.length > 0 && (
                      <div key={name}>
                        <dt>{name}</dt>
                        <dd>{value}</dd>
                      </div>
                    ),
                )}
              </dl>
              <Copyable text={command(`handoff ${task}`)} label="the command that prints its handoff" />
            </Card>
          </div>
        );
      }}
    </Loaded>
  );
}

const names = (one: Item, other: Item) => [...one.clashesWith, ...one.replaces].includes(other.number);

const ItemRow = ({
  item,
  rivals,
  children,
}: {
  item: Item;
  rivals: Item[];
  children?: preact.ComponentChildren;
}) => (
  <li class="row">
    <div class="grow">
      <p>
        {printable(item.text)}
        {item.reason && <span class="muted"> Because: {printable(item.reason)}</span>}
      </p>
      <p class="facts">
        <span>
          {item.number}. {words(item.kind)}
        </span>
        <span>{time(item.at)}</span>
      </p>
    </div>
    <div class="row">
      {" "}
      {rivals.length > 0 && (
        <Badge tone="bad">clashes with {rivals.map((rival) => rival.number).join(", ")}</Badge>
      )}
      {item.status !== "active" ? (
        <Badge>{item.status}</Badge>
      ) : (
        <Badge tone={item.verified ? "good" : "info"}>{item.verified ? "verified" : "candidate"}</Badge>
      )}
      {children}
    </div>{" "}
  </li>
);

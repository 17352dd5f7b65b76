import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLoad } from "../../kit/api";
import { day } from "../../kit/format";
import { Empty, Loaded, Problem } from "../../kit/parts";
import { useChange } from "../changes";
import { useKeys } from "../keys";
import { amend, href } from "../route";
import { Choice, Heading, type PageProps, useFirst } from "../shell";
import { printable } from "../text";
import type { Action, Desk, Entry, Rec } from "./desk";
import { Detail } from "./detail";
import { KINDS, STATUSES, Status } from "./labels";
import { Timeline } from "./timeline";
import "./records.css";

const VIEWS = [
  ["", "Review"],
  ["all", "All records"],
  ["timeline", "Timeline"],
] as const;

export function Records({ desk, params }: PageProps & { desk: Desk }) {
  const view = params.view ?? "";
  return (
    <>
      <Heading title="Records">
        <nav class="tabs" aria-label="Views">
          {VIEWS.map(([own, title]) => (
            <a key={own} href={href("records", { view: own })} aria-current={own === view && "page"}>
              {title}
            </a>
          ))}
        </nav>
      </Heading>
      {view ? <Listed desk={desk} params={params} /> : <Review desk={desk} id={params.id} />}
    </>
  );
}

function Review({ desk, id }: { desk: Desk; id: string | undefined }) {
  // Only an empty queue refreshes by itself, so that no record changes under a key press.
  const [isEmpty, setEmpty] = useState(false);
  const queue = useLoad(desk.queue, "queue", isEmpty ? 5_000 : undefined);
  if (queue.data && isEmpty === queue.data.length > 0) setEmpty(!isEmpty);
  return (
    <Loaded load={queue}>
      {(entries) => (
        <Workbench desk={desk} entries={entries} id={id} reload={queue.reload}>
          <Empty title="Nothing waits for review">
            New, stale and disputed records gather here.{" "}
            <a href={href("records", { view: "all" })}>See all records</a>
          </Empty>
        </Workbench>
      )}
    </Loaded>
  );
}

function Listed({ desk, params }: PageProps & { desk: Desk }) {
  const list = useLoad(desk.list, "list");
  const { q = "", status, kind, project } = params;
  const words = q.toLowerCase().split(/\s+/);
  const passes = (record: Rec) =>
    (!status || record.status === status) &&
    (!kind || record.kind === kind) &&
    (!project || record.project === project) &&
    words.every((word) => `${record.title ?? ""} ${record.statement}`.toLowerCase().includes(word));
  const projects = new Map(
    list.data?.flatMap((own) =>
      own.project ? [[own.project, own.projectLabel ?? own.project] as const] : [],
    ),
  );
  return (
    <Loaded load={list}>
      {(all) => {
        if (!all.length) {
          return (
            <Empty title="No records yet">
              A record is one sourced statement. Capture makes them from your sessions, and{" "}
              <code>terret memory add</code> takes your own.
            </Empty>
          );
        }
        const records = all.filter(passes);
        const none = <Empty title="No record passes these filters" />;
        return (
          <>
            <search class="row filters">
              <input
                type="search"
                class="grow"
                aria-label="Filter by words"
                placeholder="Filter by words"
                value={q}
                onInput={(event) => amend({ q: event.currentTarget.value, id: null })}
              />
              <Choice
                label="Project"
                value={project}
                options={[["", "All projects"], ...projects]}
                onChange={(project) => amend({ project, id: null })}
              />
              <Choice
                label="Kind"
                value={kind}
                options={[["", "Any kind"], ...KINDS.map((kind) => [kind, kind] as const)]}
                onChange={(kind) => amend({ kind, id: null })}
              />
              <Choice
                label="Status"
                value={status}
                options={[
                  ["", "Any status"],
                  ...Object.entries(STATUSES).map(([own, [text]]) => [own, text] as const),
                ]}
                onChange={(status) => amend({ status, id: null })}
              />
            </search>
            {params.view === "timeline" ? (
              <Timeline records={records}>{none}</Timeline>
            ) : (
              <Workbench
                desk={desk}
                entries={records.map((record) => ({ records: [record] }))}
                id={params.id}
                reload={list.reload}
              >
                {none}
              </Workbench>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

interface WorkbenchProps {
  desk: Desk;
  entries: Entry[];
  id: string | undefined;
  reload: () => void;
  /** What shows when there are no entries. */
  children: preact.ComponentChildren;
}

/** A list beside its chosen record. */
function Workbench({ desk, entries, id, reload, children }: WorkbenchProps) {
  const at = Math.max(
    0,
    entries.findIndex(({ records }) => records.some((record) => record.id === id)),
  );
  const chosen = entries[at];
  const [shown, more] = useFirst(entries, 100, at + 2);
  const [done, setDone] = useState<{ verb: string; record: Rec }>();
  const [judged] = useState(() => new WeakSet<Rec>());
  const change = useChange(reload);
  const choose = (entry?: Entry) => entry && amend({ id: entry.records[0].id });
  useKeys({ j: () => choose(entries[at + 1]), k: () => choose(entries[at - 1]) });

  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    const row = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    if (list.current?.contains(document.activeElement)) row?.focus();
    row?.scrollIntoView({ block: "nearest" });
  }, [at]);
  const onArrow = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    choose(entries[at + by]);
  };

  const judge = (action: Action, verb: string) =>
    change.run(async () => {
      if (!chosen) return;
      const [record] = chosen.records;
      const has = (field: string) => typeof action === "object" && field in action;
      setDone(undefined);
      for (const copy of has("pin") ? [record] : chosen.records) await desk.judge?.(copy, action);
      judged.add(record);
      setDone({
        verb,
        record: typeof action === "object" && "edit" in action ? { ...record, ...action.edit } : record,
      });
      // An edit or a pin is no verdict.
      const goesOn = chosen.reason && !has("pin") && !has("edit");
      choose(goesOn ? (entries[at + 1] ?? entries[at - 1]) : chosen);
    });
  // Until the list has caught up, a second key press must not judge the old version again.
  const isBusy = change.isBusy || (!!chosen && judged.has(chosen.records[0]));

  return (
    <>
      <Problem error={change.error} />
      {chosen ? (
        <div class="split">
          <div class="card chooser">
            <ul class="rows" aria-label="Records" ref={list} onKeyDown={onArrow}>
              {shown.map((entry) => (
                <Row
                  key={entry.records[0].id}
                  entry={entry}
                  isChosen={entry === chosen}
                  choose={() => choose(entry)}
                />
              ))}
            </ul>
            {more}
          </div>
          <div class="stack tight">
            <Detail
              key={chosen.records[0].versionId}
              desk={desk}
              entry={chosen}
              isBusy={isBusy}
              judge={judge}
            />
            <p class="fine keys">
              {at + 1} of {entries.length}. <kbd>j</kbd> next, <kbd>k</kbd> previous.
            </p>
          </div>
        </div>
      ) : (
        children
      )}
      <div role="status">
        {done && (
          <p class="toast" key={done.record.versionId}>
            <strong>{done.verb}</strong>
            <span>{printable(done.record.statement)}</span>
          </p>
        )}
      </div>
    </>
  );
}

function Row({ entry, isChosen, choose }: { entry: Entry; isChosen: boolean; choose: () => void }) {
  const [record, ...copies] = entry.records;
  return (
    <li>
      <button type="button" aria-current={isChosen} tabIndex={isChosen ? 0 : -1} onClick={choose}>
        <span class="clamped">{printable(record.statement)}</span>
        <span class="row spread">
          <span class="facts">
            <span>{record.projectLabel ?? "no project"}</span>
            <span>{copies.length ? `${entry.records.length} copies` : day(record.occurredAt)}</span>
          </span>
          <Status status={entry.reason ?? record.status} />
        </span>
      </button>
    </li>
  );
}

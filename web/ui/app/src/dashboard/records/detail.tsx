// One record: its statement beside its sources, what it clashes with, and its versions.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLoad } from "../../kit/api";
import { day, time, words } from "../../kit/format";
import { Badge, Field, Notice, Problem } from "../../kit/parts";
import { once, useKeys } from "../keys";
import { href } from "../route";
import { printable } from "../text";
import type { Action, Desk, Entry, Rec } from "./desk";
import { KINDS, REASONS, Status } from "./labels";
import { Sources } from "./sources";

interface Judging {
  isBusy: boolean;
  judge: (action: Action, verb: string) => void;
}

export function Detail({ desk, entry, ...judging }: Judging & { desk: Desk; entry: Entry }) {
  const [record, ...copies] = entry.records;
  const details = useLoad(() => desk.details(record.id), record.versionId);
  const [isEditing, setEditing] = useState(false);
  const reason = REASONS[entry.reason ?? record.status];
  const links = [
    ...(record.disputes ?? []).map((id) => ["Contradicts", id]),
    ["Replaces", record.supersedes],
    ["Replaced by", record.supersededBy],
  ];
  return (
    <article class="card stack record" aria-label="Record">
      <header class="row">
        <Status status={record.status} />
        {record.author && <Badge tone="info">shared by {record.author}</Badge>}
        {record.pinned && <Badge tone="accent">pinned</Badge>}
        <span class="facts">
          <span>{record.kind}</span>
          <span>{record.projectLabel ?? "no project"}</span>
          <span>{day(record.occurredAt)}</span>
        </span>
      </header>
      <div class="beside">
        <div class="stack">
          {isEditing ? (
            <Editor record={record} close={() => setEditing(false)} {...judging} />
          ) : (
            <h2 class="statement">{printable(record.statement)}</h2>
          )}
          {record.workContext && <p class="muted">{printable(record.workContext)}</p>}
          {reason && <Notice tone={reason[1]}>{reason[0]}</Notice>}
          <dl class="traits">
            {Object.entries({
              "Whose word": record.attribution,
              Confidence: record.confidence,
              Origin: record.origin,
              Area: words(record.area),
              Id: record.id.slice(0, 8),
            }).map(([name, value]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        </div>
        <Sources record={record} changed={details.data?.changedSources ?? []} />
      </div>
      {links.map(([how = "", id]) => id && <Linked key={how + id} desk={desk} how={how} id={id} />)}
      {copies.length > 0 && (
        <section class="stack tight">
          <h3>Your verdict also counts for these copies</h3>
          {copies.map((copy) => (
            <Other key={copy.id} record={copy} />
          ))}
        </section>
      )}
      <Problem error={details.error} retry={details.reload} />
      {!!details.data?.earlierVersions?.length && (
        <Versions versions={[details.data, ...details.data.earlierVersions]} />
      )}
      {desk.judge && !record.author && !isEditing && (
        <Verdicts record={record} edit={() => setEditing(true)} {...judging} />
      )}
    </article>
  );
}

function Verdicts({ record, edit, isBusy, judge }: Judging & { record: Rec; edit: () => void }) {
  const pin = record.pinned ? "Unpin" : "Pin";
  const verdicts: [key: string, label: string, meaning: string, act: () => void][] = [
    ["a", "Approve", "Vouch for it, as its sources stand now", () => judge({ approve: null }, "Approved")],
    ["e", "Edit", "Correct its words", edit],
    ["d", "Dispute", "Have it recalled with a warning", () => judge({ dispute: null }, "Disputed")],
    ["i", "Invalidate", "It is wrong, and no longer recalled", () => judge("invalidate", "Invalidated")],
    ["s", "Suppress", "It is true, but no longer recalled", () => judge("suppress", "Suppressed")],
    [
      "p",
      pin,
      "A pinned record leads its project's start pack",
      () => judge({ pin: !record.pinned }, `${pin}ned`),
    ],
  ];
  useKeys(Object.fromEntries(verdicts.map(([key, , , act]) => [key, !isBusy && act])));
  return (
    <footer class="row verdicts">
      {verdicts.map(([key, label, meaning, act]) => (
        <button
          key={key}
          type="button"
          class={key === "a" ? "button primary" : "button"}
          title={meaning}
          aria-keyshortcuts={key}
          disabled={isBusy}
          onClick={once(act)}
        >
          {label}
          <span class="keys" aria-hidden="true">
            <kbd>{key}</kbd>
          </span>
        </button>
      ))}
    </footer>
  );
}

function Editor({ record, close, isBusy, judge }: Judging & { record: Rec; close: () => void }) {
  const [statement, setStatement] = useState(record.statement);
  const [kind, setKind] = useState(record.kind);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  // The new version takes this form's place. After a refusal, what was typed is still here.
  const save = (event: Event) => {
    event.preventDefault();
    if (statement === record.statement && kind === record.kind) close();
    else judge({ edit: { statement, kind } }, "Saved");
  };
  const onKey = (event: KeyboardEvent) => {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && event.target === field.current && !event.isComposing) save(event);
  };
  return (
    <form class="stack" onSubmit={save} onKeyDown={onKey}>
      <Field label="Statement">
        <textarea
          ref={field}
          rows={5}
          required
          value={statement}
          onInput={(event) => setStatement(event.currentTarget.value)}
        />
      </Field>
      <div class="row">
        <select aria-label="Its kind" value={kind} onChange={(event) => setKind(event.currentTarget.value)}>
          {KINDS.map((kind) => (
            <option key={kind}>{kind}</option>
          ))}
        </select>
        <button type="submit" class="button primary" disabled={isBusy}>
          Save
        </button>
        <button type="button" class="button" onClick={close}>
          Cancel
        </button>
      </div>
    </form>
  );
}

const Other = ({ record }: { record: Rec }) => (
  <a class="other row spread" href={href("records", { view: "all", id: record.id })}>
    <span class="grow">{printable(record.statement)}</span>
    <span class="fine">{day(record.occurredAt)}</span>
    <Status status={record.status} />
  </a>
);

function Linked({ desk, how, id }: { desk: Desk; how: string; id: string }) {
  const other = useLoad(() => desk.details(id), id);
  return (
    <section class="stack tight">
      <h3>{how}</h3>
      {other.data && <Other record={other.data} />}
      <Problem error={other.error} />
    </section>
  );
}

const Versions = ({ versions }: { versions: Rec[] }) => (
  <section class="stack tight">
    <h3>Versions</h3>
    <ol class="bare versions" aria-label="Versions">
      {versions.map(({ versionId, revision, origin, status, storedAt, statement }, at) => (
        <li key={versionId}>
          <span class="facts">
            <span>
              {revision ? `${revision.action} by ${revision.by}` : `first version, origin ${origin}`}
            </span>
            <span>{time(storedAt)}</span>
            <Status status={status} />
          </span>
          {statement !== versions[at + 1]?.statement && <p>{printable(statement)}</p>}
          {revision?.reason && <p class="muted">Reason: {printable(revision.reason)}</p>}
        </li>
      ))}
    </ol>
  </section>
);

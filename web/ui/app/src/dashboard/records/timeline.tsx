import type { ComponentChildren } from "preact";
import { day } from "../../kit/format";
import { Badge } from "../../kit/parts";
import { href } from "../route";
import { useFirst } from "../shell";
import { printable } from "../text";
import type { Rec } from "./desk";
import { Status } from "./labels";

const LEFT_OUT = ["candidate", "invalid", "suppressed"];

const when = (record: Rec) => (record.occurredAt ? Date.parse(record.occurredAt) : 0);

/** By the reader's day and by episode, the latest first. It groups here, since a hub gives only the records. */
export function Timeline({ records, children }: { records: Rec[]; children: ComponentChildren }) {
  const standing = records.filter((record) => !LEFT_OUT.includes(record.status));
  const [shown, more] = useFirst(
    standing.sort((a, b) => when(b) - when(a)),
    200,
  );
  if (!shown.length) return <>{children}</>;
  return (
    <>
      {[...Map.groupBy(shown, (record) => day(record.occurredAt))].map(([date, records]) => (
        <section key={date} class="day">
          <h2>{date}</h2>
          <div class="stack">
            {[...Map.groupBy(records, (record) => `${record.project} ${record.episode?.title}`)].map(
              ([key, records]) => (
                <Episode key={key} records={records} />
              ),
            )}
          </div>
        </section>
      ))}
      {more}
    </>
  );
}

function Episode({ records }: { records: Rec[] }) {
  const { episode, projectLabel } = records[0] ?? {};
  return (
    <div class="card stack tight">
      <div class="row">
        <strong>{printable(episode?.title ?? "Outside any episode")}</strong>
        {episode && <Badge tone={episode.stage === "done" ? "good" : "info"}>{episode.stage}</Badge>}
        <span class="fine">{projectLabel}</span>
      </div>
      {records.map((record) => (
        <a key={record.id} class="event" href={href("records", { view: "all", id: record.id })}>
          <span class="fine">{record.kind}</span>
          <span>{printable(record.statement)}</span>
          <Status status={record.status} />
        </a>
      ))}
    </div>
  );
}

import { useGet } from "../../kit/api";
import { day } from "../../kit/format";
import { Badge, Problem } from "../../kit/parts";
import { href } from "../route";
import { Harness, useSetting } from "../setting";
import { Markdown, printable } from "../text";
import type { Rec, Source } from "./desk";

type TurnSource = Extract<Source, { type: "turn" }>;

export function Sources({ record, changed }: { record: Rec; changed: Source[] }) {
  const { isLocal } = useSetting();
  const changes = changed.map((source) => JSON.stringify(source));
  return (
    <section class="stack tight" aria-label="Sources">
      <h3>Sources</h3>
      {record.sources.length === 0 && <p class="muted">It cites none.</p>}
      {record.sources.map((source, at) => (
        <div key={at} class="source stack tight">
          <div class="row spread">
            <Name source={source} />
            {changes.includes(JSON.stringify(source)) && <Badge tone="warn">changed since</Badge>}
          </div>
          {source.type === "turn" && isLocal && <Cited source={source} />}
        </div>
      ))}
      {!isLocal && record.sources.length > 0 && (
        <p class="fine">
          A hub holds no session text. The machine that captured this shows it in its dashboard.
        </p>
      )}
    </section>
  );
}

function Name({ source }: { source: Source }) {
  if (source.type === "file") return <code>{printable(source.path)}</code>;
  return source.type === "turn" ? (
    <span class="facts">
      <Harness id={source.harness} />
      <span>
        {source.role === "user" ? "request" : "report"} {source.turn}
      </span>
      <span>{day(source.at)}</span>
    </span>
  ) : (
    <span class="facts">
      <span>{printable(source.name)}</span>
      <span>chunk {source.chunk}</span>
    </span>
  );
}

function Cited({ source }: { source: TurnSource }) {
  const { data, error, reload } = useGet<{
    sessionRef: string;
    turn: number;
    user: string;
    assistant: string;
  } | null>("cited", { key: source.turnKey });
  if (data === null) return <p class="muted">This machine does not have that session.</p>;
  if (!data) return <Problem error={error} retry={reload} />;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <blockquote class="cited" tabIndex={0}>
        <Markdown text={data[source.role]} />
      </blockquote>
      <a href={href("session", { id: data.sessionRef, turn: data.turn })}>Open the session</a>
    </>
  );
}

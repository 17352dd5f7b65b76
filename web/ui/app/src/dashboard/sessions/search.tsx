import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Query, useGet } from "../../kit/api";
import { count, time } from "../../kit/format";
import { Empty, Loaded, Notice } from "../../kit/parts";
import { amend, href } from "../route";
import { Harness, useSetting } from "../setting";
import { Choice, type PageProps } from "../shell";
import { printable } from "../text";
import { Filters } from "./filters";
import { keepMarks } from "./marks";
import type { Session } from "./types";
import "./sessions.css";

const STEP = 30;
const PAUSE_MS = 120;

interface Hit extends Session {
  turn: number;
  at: string | null;
  field: string;
  snippet: string;
  /** In characters, which are not JavaScript's. */
  highlights: [number, number][];
}

interface Found {
  hits: Hit[];
  words: { word: string; sessions: number; correctedTo?: string | null }[];
  searched: { sessions: number; turns: number };
  filters: string[];
  indexBehind: boolean;
}

const ROLES = [
  ["", "Anywhere"],
  ["user", "In your words"],
  ["assistant", "In reports"],
  ["tool", "In commands and errors"],
] as const;

const SPEAKERS: Record<string, string> = { user: "You", assistant: "Agent", command: "Ran", error: "Error" };

/** The arrow keys go from the field through the results. */
function step(event: KeyboardEvent & { currentTarget: HTMLElement }) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("#query, .rows a")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (!by || at < 0) return;
  event.preventDefault();
  stops[at + by]?.focus();
}

export function Search({ params }: PageProps) {
  const { q = "", harness, project, since, role, branch, file } = params;
  const limit = Number(params.limit) || STEP;
  const more = () => amend({ limit: limit + STEP });
  return (
    <search class="stack narrow" onKeyDown={step}>
      <h1 class="unseen">Search</h1>
      <Typed name="q" value={q} label="Search sessions" placeholder="Search every agent's sessions" />
      <div class="row filters">
        <Filters params={params} />
        {q.trim() && (
          <>
            <Choice label="Where" value={role} options={[...ROLES]} onChange={(role) => amend({ role })} />
            <Typed name="file" value={file} label="Touched file" placeholder="File" />
            <Typed name="branch" value={branch} label="Branch" placeholder="Branch" />
          </>
        )}
      </div>
      {q.trim() ? (
        <Hits query={{ q, harness, project, since, role, branch, file, limit }} more={more} />
      ) : (
        <Latest query={{ harness, project, since, limit }} more={more} />
      )}
    </search>
  );
}

/** A field whose text counts once typing pauses. */
function Typed(props: { name: string; value: string | undefined; label: string; placeholder: string }) {
  const { name, value = "" } = props;
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string>();
  useLayoutEffect(() => {
    if (name === "q") field.current?.focus();
  }, [name]);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      amend({ [name]: typed, limit: null });
      setTyped((latest) => (latest === typed ? undefined : latest));
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [name, typed]);
  return (
    <input
      ref={field}
      id={name === "q" ? "query" : undefined}
      type="search"
      aria-label={props.label}
      placeholder={props.placeholder}
      autocomplete="off"
      spellcheck={false}
      value={typed ?? value}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}

interface Listing {
  query: Query & { limit: number };
  more: () => void;
}

const More = ({ more }: Pick<Listing, "more">) => (
  <button type="button" class="button more" onClick={more}>
    Show more
  </button>
);

function Latest({ query, more }: Listing) {
  const { command } = useSetting();
  return (
    <Loaded load={useGet<{ sessions: (Session & { turns: number })[] }>("sessions", query)}>
      {({ sessions }) =>
        sessions.length ? (
          <>
            <h2 class="fine">Latest sessions</h2>
            <ul class="card rows" aria-label="Sessions">
              {sessions.map((session) => (
                <Row
                  key={session.sessionRef}
                  session={session}
                  at={session.lastAt}
                  fact={count(session.turns, "turn")}
                />
              ))}
            </ul>
            {sessions.length === query.limit && <More more={more} />}
          </>
        ) : query.harness || query.project || query.since ? (
          <Empty title="No session passes these filters">
            <a href={href("search")}>Clear the filters</a>
          </Empty>
        ) : (
          <Empty title="No sessions yet">
            Work with an agent, and its sessions appear here. <code>{command("harness list")}</code> shows
            where terret looked.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Hits({ query, more }: Listing) {
  return (
    <Loaded load={useGet<Found>("search", query)}>
      {({ hits, words, searched, filters, indexBehind }) => {
        const remarks = words.map(({ word, sessions, correctedTo }) => {
          if (correctedTo) return ` “${word}” was taken as “${correctedTo}…”.`;
          return sessions ? "" : ` No session has “${word}”.`;
        });
        const isCut = hits.length === query.limit;
        const among = `${count(searched.sessions, "session")} (${count(searched.turns, "turn")})`;
        return (
          <>
            {indexBehind && <Notice>Another terret is still indexing, so this may be incomplete.</Notice>}
            <p class={hits.length ? "fine" : "unseen"} role="status">
              {isCut ? `The best ${hits.length} hits` : count(hits.length, "hit")} in {among}.{remarks}
            </p>
            {hits.length ? (
              <ul class="card rows" aria-label="Results">
                {hits.map((hit) => (
                  <HitRow key={hit.sessionRef} hit={hit} />
                ))}
              </ul>
            ) : (
              <Empty title="Nothing matches">
                Searched {among}
                {filters.length > 0 && `, only ${filters.join(", ")}`}.{remarks} A "quoted phrase" must be
                there, and -word must not.
              </Empty>
            )}
            {isCut && <More more={more} />}
          </>
        );
      }}
    </Loaded>
  );
}

function HitRow({ hit }: { hit: Hit }) {
  const characters = [...hit.snippet];
  const edges = [0, ...hit.highlights.flat()];
  const parts = edges.map((edge, at) => printable(characters.slice(edge, edges[at + 1]).join("")));
  const marked = new Set(parts.filter((_, at) => at % 2).map((part) => part.toLowerCase()));
  keepMarks(hit.sessionRef, hit.turn, [...marked]);
  return (
    <Row session={hit} at={hit.at} fact={`turn ${hit.turn}`} place={{ turn: hit.turn }}>
      <span class="snippet">
        <span class="muted">{SPEAKERS[hit.field] ?? "File"}: </span>
        {parts.map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part))}
      </span>
    </Row>
  );
}

const Row = (props: {
  session: Session;
  at: string | null;
  fact: string;
  place?: Query;
  children?: ComponentChildren;
}) => (
  <li>
    <a href={href("session", { id: props.session.sessionRef, ...props.place })}>
      <strong class="clamped">{printable(props.session.title) || "Untitled"}</strong>
      {props.children}
      <span class="facts">
        <Harness id={props.session.harness} />
        <span>{props.session.projectLabel ?? "no project"}</span>
        <span>{time(props.at)}</span>
        <span>{props.fact}</span>
      </span>
    </a>
  </li>
);

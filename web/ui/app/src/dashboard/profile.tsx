import { type Load, useGet } from "../kit/api";
import { count, day, sentence, words } from "../kit/format";
import { Card, Empty, Loaded } from "../kit/parts";
import { Bars } from "./bars";
import { amend, href } from "./route";
import { useSetting } from "./setting";
import { Choice, Heading, type PageProps } from "./shell";
import { printable } from "./text";

interface Score {
  dimension: string;
  sessions: number;
  score: number | null;
}

interface Group {
  name: string;
  sessions: number;
  dimensions: Score[];
}

export interface Profile {
  sessions: number;
  isCut?: boolean;
  dimensions: (Score & { statement?: string | null; evidence?: { sessionRef: string; turns: number[] }[] })[];
  byArea?: Group[];
  byModel?: Group[];
  byThinking?: Group[];
  insights?: { observation: string; caveat: string; records: string[]; writtenAt: string }[];
}

const SHOWN_SESSIONS = 3;

export const LocalProfile = ({ params }: PageProps) => (
  <ProfilePage load={useGet("profile")} params={params} />
);

export function ProfilePage({ load, params }: PageProps & { load: Load<Profile> }) {
  const { byArea = [], byModel = [], byThinking = [] } = load.data ?? {};
  const groups = new Map<string, Group>([
    ...byArea.map((group) => [`Area: ${words(group.name)}`, group] as const),
    ...byModel.map((group) => [`Model: ${group.name}`, group] as const),
    ...byThinking.map((group) => [`Thinking: ${group.name}`, group] as const),
  ]);
  return (
    <>
      <Heading title="Profile" about="How you work with agents, from phrases in your own requests.">
        {groups.size > 0 && (
          <div class="filters">
            <Choice
              label="Sessions"
              value={params.of}
              options={[["", "All sessions"], ...[...groups.keys()].map((name) => [name, name] as const)]}
              onChange={(of) => amend({ of })}
            />
          </div>
        )}
      </Heading>
      <Loaded load={load}>
        {(profile) =>
          profile.sessions ? (
            <>
              <Signals profile={profile} group={groups.get(params.of ?? "")} />
              {!!profile.insights?.length && <Insights insights={profile.insights} />}
            </>
          ) : (
            <Empty title="No profile yet">
              It is made only of the turns that you have granted for capture.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

const percent = (score: number) => (score < 0.01 ? "<1%" : `${Math.round(score * 100)}%`);

function Signals({ profile, group }: { profile: Profile; group: Group | undefined }) {
  const { isLocal } = useSetting();
  const bars = profile.dimensions.map(({ dimension, statement, evidence = [], ...all }) => {
    const score = group ? group.dimensions.find((own) => own.dimension === dimension)?.score : all.score;
    const examples = isLocal && !group ? evidence.slice(0, SHOWN_SESSIONS) : [];
    const name = (
      <>
        <strong>{sentence(words(dimension))}</strong>
        <span class="fine signal">
          {statement}
          {examples.length > 0 && " See"}
          {examples.map(({ sessionRef, turns }, at) => (
            <a
              key={sessionRef}
              href={href("session", { id: sessionRef, turn: turns[0] })}
              aria-label={`Example ${at + 1} of ${words(dimension)}`}
            >
              {at + 1}
            </a>
          ))}
        </span>
      </>
    );
    return {
      score: score ?? 0,
      name,
      parts: [[score ?? 0, 0]] as [number, number][],
      text: score ? percent(score) : "no evidence",
    };
  });
  const latest = profile.isCut && !group ? "the latest " : "";
  return (
    <Card title={`Signals in ${latest}${count((group ?? profile).sessions, "session")}`}>
      <Bars label="Signals" bars={bars.sort((a, b) => b.score - a.score)} most={1} />
      <p class="fine">
        A score is the share of sessions with a known English phrase. No evidence is not a weakness.
      </p>
    </Card>
  );
}

const Insights = ({ insights }: { insights: NonNullable<Profile["insights"]> }) => (
  <Card title="Insights, written by a model">
    <ul class="bare ruled">
      {insights.map(({ observation, caveat, records, writtenAt }) => (
        <li key={observation}>
          <p>{printable(observation)}</p>
          <p class="muted">Caveat: {printable(caveat)}</p>
          <p class="facts">
            <span>{day(writtenAt)}</span>
            {records.map((id) => (
              <a key={id} href={href("records", { view: "all", id })}>
                record {id.slice(0, 8)}
              </a>
            ))}
          </p>
        </li>
      ))}
    </ul>
  </Card>
);

import { useMemo } from "preact/hooks";
import { useGet } from "../kit/api";
import { compact, count, number } from "../kit/format";
import { Card, Empty, Loaded, Stat } from "../kit/parts";
import { Bars } from "./bars";
import { DAY_MS, DayChart } from "./day-chart";
import { Filters } from "./sessions/filters";
import { seriesOf, useSetting } from "./setting";
import { Heading, type PageProps, useFirst } from "./shell";

interface Tally {
  sessions: number;
  turns: number;
  /** The cached tokens are a part of the input. */
  tokens: { input: number; cachedInput: number; output: number };
}

type Day = Tally & { day: string | null };

interface Stats extends Tally {
  byDay: Day[];
  byHarness: (Tally & { harness: string; byDay: Day[] })[];
  byProject: (Tally & { label?: string })[];
  byModel: (Tally & { model: string | null })[];
}

/** One wrong clock must not flatten the chart. */
const MOST_DAYS = 730;
const FEWEST_DAYS = 14;

export function Activity({ params }: PageProps) {
  const { harness, project, since } = params;
  return (
    <>
      <Heading title="Activity">
        <div class="row filters">
          <Filters params={params} />
        </div>
      </Heading>
      <Loaded load={useGet<Stats>("stats", { harness, project, since })}>
        {(stats) =>
          stats.turns ? (
            <Charts stats={stats} />
          ) : (
            <Empty title="No activity">The charts are drawn from the sessions that pass the filters.</Empty>
          )
        }
      </Loaded>
    </>
  );
}

const turnsByDay = (rows: Day[]) =>
  new Map(rows.flatMap(({ day, turns }) => (day ? [[Date.parse(day) / DAY_MS, turns] as const] : [])));

function Charts({ stats }: { stats: Stats }) {
  const { nameOf } = useSetting();
  const chart = useMemo(() => {
    const dated = [...turnsByDay(stats.byDay).keys()];
    const last = Math.max(...dated);
    const length = dated.length && Math.min(MOST_DAYS, Math.max(FEWEST_DAYS, last - Math.min(...dated) + 1));
    const days = Array.from({ length }, (_, at) => last - length + 1 + at);
    const series = stats.byHarness.map(({ harness, byDay }) => {
      const turns = turnsByDay(byDay);
      return {
        name: nameOf(harness),
        colour: seriesOf(harness),
        values: days.map((day) => turns.get(day) ?? 0),
      };
    });
    return { days, series };
  }, [stats]);
  const unplotted =
    stats.turns - chart.series.flatMap(({ values }) => values).reduce((sum, turns) => sum + turns, 0);
  const [projects, moreProjects] = useFirst(stats.byProject, 8);
  const total = ({ tokens }: Tally) => tokens.input + tokens.output;
  const [models, moreModels] = useFirst(
    stats.byModel.filter(total).sort((a, b) => total(b) - total(a)),
    8,
  );
  return (
    <>
      <Card>
        <div class="stats">
          <Stat value={number(stats.sessions)} label="sessions" />
          <Stat value={number(stats.turns)} label="turns" />
          <Stat value={compact(stats.tokens.input)} label="tokens in" />
          <Stat value={compact(stats.tokens.output)} label="tokens out" />
        </div>
      </Card>
      <Card
        title="Turns by day"
        aside={unplotted > 0 && <span class="fine">{count(unplotted, "turn")} undated or older</span>}
      >
        {chart.days.length > 0 && <DayChart {...chart} label="Turns by day and agent" />}
      </Card>
      <div class="grid">
        <Card title="Turns by agent">
          <Bars
            label="Turns by agent"
            bars={stats.byHarness.map(({ harness, turns }) => ({
              name: nameOf(harness),
              parts: [[turns, seriesOf(harness)]],
              text: number(turns),
            }))}
          />
        </Card>
        <Card title="Turns by project">
          <Bars
            label="Turns by project"
            bars={projects.map(({ label, turns }) => ({
              name: label ?? "no project",
              parts: [[turns, 6]],
              text: number(turns),
            }))}
          />
          {moreProjects}
        </Card>
      </div>
      <Card
        title="Tokens by model"
        aside={
          <span class="row fine legend">
            <span class="dotted series-7">cached input</span>
            <span class="dotted series-6">other input</span>
            <span class="dotted series-5">output</span>
          </span>
        }
      >
        {models.length === 0 && <p class="muted">These sessions record no tokens.</p>}
        <Bars
          label="Tokens by model"
          bars={models.map(({ model, tokens: { input, cachedInput, output } }) => ({
            name: model ?? "not recorded",
            parts: [
              [cachedInput, 7],
              [input - cachedInput, 6],
              [output, 5],
            ],
            text: `${compact(input)} in, ${compact(output)} out`,
          }))}
        />
        {moreModels}
      </Card>
    </>
  );
}

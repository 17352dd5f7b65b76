import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { number } from "../kit/format";

export interface Series {
  name: string;
  /** Which of the series' colours it has. */
  colour: number;
  values: number[];
}

const SHORT_DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const LONG_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
export const DAY_MS = 86_400_000;

/** Stacked bars. `days` count from the Unix epoch, and have no gaps. */
export function DayChart({ days, series, label }: { days: number[]; series: Series[]; label: string }) {
  const box = useRef<HTMLDivElement>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  useEffect(() => {
    const target = box.current;
    if (!target) return;
    const colour = (name: string) => () => getComputedStyle(target).getPropertyValue(`--${name}`);
    const axis = { stroke: colour("muted"), font: `11px ${colour("sans")()}`, ticks: { show: false } };
    const steps = [1, 2, 7, 14, 30, 90, 180, 365, 1825, 18250];
    // The tallest is drawn first, and each lower one over it.
    const tops = series.map((_, upTo) =>
      days.map((_, at) => series.slice(0, upTo + 1).reduce((sum, own) => sum + (own.values[at] ?? 0), 0)),
    );
    const size = () => ({ width: target.clientWidth, height: 220 });
    const plot = new uPlot(
      {
        ...size(),
        legend: { show: false },
        cursor: { y: false, points: { show: false }, drag: { x: false } },
        scales: {
          x: { time: false, range: () => [(days[0] ?? 0) - 0.6, (days.at(-1) ?? 0) + 0.6] },
          y: { range: (_, __, most) => [0, Math.max(4, most * 1.05)] },
        },
        axes: [
          {
            ...axis,
            size: 28,
            space: 70,
            incrs: steps,
            grid: { show: false },
            values: (_, days) => days.map((day) => SHORT_DAY.format(day * DAY_MS)),
          },
          {
            ...axis,
            size: 42,
            incrs: [1, 10, 100, 1e3, 1e4, 1e5].flatMap((ten) => [ten, 2 * ten, 5 * ten]),
            grid: { stroke: colour("line"), width: 1 },
          },
        ],
        series: [
          {},
          ...series.toReversed().map((own) => ({
            fill: colour(`series-${own.colour}`),
            width: 0,
            points: { show: false },
            paths: uPlot.paths.bars?.({ size: [0.72, 36, 1] }),
          })),
        ],
        hooks: { setCursor: [(plot) => setPointed(plot.cursor.idx ?? null)] },
      },
      [days, ...tops.toReversed()],
      target,
    );
    const resize = new ResizeObserver(() => plot.setSize(size()));
    resize.observe(target);
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    const repaint = () => plot.redraw(false);
    scheme.addEventListener("change", repaint);
    return () => {
      scheme.removeEventListener("change", repaint);
      resize.disconnect();
      plot.destroy();
    };
  }, [days, series]);
  const day = pointed === null ? undefined : days[pointed];
  return (
    <figure class="stack tight">
      <div ref={box} class="plot" role="img" aria-label={label} />
      <figcaption class="row fine legend">
        {series.map(({ name, colour, values }) => (
          <span key={name} class={`dotted series-${colour}`}>
            {name} {pointed !== null && <strong>{number(values[pointed] ?? 0)}</strong>}
          </span>
        ))}
        {day !== undefined && <span>on {LONG_DAY.format(day * DAY_MS)}</span>}
      </figcaption>
      <details>
        <summary class="fine">As a table</summary>
        <table>
          <thead>
            <tr>
              {["Day", ...series.map(({ name }) => name)].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {days.map(
              (day, at) =>
                series.some(({ values }) => values[at]) && (
                  <tr key={day}>
                    <td>{LONG_DAY.format(day * DAY_MS)}</td>
                    {series.map(({ name, values }) => (
                      <td key={name}>{number(values[at] ?? 0)}</td>
                    ))}
                  </tr>
                ),
            )}
          </tbody>
        </table>
      </details>
    </figure>
  );
}

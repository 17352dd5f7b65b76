import type { ComponentChildren } from "preact";
import "./bars.css";

export interface Bar {
  name: ComponentChildren;
  /** Each part's size, and which of the series' colours it has. */
  parts: [size: number, colour: number][];
  /** The size in words, since the bar itself is only a picture. */
  text: string;
}

/** Named bars on one scale, which ends at the longest unless `most` is given. */
export function Bars({ bars, most, label }: { bars: Bar[]; most?: number; label: string }) {
  const full = most ?? Math.max(1, ...bars.map(({ parts }) => parts.reduce((sum, [size]) => sum + size, 0)));
  return (
    <ul class="bare bars" aria-label={label}>
      {bars.map(({ name, parts, text }, at) => (
        <li key={at}>
          <span>{name}</span>
          <span class="track">
            {parts.map(([size, colour], at) => (
              <span key={at} class={`series-${colour}`} style={{ width: `${(100 * size) / full}%` }} />
            ))}
          </span>
          <span class="fine">{text}</span>
        </li>
      ))}
    </ul>
  );
}

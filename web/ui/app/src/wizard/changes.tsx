import { Badge, Message, Notice } from "../kit/parts";
import { nameOf, shortPath } from "./form";
import type { Obstacle, Setup, Wiring } from "./types";

const ACTIONS = { create: ["new", "good"], update: ["edit", "info"], remove: ["delete", "bad"] } as const;
const SIGNS: Record<string, string> = { "+": "good", "-": "bad" };

export const Hindrance = ({ cause, remedy }: Obstacle) => (
  <Notice tone="warn">
    <strong>
      <Message text={cause} />
    </strong>
    <p>
      <Message text={remedy} />
    </p>
  </Notice>
);

export const Refusals = ({ setup, wiring }: { setup: Setup; wiring: Wiring }) => (
  <>
    {wiring.refused.map(({ harness, cause, remedy }) => (
      <Hindrance
        key={harness}
        cause={`${nameOf(setup, harness)} is left as it is: ${cause}`}
        remedy={remedy}
      />
    ))}
  </>
);

/** Each file that Start would change, which opens to the exact lines. */
export function Changes({ setup, wiring }: { setup: Setup; wiring: Wiring }) {
  if (wiring.changes.length === 0) return <p class="muted">No file would change.</p>;
  return (
    <div class="file-changes">
      {[...Map.groupBy(wiring.changes, (change) => change.path)].map(([path, changes]) => {
        const { action } = changes.find((change) => change.action !== "update") ?? {
          action: "update" as const,
        };
        const lines = changes.flatMap(({ diff }) => diff.replace(/\n$/, "").split("\n"));
        return (
          <details key={path}>
            <summary>
              <code>{shortPath(setup, path)}</code>
              <Badge tone={ACTIONS[action][1]}>{ACTIONS[action][0]}</Badge>
            </summary>
            <pre>
              {lines.map((line, at) => (
                <span key={at} class={SIGNS[line.charAt(0)]}>{`${line}\n`}</span>
              ))}
            </pre>
          </details>
        );
      })}
    </div>
  );
}

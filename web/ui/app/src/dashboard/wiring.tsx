import { useState } from "preact/hooks";
import { get, useGet, useLoad } from "../kit/api";
import { count } from "../kit/format";
import { Badge, Card, Empty, Loaded, Message, Notice } from "../kit/parts";
import type { Status } from "./capture";
import { Harness, useSetting } from "./setting";
import { Heading } from "./shell";

interface Listed {
  id: string;
  detected: boolean;
  version: string | null;
  capabilities: string[];
  home: string;
}

interface Finding {
  harness: string | null;
  level: "ok" | "warning" | "failure";
  message: string;
  remedy?: string | null;
}

const TONES = { ok: "good", warning: "warn", failure: "bad" } as const;

export function Wiring() {
  const [round, setRound] = useState(0);
  const doctor = useLoad(() => get<{ findings: Finding[] }>("doctor"), `${round}`);
  return (
    <>
      <Heading title="Wiring" about="Which agents have terret, and what was seen to work.">
        <button type="button" class="button" disabled={doctor.isLoading} onClick={() => setRound(round + 1)}>
          {doctor.isLoading ? "Checking…" : "Check again"}
        </button>
      </Heading>
      <Agents key={round} />
      <h2>Doctor's findings</h2>
      <Loaded load={doctor}>{({ findings }) => <Findings findings={findings} />}</Loaded>
    </>
  );
}

function Agents() {
  const { command, shortPath } = useSetting();
  const status = useGet<Status>("status").data;
  return (
    <Loaded load={useGet<{ harnesses: Listed[] }>("harnesses")}>
      {({ harnesses }) => {
        const found = harnesses.filter(({ detected }) => detected);
        if (!found.length) {
          return (
            <Empty title="No agent was found">
              terret knows {harnesses.length}. <code>{command("harness list")}</code> shows where it looked.
            </Empty>
          );
        }
        return (
          <ul class="card bare ruled agents" aria-label="Agents">
            {found.map(({ id, version, home, capabilities }) => {
              const state = status?.harnesses.find((own) => own.id === id);
              return (
                <li key={id} class="row">
                  <div class="grow">
                    <strong>
                      <Harness id={id} />
                    </strong>
                    <p class="facts">
                      {version && <span>{version}</span>}
                      <span>{shortPath(home)}</span>
                      <span>{capabilities.join(", ")}</span>
                    </p>
                  </div>
                  <div class="row">
                    {state && !state.wired && capabilities.includes("mcp") && (
                      <code>{command(`install ${id}`)}</code>
                    )}
                    {state?.capture && <Badge tone="info">captured</Badge>}
                    {state && (
                      <Badge tone={state.wired ? "good" : "plain"}>
                        {state.wired ? "wired" : "not wired"}
                      </Badge>
                    )}
                  </div>
                </li>
              );
            })}
          </ul>
        );
      }}
    </Loaded>
  );
}

function Findings({ findings }: { findings: Finding[] }) {
  const { base, nameOf } = useSetting();
  const { failure = [], warning = [], ok = [] } = Object.groupBy(findings, ({ level }) => level);
  const tone = failure.length ? "bad" : warning.length ? "warn" : "good";
  return (
    <>
      <Notice tone={tone}>
        <strong>
          {count(failure.length, "failure")}, {count(warning.length, "warning")}.
        </strong>{" "}
        {count(ok.length, "check")} passed.
      </Notice>
      {[...Map.groupBy([...failure, ...warning, ...ok], ({ harness }) => harness)].map(
        ([harness, findings]) => (
          <Card key={harness} title={harness ? nameOf(harness) : `Base ${base}`}>
            <ul class="bare stack tight">
              {findings.map(({ level, message, remedy }) => (
                <li key={message} class="finding">
                  <Badge tone={TONES[level]}>{level}</Badge>
                  <div>
                    <p>
                      <Message text={message} />
                    </p>
                    {remedy && (
                      <p class="muted">
                        <Message text={remedy} />
                      </p>
                    )}
                  </div>
                </li>
              ))}
            </ul>
          </Card>
        ),
      )}
    </>
  );
}

// One grant, as the review shows it.
import type { ComponentChildren } from "preact";
import { count, number, time } from "../kit/format";
import { Card } from "../kit/parts";
import { Hindrance } from "./changes";
import { nameOf, shortPath, shortPaths } from "./form";
import type { Hub, Obstacle, Offer, Setup } from "./types";

export const Fact = ({ label, children }: { label: string; children: ComponentChildren }) => (
  <div>
    <dt>{label}</dt>
    <dd>{children}</dd>
  </div>
);

function receiver(setup: Setup, { prepareWith, endpoint }: Offer["grant"]) {
  if (endpoint) return `${endpoint.model} at ${endpoint.url}`;
  return prepareWith
    ? `${nameOf(setup, prepareWith)}'s model`
    : "the model of the agent that held the session";
}

function obstacles(name: string, own: Offer["harnesses"][number], hasTimer: boolean) {
  const found: Obstacle[] = own.stall
    ? [{ ...own.stall, cause: `${name} is not ready: ${own.stall.cause}` }]
    : [];
  if (hasTimer && own.shellOnlyVariables.length > 0) {
    found.push({
      cause: `the login for ${name} exists only in your shell (${own.shellOnlyVariables.join(", ")}), where a timer cannot see it`,
      remedy: "sign in with the agent itself and review again, or run `terret sync` from that shell",
    });
  }
  if (own.paused)
    found.push({ cause: `capture is paused for ${name}`, remedy: "it stays so until you resume it" });
  return found;
}

export function OfferCard({ setup, offer, hub }: { setup: Setup; offer: Offer; hub: Hub | null }) {
  const { grant, folder, files, scheduler } = offer;
  const name = (id: string) => (files ? "Documents" : nameOf(setup, id));
  const leftOut = (["earlier", "undated", "imported"] as const)
    .map((kind) => [kind, offer.harnesses.reduce((sum, own) => sum + own[`${kind}Turns`], 0)] as const)
    .filter(([, turns]) => turns > 0)
    .map(([kind, turns]) => count(turns, `${kind} turn`));
  return (
    <Card title={files ? "Capture of documents" : "Capture of sessions"}>
      <ul class="bare payers">
        {offer.harnesses.map((own) => (
          <li key={own.harness}>
            <strong>{name(own.harness)}</strong>
            <span>
              {files
                ? count(files.length, "file")
                : `${count(own.sessions, "session")}, ${count(own.turns, "turn")}`}
              {" · "}
              <strong>{count(own.calls, "model call")}</strong>
            </span>
            <span class="muted">
              Paid by {own.account ?? "the first account that it is found to have"}
              {own.model && `, with ${own.model}`}
            </span>
          </li>
        ))}
      </ul>
      {offer.harnesses
        .flatMap((own) => obstacles(name(own.harness), own, !!scheduler))
        .map((obstacle) => (
          <Hindrance key={obstacle.cause} {...obstacle} />
        ))}
      <dl class="terms">
        {folder && files && (
          <Fact label="Folder">
            <details>
              <summary>{shortPath(setup, folder)}, later files included</summary>
              <ul class="bare fine">
                {files.map((file) => (
                  <li key={file.name}>{file.reason ? `${file.name}: ${file.reason}` : file.name}</li>
                ))}
              </ul>
            </details>
          </Fact>
        )}
        <Fact label="Projects">
          {grant.allProjects ? "All, future ones included" : shortPaths(setup, grant.projects)}
        </Fact>
        {!files && (
          <Fact label="Turns">
            From {time(grant.since)} on{leftOut.length > 0 && `, which leaves out ${leftOut.join(" and ")}`}
          </Fact>
        )}
        <Fact label="Sent">
          {files ? "Their names and text" : "Your requests and the final reports"}, with secrets masked, and
          up to five of the project's records, to {receiver(setup, grant)}
        </Fact>
        <Fact label="Stored">
          The records that come back, on {hub ? `the hub at ${hub.url}` : "this machine"},{" "}
          {grant.approval === "manual" ? "once you approve them" : "without asking"}
          {hub &&
            grant.approval === "automatic" &&
            ". For your profile, the hub also gets each turn's model and signals, without any of its text"}
        </Fact>
        <Fact label="When">
          {scheduler ? (
            `Now, and then every ${count(Number(grant.schedule), "minute")}, through ${scheduler}`
          ) : (
            <>
              Now, and then only when you run <code>terret {files ? "capture files" : "sync"}</code>
            </>
          )}
        </Fact>
        <Fact label="Budget">
          At most {count(grant.dailyCalls, "call")}
          {grant.dailyTokens !== null && ` and ${number(grant.dailyTokens)} tokens`} a day
          {offer.calls > grant.dailyCalls && ", so this does not finish today"}. An answer that needs
          correcting takes one more call
        </Fact>
      </dl>
    </Card>
  );
}

import { Badge, type Tone } from "../../kit/parts";

export const KINDS = [
  "decision",
  "constraint",
  "convention",
  "fact",
  "failure",
  "outcome",
  "activity",
  "preference",
];

export const STATUSES: Record<string, [text: string, tone: Tone]> = {
  approved: ["approved", "good"],
  contextual: ["unreviewed", "plain"],
  candidate: ["candidate", "info"],
  stale: ["stale", "warn"],
  disputed: ["disputed", "bad"],
  superseded: ["superseded", "plain"],
  invalid: ["invalid", "plain"],
  suppressed: ["suppressed", "plain"],
};

/** Why a record waits. */
export const REASONS: Record<string, [text: string, tone: Tone]> = {
  disputed: ["It is disputed. Agents are given both sides.", "bad"],
  stale: ["A source has changed. Approve it if it still holds.", "warn"],
  corrected: ["An agent corrected it, and says that you asked.", "warn"],
  candidate: ["It is not recalled until you approve it.", "info"],
  old: ["It is old. Does it still hold?", "info"],
};

export function Status({ status }: { status: string }) {
  const [text, tone] = STATUSES[status] ?? [status, REASONS[status]?.[1] ?? "plain"];
  return <Badge tone={tone}>{text}</Badge>;
}

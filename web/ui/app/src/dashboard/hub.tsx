// Where this machine stands with its hub. Its records are a copy, so their age is always in sight.
import { count, time } from "../kit/format";
import { Notice } from "../kit/parts";
import { useSetting } from "./setting";

export interface Standing {
  url: string;
  user: string;
  syncedAt: string | null;
  failure: string | null;
  waiting: number;
  refused: number;
}

export const Freshness = ({ hub }: { hub: Standing }) => (
  <p>
    Hub: {new URL(hub.url).host}, as {hub.user}.{" "}
    {hub.syncedAt ? `Records as of ${time(hub.syncedAt)}.` : "No records have arrived yet."}
  </p>
);

export function Troubles({ hub: { failure, waiting, refused } }: { hub: Standing }) {
  const { command } = useSetting();
  return (
    <>
      {(failure || waiting > 0) && (
        <Notice tone="warn">
          {failure && `The last exchange with the hub failed: ${failure}. `}
          {waiting > 0 && `In the outbox: ${count(waiting, "write")}. `}
          <code>{command("sync")}</code> tries again.
        </Notice>
      )}
      {refused > 0 && (
        <Notice tone="warn">
          The hub has not taken {count(refused, "write")}. <code>{command("hub outbox")}</code> says why.
        </Notice>
      )}
    </>
  );
}

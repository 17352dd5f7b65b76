// A hub's routes, for the holder of one key. The key lives only in these closures.
import type { Profile } from "../dashboard/profile";
import type { Desk, Details, Entry, Rec } from "../dashboard/records/desk";
import { Failure, type Query, queryString, request } from "../kit/api";

interface Identity {
  user: string;
  harness: string | null;
  readOnly: boolean;
}

export interface Hub {
  identity: Identity;
  desk: Desk;
  profile(): Promise<Profile>;
}

/** Every page of records counts against the key's rate limit, so the list is kept this long. */
const KEPT_MS = 60_000;
/** The most pressing first. */
const REASONS = ["disputed", "stale", "corrected", "candidate", "unreviewed"];

/** A hub cannot see whether a source has changed, so this goes by what the record itself says. */
function reasonOf({ author, status, disputes, correctedByAgent }: Rec) {
  if (author) return undefined;
  if (status === "contextual" && disputes?.length) return "disputed";
  if (correctedByAgent && ["contextual", "approved"].includes(status)) return "corrected";
  return status === "contextual" ? "unreviewed" : status;
}

export async function connect(key: string): Promise<Hub> {
  if (!/^terret_hub_[0-9a-f]+$/i.test(key))
    throw new Failure("that is not a hub's key", "a key starts with `terret_hub_`");
  const headers = { authorization: `Bearer ${key}` };
  const get = <T>(route: string, query: Query = {}) =>
    request<T>(`v1/${route}${queryString(query)}`, headers);
  const identity = await get<Identity>("connection").catch((error: Failure) => {
    throw error.status === 401
      ? new Failure("the hub does not accept this key", "it may have been revoked")
      : error;
  });

  const details = (id: string) => get<Details>(`records/${encodeURIComponent(id)}`);

  let kept = { at: 0, records: [] as Rec[] };
  const list = async () => {
    if (Date.now() - kept.at < KEPT_MS) return kept.records;
    const records: Rec[] = [];
    let before: string | null = null;
    do {
      const page: { records: Rec[]; next: string | null } = await get("records", { before });
      records.push(...page.records);
      before = page.next;
    } while (before);
    kept = { at: Date.now(), records };
    return records;
  };
  const queue = async () => {
    const records = await list();
    return REASONS.flatMap((reason) =>
      records
        .filter((record) => reasonOf(record) === reason)
        .map((record): Entry => ({ reason, records: [record] })),
    );
  };
  const judge: Desk["judge"] = async ({ id, versionId, supersedes, supersededBy, disputes }, action) => {
    const before = kept;
    // A refusal, or a verdict on a linked record, can mean that others have changed too.
    kept = { at: 0, records: [] };
    const { record } = await request<{ record: Rec }>("v1/changes", headers, {
      id,
      versionId,
      action,
      by: "user",
    });
    if (!supersedes && !supersededBy && !disputes?.length)
      kept = { ...before, records: before.records.map((own) => (own.id === id ? record : own)) };
  };
  return {
    identity,
    profile: () => get("profile"),
    desk: {
      list,
      queue,
      details,
      // A harness's key is an agent's, and only the user judges.
      judge: identity.readOnly || identity.harness ? undefined : judge,
    },
  };
}

// Records, and where they come from: this machine's base, or a hub.
import { get, post } from "../../kit/api";

export type Source =
  | {
      type: "turn";
      harness: string;
      sessionRef: string;
      turn: number;
      role: "user" | "assistant";
      at: string | null;
      turnKey: string;
    }
  | { type: "file"; path: string }
  | { type: "document"; name: string; chunk: number; passages: number[] };

export interface Rec {
  id: string;
  versionId: string;
  kind: string;
  title: string | null;
  statement: string;
  workContext: string | null;
  status: string;
  origin: string;
  attribution: string;
  confidence: string;
  area: string;
  project: string | null;
  projectLabel: string | null;
  occurredAt: string | null;
  storedAt: string;
  sources: Source[];
  episode: { title: string; stage: string } | null;
  pinned: boolean;
  /** The teammate whose record it is. */
  author?: string;
  correctedByAgent?: boolean;
  supersedes?: string;
  supersededBy?: string;
  disputes?: string[];
  revision?: { action: string; by: string; reason?: string };
}

export interface Details extends Rec {
  earlierVersions?: Rec[];
  changedSources?: Source[];
}

/** A record with its copies, and why they wait for review if they do. */
export interface Entry {
  reason?: string;
  records: [Rec, ...Rec[]];
}

export type Action =
  | { approve: null }
  | { dispute: null }
  | { edit: { statement: string; kind: string } }
  | { pin: boolean }
  | "invalidate"
  | "suppress";

export interface Desk {
  list(): Promise<Rec[]>;
  queue(): Promise<Entry[]>;
  details(id: string): Promise<Details>;
  /** Refused unless the record is still this version. Missing where the user may only read. */
  judge?: ((record: Rec, action: Action) => Promise<unknown>) | undefined;
}

export const localDesk: Desk = {
  list: async () => (await get<{ records: Rec[] }>("records")).records,
  queue: async () => (await get<{ queue: Entry[] }>("review")).queue,
  details: (id) => get("record", { id }),
  judge: ({ id, versionId }, action) => post("verdict", { id, versionId, action }),
};

// What the routes under `onboard/` take and give.

export interface CaptureAnswers {
  harnesses: string[];
  /** Without a number, the earlier grant's date stands. */
  days: number | null;
  allProjects: boolean;
  projects: string[];
  documents: { folder: string; project: string | null } | null;
  approval: "automatic" | "manual";
  scheduleMinutes: number | null;
  dailyCalls: number;
}

export interface Answers {
  harnesses: string[];
  hooks: null | "everywhere" | { workspaces: string[] };
  exclude: string[];
  acrossProjects: boolean;
  decisionAlignment: boolean;
  growthFeedback: boolean;
  mode: null | "searchOnly" | "capture";
  capture: CaptureAnswers;
}

export interface Harness {
  id: string;
  name: string;
  home: string;
  isWired: boolean;
  canWire: boolean;
  hasHooks: boolean;
  hasSessions: boolean;
  canCapture: boolean;
}

export interface Hub {
  url: string;
  user: string;
  readOnly: boolean;
}

export interface Setup {
  found: {
    harnesses: Harness[];
    projects: { folder: string; sessions: number }[];
    noScheduler: string | null;
    hub: Hub | null;
    earlier: Answers;
    since: string | null;
  };
  answers: Answers;
  home: string;
  base: string;
  baseFlag: string;
  insideAgent: boolean;
  abandon: boolean;
  shownRun: string | null;
  lastRun: string | null;
}

export interface Obstacle {
  cause: string;
  remedy: string;
}

export interface Wiring {
  changes: { harness: string; path: string; action: "create" | "update" | "remove"; diff: string }[];
  refused: (Obstacle & { harness: string })[];
}

export interface Offer {
  grant: {
    since: string;
    allProjects: boolean;
    projects: string[];
    approval: CaptureAnswers["approval"];
    schedule: string;
    dailyCalls: number;
    dailyTokens: number | null;
    prepareWith: string | null;
    endpoint: { url: string; model: string } | null;
  };
  scheduler: string | null;
  sessions: number;
  turns: number;
  calls: number;
  harnesses: {
    harness: string;
    sessions: number;
    turns: number;
    earlierTurns: number;
    undatedTurns: number;
    importedTurns: number;
    calls: number;
    model: string | null;
    paused: boolean;
    shellOnlyVariables: string[];
    account: string | null;
    stall: Obstacle | null;
  }[];
  folder?: string;
  files?: { name: string; reason: string | null }[];
}

export interface Totals {
  sessions: number;
  turns: number;
}

export interface Review extends Wiring {
  review: number;
  answers: Answers;
  hub: Hub | null;
  history: Totals;
  skipped: { path: string; reason: string }[];
  erasure: (Totals & { folders: string[]; records: number }) | null;
  grants: Offer[];
  endedGrants: string[];
  droppedRun: string | null;
}

export type State =
  | "searchOnly"
  | "nothingToCapture"
  | "capturing"
  | "unfinished"
  | "paused"
  | "held"
  | "done"
  | "abandoned"
  | "ended";

export interface Tally {
  done: number;
  remaining: number;
  held: number;
}

export interface Progress {
  run: string;
  state: State;
  turns: Tally;
  chunks: Tally;
  awaitingApproval: number;
  isScheduled: boolean;
  obstacles: Obstacle[];
  history: Totals;
  records: number;
  nextSteps: { name: string; steps: string[]; check: string }[];
  question: { text: string; folder: string } | null;
  retrievedAt: string | null;
  helpfulAt: string | null;
}

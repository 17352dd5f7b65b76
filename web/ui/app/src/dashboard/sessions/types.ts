export interface Session {
  sessionRef: string;
  harness: string;
  cwd: string;
  projectLabel: string | null;
  branch: string | null;
  title: string;
  parentRef?: string;
  headless: boolean;
  startedAt: string | null;
  lastAt: string | null;
}

export interface Turn {
  turn: number;
  at: string | null;
  user: string;
  assistant: string;
  complete: boolean;
  rewound?: boolean;
  model: string | null;
  answers: { question: string; answer: string }[];
  files: { path: string; changed: boolean }[];
  commands: { command: string; exitCode: number | null; error?: string }[];
}

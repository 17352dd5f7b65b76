import type { FunctionComponent } from "preact";
import type { Form } from "../form";
import type { Answers } from "../types";
import { Agents, lacksHookFolder } from "./agents";
import { Archive } from "./archive";
import { Capture, missingFromCapture } from "./capture";
import { Guidance } from "./guidance";
import { Hub } from "./hub";
import { Pace } from "./pace";

export interface Step {
  name: string;
  title: string;
  lead: string;
  Body: FunctionComponent<Form>;
  isSkipped?: (answers: Answers) => boolean;
  /** What the user has yet to choose here. */
  missing?: (answers: Answers) => string | undefined;
  /** The server checks the answers about capture only once they have been asked for. */
  isBeforeCapture?: boolean;
}

export const STEPS: Step[] = [
  {
    name: "Agents",
    title: "Give your agents one memory",
    lead: "What you settle with one agent, the others can recall, with its source. Choose which of them get terret's tools.",
    Body: Agents,
    missing: (answers) =>
      lacksHookFolder(answers) ? "tick a folder for the hooks, or leave them off" : undefined,
    isBeforeCapture: true,
  },
  {
    name: "Hub",
    title: "On this machine only, or on a hub?",
    lead: "A hub keeps records: short statements with their sources. Your sessions stay here either way.",
    Body: Hub,
    isBeforeCapture: true,
  },
  {
    name: "Archive",
    title: "Decide what the archive keeps",
    lead: "To search your sessions, terret keeps a copy of their main parts on this machine. You decide before it is made.",
    Body: Archive,
    isBeforeCapture: true,
  },
  {
    name: "Capture",
    title: "Search only, or capture too?",
    lead: "Search and recall work without a model. Capture goes further, and you see its cost before it starts.",
    Body: Capture,
    missing: missingFromCapture,
  },
  {
    name: "Pace",
    title: "Set the pace",
    lead: "When capture runs, who has the last word, and how much it may spend.",
    Body: Pace,
    isSkipped: (answers) => answers.mode === "searchOnly",
  },
  {
    name: "Guidance",
    title: "Guide your agents",
    lead: "A few lines in each agent's instructions say when to recall. These two are up to you.",
    Body: Guidance,
  },
];

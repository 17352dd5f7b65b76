export const number = (value: number) => value.toLocaleString("en");

/** `1.2K`, `34M`. */
export const compact = (value: number) =>
  value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });

/** `1 turn`, `2 turns`. */
export const count = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const day = (at?: string | null) => (at ? DAY.format(new Date(at)) : "undated");

export const time = (at?: string | null) => (at ? TIME.format(new Date(at)) : "undated");

/** The program's messages start in lower case. Its own name stays so. */
export const sentence = (text: string) =>
  text.replace(/^(?!terret)[a-z](?=[a-z]*(?:[ ,]|$))/, (first) => first.toUpperCase());

/** `needs_review` and `needsReview` as words. */
export const words = (name: string) => name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();

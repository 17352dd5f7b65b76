// The frame around the pages.
import type { ComponentChildren, FunctionComponent } from "preact";
import { useEffect, useErrorBoundary, useRef, useState } from "preact/hooks";
import { Failure } from "../kit/api";
import { number } from "../kit/format";
import { Empty, Logo, Problem } from "../kit/parts";
import { href, type Route, useRoute } from "./route";
import "./shell.css";

export type PageProps = Pick<Route, "params">;

export interface Section {
  page: string;
  title: string;
  View: FunctionComponent<PageProps>;
  /** The section under which it stands, if it has no link of its own. */
  under?: string;
  /** How many things wait for the user there. */
  waiting?: number | undefined;
}

const ICONS: Record<string, string> = {
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14m5 12 5 5",
  records: "M6 3h12v18l-6-4-6 4z",
  capture: "M12 3v11m-4-4 4 4 4-4M4 15v5h16v-5",
  tasks: "m3 6 2 2 3-4m4 2h9M3 16l2 2 3-4m4 2h9",
  activity: "M5 20v-8m7 8V4m7 16V9",
  profile: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4 21c1-7 15-7 16 0",
  wiring: "M9 3v5m6-5v5M6 8h12v3a6 6 0 0 1-12 0zm6 9v4",
};

export function Shell(props: {
  sections: Section[];
  banner?: ComponentChildren;
  children: ComponentChildren;
}) {
  const { sections } = props;
  const { page, params } = useRoute();
  const section = page ? sections.find((section) => section.page === page) : sections[0];
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${section?.title ?? "Not found"} · terret`;
    if (main.current?.contains(document.activeElement)) return;
    main.current?.focus({ preventScroll: true });
  }, [section?.title]);
  return (
    <div class="shell">
      <header class="side">
        <button type="button" class="button skip" onClick={() => main.current?.focus()}>
          Skip to the page
        </button>
        <Logo />
        <nav aria-label="Pages">
          {sections.map(
            ({ page, title, under, waiting }) =>
              !under && (
                <a
                  key={page}
                  href={href(page)}
                  aria-current={page === (section?.under ?? section?.page) && "page"}
                >
                  <svg viewBox="0 0 24 24" aria-hidden="true">
                    <path d={ICONS[page]} />
                  </svg>
                  {title}
                  {!!waiting && (
                    <span class="badge accent">
                      {number(waiting)}
                      <span class="unseen"> waiting</span>
                    </span>
                  )}
                </a>
              ),
          )}
        </nav>
        <div class="fine foot">{props.children}</div>
      </header>
      <main class="stack" ref={main} tabIndex={-1}>
        {props.banner}
        <Guarded key={section?.page}>
          {section ? <section.View params={params} /> : <Empty title="There is no such page" />}
        </Guarded>
      </main>
    </div>
  );
}

/** A fault in one page leaves the others in reach. */
function Guarded({ children }: { children: ComponentChildren }) {
  const [error, reset] = useErrorBoundary(reportError);
  if (!error) return <>{children}</>;
  return (
    <Problem
      error={new Failure("this page could not be drawn", `please report it: ${error}`)}
      retry={reset}
    />
  );
}

export const Heading = (props: { title: string; about?: string; children?: ComponentChildren }) => (
  <header class="row spread">
    <div>
      <h1>{props.title}</h1>
      {props.about && <p class="muted">{props.about}</p>}
    </div>
    {props.children}
  </header>
);

export function Choice(props: {
  label: string;
  value: string | undefined;
  options: (readonly [value: string, text: string])[];
  onChange: (value: string) => void;
}) {
  const { label, value = "", options } = props;
  const isListed = options.some(([own]) => own === value);
  return (
    <select aria-label={label} value={value} onChange={(event) => props.onChange(event.currentTarget.value)}>
      {[...options, ...(isListed ? [] : [[value, value]])].map(([own, text]) => (
        <option key={own} value={own}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** The start of a long list, and a button for more of it. */
export function useFirst<T>(all: T[], step: number, atLeast = 0) {
  const [limit, setLimit] = useState(step);
  const shown = all.slice(0, Math.max(limit, atLeast));
  const more = shown.length < all.length && (
    <button type="button" class="button more" onClick={() => setLimit(shown.length + step)}>
      Show more ({number(all.length - shown.length)})
    </button>
  );
  return [shown, more] as const;
}

/** A button for what cannot be undone. It asks once more, in its own place. */
export function Confirm(props: { label: string; question: string; isBusy: boolean; onConfirm: () => void }) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <button type="button" class="button" disabled={props.isBusy} onClick={() => setAsking(!isAsking)}>
        {isAsking ? "Cancel" : props.label}
      </button>
      {isAsking && (
        <>
          <span role="status">{props.question}</span>
          <button type="button" class="button grave" disabled={props.isBusy} onClick={props.onConfirm}>
            Yes, {props.label.toLowerCase()}
          </button>
        </>
      )}
    </>
  );
}

// The parts that every page shares. Their looks, and plain classes such as `.button`, are in kit.css.
import { type ComponentChild, type ComponentChildren, render } from "preact";
import { useState } from "preact/hooks";
import { type Failure, type Load, takeToken } from "./api";
import { sentence } from "./format";
import "./tokens.css";
import "./kit.css";

export type Tone = "good" | "warn" | "bad" | "info" | "accent" | "plain";

export function mount(page: ComponentChild) {
  takeToken();
  addEventListener("hashchange", () => takeToken() && location.reload());
  render(page, document.body);
}

export const Logo = () => (
  <span class="logo">
    <svg viewBox="0 0 24 24" aria-hidden="true">
      <circle cx="12" cy="9.5" r="6.5" />
      <path d="M12 16v5M7 21.5h10" />
    </svg>
    terret
  </span>
);

/** One of the program's messages, whose commands stand in backticks. */
export const Message = ({ text }: { text: string }) => (
  <>
    {sentence(text)
      .split("`")
      .map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}
  </>
);

export const Badge = ({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

export const Card = (props: { title?: string; aside?: ComponentChildren; children: ComponentChildren }) => (
  <section class="card stack">
    {props.title && (
      <header class="row spread">
        <h2>{props.title}</h2>
        {props.aside}
      </header>
    )}
    {props.children}
  </section>
);

export const Notice = ({ tone = "info", children }: { tone?: Tone; children: ComponentChildren }) => (
  <div class={`notice ${tone}`}>{children}</div>
);

export const Problem = ({ error, retry }: { error?: Failure | undefined; retry?: () => void }) =>
  error ? (
    <div class="notice bad row spread" role="alert">
      <div>
        <strong>
          <Message text={error.message} />
        </strong>
        {error.hint && (
          <p>
            <Message text={error.hint} />
          </p>
        )}
      </div>
      {retry && (
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  ) : null;

export const Empty = ({ title, children }: { title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <h2>{title}</h2>
    {children && <div class="muted">{children}</div>}
  </div>
);

/** The answer, or that it is on its way, or why there is none. */
export function Loaded<T>({ load, children }: { load: Load<T>; children: (data: T) => ComponentChildren }) {
  if (load.error) return <Problem error={load.error} retry={load.reload} />;
  if (load.data === undefined) return <div class="loading" role="status" aria-label="Loading" />;
  return <>{children(load.data)}</>;
}

/** Text to paste somewhere else. */
export function Copyable({ text, label }: { text: string; label: string }) {
  const [outcome, setOutcome] = useState("Copy");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      setOutcome("Select it to copy");
    }
  };
  return (
    <div class="copyable">
      <code>{text}</code>
      <button
        type="button"
        class="button small"
        onClick={copy}
        onBlur={() => setOutcome("Copy")}
        aria-live="polite"
      >
        {outcome}
        <span class="unseen"> {label}</span>
      </button>
    </div>
  );
}

export const Meter = ({ value, max, label }: { value: number; max: number; label: string }) => (
  <progress class="meter" value={value} max={Math.max(max, 1)} aria-label={label} />
);

export const Stat = ({ value, label }: { value: ComponentChildren; label: string }) => (
  <div class="stat">
    <strong>{value}</strong>
    <span class="muted">{label}</span>
  </div>
);

export const Field = ({ label, children }: { label: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
  <label class="field">
    <span>{label}</span>
    {children}
  </label>
);

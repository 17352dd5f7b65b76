import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Logo } from "../kit/parts";

export const Frame = ({ side, children }: { side?: ComponentChildren; children: ComponentChildren }) => (
  <div class="wizard">
    <header>
      <Logo />
      {side}
    </header>
    <main>{children}</main>
  </div>
);

/** It takes the focus when it appears, so that keyboards and screen readers start each step at its top. */
export function Heading({ title, children }: { title: string; children?: ComponentChildren }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
  return (
    <div class="stack tight" aria-live="polite">
      <h1 ref={heading} tabIndex={-1}>
        {title}
      </h1>
      {children && <p class="muted lede">{children}</p>}
    </div>
  );
}

export const Waiting = ({ children }: { children: string }) => (
  <div class="stack" role="status">
    <p class="muted">{children}</p>
    <div class="loading" />
  </div>
);

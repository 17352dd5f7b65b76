import { useLayoutEffect } from "preact/hooks";

/** Single keys, while no field is being typed in. Only those that move may repeat when they are held. */
export function useKeys(keys: Record<string, (() => unknown) | false | undefined>) {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const act = Object.hasOwn(keys, event.key) && keys[event.key];
      const isTyping = event.target instanceof Element && event.target.closest("input, select, textarea");
      if (!act || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      if (!event.repeat || "jk".includes(event.key)) act();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

/** For a button whose place the next item's takes, which the rest of a double click would then press. */
export const once = (act: () => unknown) => (event: MouseEvent) => {
  if (event.detail <= 1) act();
};

import { useAction } from "../kit/api";

/** Sent after the page has changed something, so that the counts beside the links follow. */
export const CHANGED = "terret-changed";

/** Like `useAction`. It reloads after a failure too, which often means that the page was out of date. */
export function useChange(reload: () => void) {
  const action = useAction();
  const run = (work: () => Promise<unknown>) =>
    action.run(() =>
      work().finally(() => {
        reload();
        dispatchEvent(new Event(CHANGED));
      }),
    );
  return { ...action, run };
}

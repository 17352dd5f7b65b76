// Where the user is. It all lies after the `#`, so no server is told.
import { useEffect, useState } from "preact/hooks";
import { type Query, queryString } from "../kit/api";

export interface Route {
  page: string;
  params: Record<string, string | undefined>;
}

function current(): Route {
  const [, page = "", query] = /^#\/([a-z]*)(?:\?(.*))?$/.exec(location.hash) ?? [];
  return { page, params: { ...Object.fromEntries(new URLSearchParams(query)), ...history.state } };
}

export const href = (page: string, params: Query = {}) => `#/${page}${queryString(params)}`;

/** Changes some of the page's parameters, and adds nothing to the browser's history. */
export function amend(changes: Query) {
  const { page, params } = current();
  // A browser lists its addresses and may sync them, so what the user typed stays out of them.
  const { q, file, branch, ...rest } = { ...params, ...changes };
  history.replaceState({ q, file, branch }, "", href(page, rest));
  dispatchEvent(new Event("popstate"));
}

export function useRoute() {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = () => setRoute(current());
    follow();
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return route;
}

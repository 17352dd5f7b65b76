// Where the user is. It all lies after the `#`, so no server is told.
import { useEffect, useState } from "preact/hooks";
import { type Query, queryString } from "../kit/api";

export interface Route {
  page: string;
  params: Record<string, string>;
}

function current(): Route {
  const [, page = "", query] = /^#\/([a-z]*)(?:\?(.*))?$/.exec(location.hash) ?? [];
  return { page, params: Object.fromEntries(new URLSearchParams(query)) };
}

export const href = (page: string, params: Query = {}) => `#/${page}${queryString(params)}`;

/** Changes some of the page's parameters, and adds nothing to the browser's history. */
export function amend(changes: Query) {
  const { page, params } = current();
  history.replaceState(null, "", href(page, { ...params, ...changes }));
  dispatchEvent(new Event("hashchange"));
}

export function useRoute() {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = () => setRoute(current());
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

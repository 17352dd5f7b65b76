// The one place that talks to a server.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";

export class Failure extends Error {
  constructor(
    message: string,
    readonly hint?: string | null,
    readonly status = 0,
  ) {
    super(message);
  }
}

export type Query = Record<string, string | number | boolean | null | undefined>;

/** Moves the token out of the address, where a screenshot or a bookmark would keep it. */
export function takeToken() {
  const token = /^#token=([0-9a-f]+)$/.exec(location.hash)?.[1];
  if (token) {
    localStorage.setItem("token", token);
    history.replaceState(null, "", location.pathname);
  }
  return token !== undefined;
}

/** The server lets only the first browser that it sees change anything. */
function localHeaders() {
  const browser = localStorage.getItem("browser") ?? crypto.randomUUID();
  localStorage.setItem("browser", browser);
  return { authorization: `Bearer ${localStorage.getItem("token")}`, "terret-browser": browser };
}

export async function request<T>(path: string, headers: Record<string, string>, body?: unknown): Promise<T> {
  const sent: RequestInit =
    body === undefined
      ? { headers }
      : {
          method: "POST",
          headers: { ...headers, "content-type": "application/json" },
          body: JSON.stringify(body),
        };
  const response = await fetch(path, sent).catch(() => {
    throw new Failure("terret is not answering", "if it has ended, start it again and open the new address");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  throw new Failure(
    answer?.error ?? answer?.message ?? `the server answered ${response.status}`,
    answer?.hint,
    response.status,
  );
}

export function queryString(query: Query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "" && value !== false);
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

export const get = <T>(name: string, query: Query = {}) =>
  request<T>(`api/${name}${queryString(query)}`, localHeaders());

export const post = <T>(name: string, body: unknown = {}) => request<T>(`api/${name}`, localHeaders(), body);

const asFailure = (error: unknown) => (error instanceof Failure ? error : new Failure(String(error)));

export interface Load<T> {
  /** The last answer stays while the next is on its way. */
  data?: T | undefined;
  error?: Failure | undefined;
  isLoading: boolean;
  reload: () => void;
}

/** Loads when `key` changes, and again `everyMs` after each answer. An answer to an earlier key is dropped. */
export function useLoad<T>(load: () => Promise<T>, key: string, everyMs?: number): Load<T> {
  const [round, setRound] = useState(0);
  const [state, setState] = useState<{ data?: T | undefined; error?: Failure; answers?: string }>({});
  const reload = useCallback(() => setRound((round) => round + 1), []);
  const latest = useRef(load);
  latest.current = load;
  useEffect(() => {
    let isCurrent = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    latest
      .current()
      .then(
        (data) => isCurrent && setState({ data, answers: key }),
        (error) => isCurrent && setState({ error: asFailure(error), answers: key }),
      )
      .then(() => {
        if (isCurrent && everyMs) timer = setTimeout(reload, everyMs);
      });
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [key, round, everyMs, reload]);
  return { data: state.data, error: state.error, isLoading: state.answers !== key, reload };
}

export const useGet = <T>(name: string, query: Query = {}, everyMs?: number) =>
  useLoad(() => get<T>(name, query), name + queryString(query), everyMs);

/** Runs one piece of work at a time, and keeps its failure for `<Problem>`. */
export function useAction() {
  const [state, setState] = useState<{ isBusy: boolean; error?: Failure }>({ isBusy: false });
  const isRunning = useRef(false);
  const run = async (work: () => Promise<unknown>) => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    const error = await work().then(() => undefined, asFailure);
    isRunning.current = false;
    setState(error ? { isBusy: false, error } : { isBusy: false });
  };
  return { ...state, run };
}

// A session of any length. Only the stretches near the window are fetched and drawn; the rest are empty
// boxes of their measured or guessed height.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { get, useLoad } from "../../kit/api";
import { Problem } from "../../kit/parts";
import { Marks } from "../text";
import { TurnView } from "./turn";
import type { Session, Turn } from "./types";

/** Each turn's number, and the bytes of its text. */
export type Outline = [number, number][];

const STRETCH = 10;
/** A stretch that is only dragged past is not fetched. */
const LINGER_MS = 40;

interface Shared {
  session: Session;
  hit: number | undefined;
  marks: RegExp | null;
}

export function Transcript({ outline, ...shared }: Shared & { outline: Outline }) {
  const stretches = useMemo(
    () => [...Map.groupBy(outline, ([number]) => Math.floor((number - 1) / STRETCH))],
    [outline],
  );
  useLayoutEffect(() => scrollTo(0, 0), []);
  return (
    <div class="transcript">
      {stretches.map(([key, outline]) => (
        <Stretch key={key} outline={outline} {...shared} />
      ))}
    </div>
  );
}

const guessHeight = (outline: Outline) => outline.reduce((sum, [, bytes]) => sum + 150 + bytes / 3.5, 0);

function Stretch({ outline, session, hit, marks }: Shared & { outline: Outline }) {
  const box = useRef<HTMLDivElement>(null);
  const height = useRef(guessHeight(outline));
  /** The hit is still to be scrolled to. */
  const isDue = useRef(outline.some(([number]) => number === hit));
  const [isNear, setNear] = useState(false);
  const isWanted = isNear || isDue.current;
  const range = { session: session.sessionRef, from: outline[0]?.[0], to: outline.at(-1)?.[0] };
  const load = useLoad(
    async () => (isWanted ? get<{ turns: Turn[] }>("turns", range) : undefined),
    `${isWanted}`,
  );
  const turns = isWanted ? load.data?.turns : undefined;

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    const observer = new IntersectionObserver(
      (entries) => {
        clearTimeout(timer);
        timer = setTimeout(() => {
          height.current = box.current?.getBoundingClientRect().height ?? height.current;
          setNear(entries.at(-1)?.isIntersecting ?? false);
        }, LINGER_MS);
      },
      { rootMargin: "3000px 0px" },
    );
    if (box.current) observer.observe(box.current);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, []);

  useLayoutEffect(() => {
    if (!turns || !box.current) return;
    if (isDue.current) {
      isDue.current = false;
      setNear(true);
      showHit(box.current);
    } else if (!CSS.supports("overflow-anchor", "auto")) {
      // Other browsers keep the reader's place by themselves when something above it changes size.
      const drawn = box.current.getBoundingClientRect();
      if (drawn.top < 0) scrollBy(0, drawn.height - height.current);
    }
  }, [turns]);

  return (
    <div
      ref={box}
      class={turns ? "stretch" : "stretch vacant"}
      style={turns ? {} : { height: `${height.current}px` }}
    >
      <Problem error={load.error} retry={load.reload} />
      {turns?.map((turn) => (
        <Marks.Provider key={turn.turn} value={turn.turn === hit ? marks : null}>
          <TurnView turn={turn} session={session} isHit={turn.turn === hit} />
        </Marks.Provider>
      ))}
    </div>
  );
}

/** From the turn's start, unless its first marked word would then be out of sight. */
function showHit(stretch: HTMLElement) {
  const turn = stretch.querySelector<HTMLElement>(".hit");
  turn?.focus({ preventScroll: true });
  if (turn && turn.getBoundingClientRect().top > innerHeight / 3) turn.scrollIntoView();
  const mark = turn?.querySelector("mark");
  if (mark && mark.getBoundingClientRect().bottom > innerHeight) mark.scrollIntoView({ block: "center" });
}

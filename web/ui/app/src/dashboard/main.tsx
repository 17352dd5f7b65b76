import { useEffect } from "preact/hooks";
import { useGet } from "../kit/api";
import { Loaded, Logo, mount, Notice } from "../kit/parts";
import { Activity } from "./activity";
import { Capture, type Pending } from "./capture";
import { CHANGED } from "./changes";
import { Freshness, type Standing, Troubles } from "./hub";
import { useKeys } from "./keys";
import { LocalProfile } from "./profile";
import { type Entry, localDesk } from "./records/desk";
import { Records } from "./records/page";
import { href } from "./route";
import { Reader } from "./sessions/reader";
import { Search } from "./sessions/search";
import { type Setting, SettingContext } from "./setting";
import { type PageProps, Shell } from "./shell";
import { Tasks } from "./tasks";
import { Wiring } from "./wiring";

const LocalRecords = ({ params }: PageProps) => <Records desk={localDesk} params={params} />;

function Dashboard({ setting }: { setting: Setting }) {
  const review = useGet<{ queue: Entry[] }>("review", {}, 60_000);
  const outbox = useGet<Pending>("pending", {}, 60_000);
  const standing = useGet<Standing | null>("hub", {}, 60_000);
  const hub = standing.data;
  useEffect(() => {
    const recount = () => [review.reload(), outbox.reload(), standing.reload()];
    addEventListener(CHANGED, recount);
    return () => removeEventListener(CHANGED, recount);
  }, [review.reload, outbox.reload, standing.reload]);
  useKeys({
    "/": () => {
      const field = document.getElementById("query");
      if (field) field.focus();
      else location.hash = href("search");
    },
  });
  const unapproved = outbox.data?.pending.filter((payload) => payload.needsApproval);
  return (
    <SettingContext.Provider value={setting}>
      <Shell
        sections={[
          { page: "search", title: "Search", View: Search },
          { page: "session", title: "Session", View: Reader, under: "search" },
          { page: "records", title: "Records", View: LocalRecords, waiting: review.data?.queue.length },
          { page: "capture", title: "Capture", View: Capture, waiting: unapproved?.length },
          { page: "tasks", title: "Tasks", View: Tasks },
          { page: "activity", title: "Activity", View: Activity },
          { page: "profile", title: "Profile", View: LocalProfile },
          { page: "wiring", title: "Wiring", View: Wiring },
        ]}
        banner={
          <>
            {setting.insideAgent && (
              <Notice tone="warn">
                This dashboard was started inside {setting.insideAgent}, so it cannot approve or judge. Run{" "}
                <code>terret ui</code> in a terminal of your own for that.
              </Notice>
            )}
            {hub && <Troubles hub={hub} />}
          </>
        }
      >
        <p>Base: {setting.base}</p>
        {hub && <Freshness hub={hub} />}
      </Shell>
    </SettingContext.Provider>
  );
}

function Start() {
  const setting = useGet<Setting>("setting");
  if (setting.data) return <Dashboard setting={setting.data} />;
  return (
    <main class="stack door">
      <Logo />
      <Loaded load={setting}>{() => null}</Loaded>
    </main>
  );
}

mount(<Start />);

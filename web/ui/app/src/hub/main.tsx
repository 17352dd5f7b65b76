import { useMemo, useState } from "preact/hooks";
import { ProfilePage } from "../dashboard/profile";
import { Records } from "../dashboard/records/page";
import { type Section, Shell } from "../dashboard/shell";
import { useAction, useLoad } from "../kit/api";
import { Card, Field, Logo, mount, Notice, Problem } from "../kit/parts";
import { connect, type Hub } from "./client";

function Door({ enter }: { enter: (hub: Hub) => void }) {
  const action = useAction();
  const [key, setKey] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    action.run(async () => enter(await connect(key.trim())));
  };
  return (
    <main class="stack door">
      <Logo />
      <Card>
        <h1>Your records on this hub</h1>
        {isSecureContext ? (
          <form class="stack" onSubmit={submit}>
            <Field label="Key">
              <input
                type="password"
                autocomplete="off"
                required
                value={key}
                onInput={(event) => setKey(event.currentTarget.value)}
              />
            </Field>
            <Problem error={action.error} />
            <button type="submit" class="button primary" disabled={action.isBusy}>
              Open
            </button>
            <p class="fine">
              The page forgets the key when you close or reload it. The hub's operator makes keys.
            </p>
          </form>
        ) : (
          <Notice tone="bad">
            This address is not encrypted, so no key is asked for. Open the hub over HTTPS.
          </Notice>
        )}
      </Card>
    </main>
  );
}

function Inside({ hub, leave }: { hub: Hub; leave: () => void }) {
  const sections = useMemo<Section[]>(
    () => [
      {
        page: "records",
        title: "Records",
        View: ({ params }) => <Records desk={hub.desk} params={params} />,
      },
      {
        page: "profile",
        title: "Profile",
        View: ({ params }) => <ProfilePage load={useLoad(hub.profile, "profile")} params={params} />,
      },
    ],
    [hub],
  );
  return (
    <Shell sections={sections}>
      <p>
        {hub.identity.user}
        {!hub.desk.judge && ", reading only"}
      </p>
      <button type="button" class="button small" onClick={leave}>
        Forget the key
      </button>
    </Shell>
  );
}

function Page() {
  const [hub, setHub] = useState<Hub>();
  return hub ? <Inside hub={hub} leave={() => setHub(undefined)} /> : <Door enter={setHub} />;
}

mount(<Page />);

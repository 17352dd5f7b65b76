import { useState } from "preact/hooks";
import { post, useAction } from "../../kit/api";
import { count } from "../../kit/format";
import { Field, Notice, Problem } from "../../kit/parts";
import { Option } from "../controls";
import type { Form } from "../form";
import type { Setup } from "../types";

interface Done {
  keyId: string;
  disconnected?: boolean;
  localRecords?: number;
}

export function Hub({ setup, replaceFound }: Form) {
  const { hub, since } = setup.found;
  const [wantsHub, setWantsHub] = useState(hub !== null);
  const [url, setUrl] = useState("");
  const [key, setKey] = useState("");
  const [done, setDone] = useState<Done | null>();
  const action = useAction();
  const send = (connect: { url: string; key: string } | null) =>
    action.run(async () => {
      const answer = await post<{ done: Done | null; found: Setup["found"] }>("onboard/hub", { connect });
      setKey("");
      setDone(answer.done);
      replaceFound(answer.found);
    });
  const onEnter = (event: KeyboardEvent) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    send({ url, key });
  };
  // The form does not go on while the choice and the machine differ.
  const undone = wantsHub
    ? "Connect first, or choose this machine only."
    : "Disconnect first, or keep the hub.";
  return (
    <>
      <div class="options">
        <Option
          name="hub"
          title="This machine only"
          isOn={!wantsHub}
          refusal={!wantsHub && hub ? undone : ""}
          onChange={() => setWantsHub(false)}
        >
          Nothing to run, and nobody else to trust. You can connect a hub later.
        </Option>
        <Option
          name="hub"
          title="A hub"
          isOn={wantsHub}
          isDisabled={setup.insideAgent && !hub}
          refusal={wantsHub && !hub ? undone : ""}
          onChange={() => setWantsHub(true)}
        >
          Your other machines recall the same records, and your team those that you share.
        </Option>
      </div>
      {wantsHub && !hub && (
        <div class="card stack">
          <Field label="Address">
            <input
              type="text"
              placeholder="https://hub.example.com"
              spellcheck={false}
              value={url}
              onInput={(event) => setUrl(event.currentTarget.value)}
              onKeyDown={onEnter}
            />
          </Field>
          <Field label="Key">
            <input
              type="password"
              autocomplete="off"
              value={key}
              onInput={(event) => setKey(event.currentTarget.value)}
              onKeyDown={onEnter}
            />
          </Field>
          <p class="fine">
            The key goes straight to terret, which tries it, stores it for you alone and fetches your records.
            Nothing is uploaded.
            {since && " Connecting ends your grant for capture, and Start makes a new one."}
          </p>
          <div class="row">
            <button type="button" class="button" aria-busy={action.isBusy} onClick={() => send({ url, key })}>
              Connect
            </button>
          </div>
        </div>
      )}
      {hub && (
        <div class={`notice row spread ${wantsHub ? "good" : "warn"}`} role="status">
          <span>
            Connected to {hub.url} as <strong>{hub.user}</strong>
            {hub.readOnly && ", with a key that can only read"}.
            {!wantsHub && " Disconnecting removes the key and any remote wiring, and deletes no data."}
          </span>
          {!wantsHub && (
            <button type="button" class="button small" aria-busy={action.isBusy} onClick={() => send(null)}>
              Disconnect
            </button>
          )}
        </div>
      )}
      {!!done?.localRecords && (
        <Notice>
          Left on this machine, and not recalled: {count(done.localRecords, "record")}.{" "}
          <code>terret hub upload{setup.baseFlag}</code> previews their move.
        </Notice>
      )}
      {done?.disconnected && (
        <Notice>
          The key still works. Ask the hub's operator to run <code>terret hub key revoke {done.keyId}</code>.
        </Notice>
      )}
      <Problem error={action.error} />
    </>
  );
}

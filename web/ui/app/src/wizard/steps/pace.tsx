import { Message } from "../../kit/parts";
import { Amount, Group, Option } from "../controls";
import type { Form } from "../form";

const USUAL_MINUTES = 60;
const MINUTES_IN_A_WEEK = 10_080;
const MOST_CALLS = 1_000_000;

export const Pace = ({ setup, answers: { capture }, changeCapture }: Form) => (
  <>
    <Group title="Schedule">
      <div class="options">
        <Option
          name="schedule"
          title="In the background"
          isOn={capture.scheduleMinutes !== null}
          isDisabled={!!setup.found.noScheduler}
          onChange={() => changeCapture({ scheduleMinutes: USUAL_MINUTES })}
        >
          <Message
            text={setup.found.noScheduler ?? "Your system's own timer starts it. There is no daemon."}
          />
        </Option>
        <Option
          name="schedule"
          title="When I ask"
          isOn={capture.scheduleMinutes === null}
          onChange={() => changeCapture({ scheduleMinutes: null })}
        >
          Once at Start, and then when you run <code>terret sync</code>.
        </Option>
      </div>
      {capture.scheduleMinutes !== null && (
        <Amount
          label="minutes between runs"
          value={capture.scheduleMinutes}
          min={1}
          max={MINUTES_IN_A_WEEK}
          onChange={(scheduleMinutes) => changeCapture({ scheduleMinutes })}
        />
      )}
    </Group>
    <Group
      title="Approval"
      about="This is about what the model sends back. Sessions go to it without asking either way."
    >
      <div class="options">
        <Option
          name="approval"
          title="Store results at once"
          isOn={capture.approval === "automatic"}
          onChange={() => changeCapture({ approval: "automatic" })}
        >
          You can review, correct or erase any record later.
        </Option>
        <Option
          name="approval"
          title="I approve each result"
          isOn={capture.approval === "manual"}
          onChange={() => changeCapture({ approval: "manual" })}
        >
          It waits for you, exactly as it would be stored.
        </Option>
      </div>
    </Group>
    <Group title="Daily budget" about="For all agents together. What does not fit waits for the next day.">
      <Amount
        label="model calls a day, at most"
        value={capture.dailyCalls}
        min={0}
        max={MOST_CALLS}
        onChange={(dailyCalls) => changeCapture({ dailyCalls })}
      />
    </Group>
  </>
);

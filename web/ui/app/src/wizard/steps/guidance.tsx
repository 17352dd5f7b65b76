import { Option } from "../controls";
import type { Form } from "../form";

export const Guidance = ({ answers, change }: Form) => (
  <div class="stack">
    <Option
      title="Say when a proposal meets an earlier decision"
      isOn={answers.decisionAlignment}
      onChange={(decisionAlignment) => change({ decisionAlignment })}
    >
      An agent tells you when a plan agrees or clashes with something that you have settled.
    </Option>
    <Option
      title="Coach toward my goals"
      isOn={answers.growthFeedback}
      onChange={(growthFeedback) => change({ growthFeedback })}
    >
      An agent gives brief feedback on goals that you have stated for your own growth.
    </Option>
  </div>
);

// The ways in which the wizard asks.
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";

export const Group = (props: { title: string; about?: ComponentChildren; children: ComponentChildren }) => (
  <fieldset class="ask">
    <legend>
      <h2>{props.title}</h2>
    </legend>
    {props.about && <p class="muted">{props.about}</p>}
    {props.children}
  </fieldset>
);

interface OptionProps {
  /** Options with the same name exclude each other. One without is a box to tick. */
  name?: string;
  title: string;
  aside?: ComponentChildren;
  isOn: boolean;
  isDisabled?: boolean;
  /** Why the form may not go on. */
  refusal?: string;
  onChange: (isOn: boolean) => void;
  children?: ComponentChildren;
}

export function Option(props: OptionProps) {
  const { name, title, aside, isOn, isDisabled = false, refusal = "", onChange, children } = props;
  const id = useId();
  const input = {
    ref: (element: HTMLInputElement | null) => element?.setCustomValidity(refusal),
    checked: isOn,
    disabled: isDisabled,
    "aria-labelledby": `${id}-title`,
    "aria-describedby": `${id}-about`,
    onChange: (event: { currentTarget: HTMLInputElement }) => onChange(event.currentTarget.checked),
  };
  return (
    <label class="option" for={id}>
      {name ? (
        <input id={id} type="radio" name={name} {...input} />
      ) : (
        <input id={id} type="checkbox" {...input} />
      )}
      <span class="row spread">
        <strong id={`${id}-title`}>{title}</strong>
        {aside}
      </span>
      <span id={`${id}-about`} class="muted">
        {children}
      </span>
    </label>
  );
}

interface AmountProps {
  label: string;
  value: number;
  min: number;
  max: number;
  onChange: (value: number) => void;
}

/** The form refuses to go on while what is typed is no such number. */
export function Amount({ label, value, min, max, onChange }: AmountProps) {
  const [typed, setTyped] = useState(String(value));
  return (
    <label class="row amount">
      <input
        type="number"
        required
        min={min}
        max={max}
        value={typed}
        onInput={({ currentTarget: input }) => {
          setTyped(input.value);
          if (input.validity.valid) onChange(input.valueAsNumber);
        }}
      />
      {label}
    </label>
  );
}

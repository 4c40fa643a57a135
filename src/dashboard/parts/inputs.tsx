import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { Icon } from "./icon.tsx";

type Bound = Readonly<{ value: string; onChange(value: string): void }>;

export function Search({ label, value, onChange }: Bound & { label: string }) {
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        maxLength={256}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
    </label>
  );
}

type Options = readonly (readonly [value: string, text: string])[];

export function Select({ label, options, value, onChange }: Bound & { label: string; options: Options }) {
  return (
    <select aria-label={label} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
      {options.map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}

type FieldProps = Readonly<{
  name: string;
  type: string;
  description: string;
  value: string;
  /** Without it, the value is only shown. */
  onChange: ((value: string) => void) | undefined;
  options?: Options | undefined;
  placeholder?: string;
  /** Beside the name. */
  children?: ComponentChildren;
}>;

/** A charm's option, or an action's parameter. */
export function Field({ name, type, description, value, onChange, options, placeholder, children }: FieldProps) {
  const id = useId();
  const typing = {
    ...{ id, value, placeholder, spellcheck: false, autocomplete: "off" },
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange?.(currentTarget.value),
  };
  const control = (): ComponentChildren => {
    if (!onChange) return <output id={id}>{value || "–"}</output>;
    if (options) return <Select label={name} {...{ options, value, onChange }} />;
    // A one-line input would drop the line breaks of a pasted certificate.
    if (!/^(int|integer|float|number|secret)$/.test(type))
      return <textarea rows={Math.min(8, value.split("\n").length)} {...typing} />;
    return <input type="text" {...typing} />;
  };
  return (
    <div class="field">
      <div class="row">
        <label for={id}>{name}</label>
        <span class="muted grow">{type}</span>
        {children}
      </div>
      {control()}
      {description && <p class="muted">{description.trim()}</p>}
    </div>
  );
}

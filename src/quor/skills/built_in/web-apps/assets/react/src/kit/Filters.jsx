import { useId } from "react";

// An option is a plain value, or {value, label}. onChange is given the value, with its type kept.
const labelled = (options) => options.map((each) => (each?.label ? each : { value: each, label: String(each) }));

export function Filters({ children }) {
  return (
    <div role="group" aria-label="Filters" className="flex flex-wrap items-end gap-3">
      {children}
    </div>
  );
}

function Label({ text, children }) {
  return (
    <label className="flex min-w-0 flex-col gap-1">
      <span className="text-xs font-medium text-muted">{text}</span>
      {children}
    </label>
  );
}

export function Select({ label, value, options, onChange }) {
  const choices = labelled(options);
  return (
    <Label text={label}>
      <select
        className="field"
        value={choices.findIndex((choice) => choice.value === value)}
        onChange={(event) => onChange(choices[event.target.value].value)}
      >
        {choices.map((choice, index) => (
          <option key={index} value={index}>
            {choice.label}
          </option>
        ))}
      </select>
    </Label>
  );
}

/** For two to five short options, all in sight. */
export function Segments({ label, value, options, onChange }) {
  const name = useId();
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 text-xs font-medium text-muted">{label}</legend>
      <div className="flex min-h-9 flex-wrap rounded-lg border border-rule bg-card p-0.5">
        {labelled(options).map((choice, index) => (
          <label
            key={index}
            className="relative flex cursor-pointer items-center rounded-md px-3 py-1 text-sm font-medium text-muted outline-offset-2 outline-accent has-checked:bg-accent has-checked:text-card has-focus-visible:outline-2"
          >
            <input
              type="radio"
              className="absolute inset-0 size-full cursor-pointer opacity-0"
              name={name}
              checked={choice.value === value}
              onChange={() => onChange(choice.value)}
            />
            {choice.label}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

export function Search({ label = "Search", value, onChange, placeholder }) {
  return (
    <Label text={label}>
      <input
        type="search"
        className="field w-52"
        value={value}
        placeholder={placeholder}
        onChange={(event) => onChange(event.target.value)}
      />
    </Label>
  );
}

import clsx from "clsx";
import { ChevronDown, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

const CONTROL = "h-9 w-full rounded-md border border-edge bg-surface px-2.5 shadow-card";

type FormProps = Omit<ComponentProps<"form">, "onSubmit"> & {
  onSubmit: (field: (name: string) => string, form: HTMLFormElement) => void;
};

export function Form({ onSubmit, className, ...rest }: FormProps) {
  return (
    <form
      {...rest}
      className={clsx("flex flex-col gap-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""), event.currentTarget);
      }}
    />
  );
}

export function Field({
  label,
  hint,
  ...rest
}: ComponentProps<"input"> & { label: string; hint?: ReactNode }) {
  const id = useId();
  return (
    <div className="flex flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <input id={id} aria-describedby={hint ? `${id}-hint` : undefined} className={CONTROL} {...rest} />
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-faint">
          {hint}
        </p>
      )}
    </div>
  );
}

export function NewPasswordField({ label }: { label: string }) {
  return (
    <Field
      label={label}
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={8}
      hint="At least 8 characters."
      required
    />
  );
}

export function SelectField({ label, ...rest }: ComponentProps<"select"> & { label: string }) {
  const id = useId();
  return (
    <div className="relative flex flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <select id={id} className={clsx(CONTROL, "appearance-none truncate pr-8")} {...rest} />
      <ChevronDown className="pointer-events-none absolute right-2.5 bottom-2.5 text-faint" />
    </div>
  );
}

type SearchProps = ComponentProps<"input"> & { label: string; onSearch: (text: string) => void };

export function SearchField({ label, onSearch, className, ...rest }: SearchProps) {
  return (
    <div className={clsx("relative flex items-center", className)}>
      <Search className="pointer-events-none absolute left-2.5 text-faint" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        autoComplete="off"
        onChange={({ target }) => onSearch(target.value)}
        className={clsx(CONTROL, "h-8! pl-8")}
        {...rest}
      />
    </div>
  );
}

type ChoiceProps = {
  type: "radio" | "checkbox";
  name: string;
  title: string;
  meaning: string;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
};

export function Choice({ title, meaning, onChange, ...rest }: ChoiceProps) {
  return (
    <label className="flex cursor-pointer gap-3 px-3.5 py-2.5 has-disabled:cursor-default has-disabled:text-faint">
      <input
        {...rest}
        onChange={({ target }) => onChange(target.checked)}
        className="mt-0.5 size-4 shrink-0 accent-fill"
      />
      <span className="min-w-0 wrap-anywhere">
        <span className="block font-medium">{title}</span>
        <span className="block text-xs text-faint">{meaning}</span>
      </span>
    </label>
  );
}

import clsx from "clsx";
import { ChevronDown } from "lucide-react";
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

import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";

/** A select beside other controls, with no label above it. */
export function Filter({ label, ...rest }: ComponentProps<"select"> & { label: string }) {
  return (
    <div className="relative flex max-w-48 min-w-0 items-center">
      <select
        aria-label={label}
        className="h-8 w-full appearance-none truncate rounded-md border border-edge bg-surface pr-8 pl-2.5 shadow-card"
        {...rest}
      />
      <ChevronDown className="pointer-events-none absolute right-2.5 text-faint" />
    </div>
  );
}

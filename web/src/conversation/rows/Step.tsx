import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

type Props = {
  icon: ReactNode;
  title: string;
  subject?: string;
  code?: boolean;
  aside?: ReactNode;
  /** Without `open`, the line leads somewhere else. */
  expansion: { open?: boolean; toggle: () => void };
  children?: ReactNode;
};

/** One quiet line of work, which opens to show more. */
export function Step({ icon, title, subject, code, aside, expansion: { open, toggle }, children }: Props) {
  return (
    <>
      <button
        type="button"
        aria-expanded={open}
        onClick={toggle}
        className="group -mx-1.5 flex h-7 w-[calc(100%+0.75rem)] items-center gap-2 rounded-md px-1.5 text-left text-faint hover:bg-hover pointer-coarse:h-9 [&>svg]:size-3.5"
      >
        {icon}
        <span className="max-w-[80%] shrink-0 truncate font-medium text-muted">{title}</span>
        <span className={clsx("min-w-0 flex-1 truncate", code && "font-mono text-xs")}>{subject}</span>
        <span className="flex shrink-0 gap-2 text-xs tabular-nums">{aside}</span>
        <ChevronRight className={clsx("opacity-50 group-hover:opacity-100", open && "rotate-90")} />
      </button>
      {open && <div className="pt-1 pb-2 sm:pl-5.5">{children}</div>}
    </>
  );
}

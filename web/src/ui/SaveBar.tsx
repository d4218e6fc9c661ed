import clsx from "clsx";
import { Button } from "./Button";
import { Said } from "./States";

type Props = { problem?: string; busy: boolean; onDiscard: () => void };

/** Ends a form that has unsaved changes, and stays in sight. */
export function SaveBar({ problem, busy, onDiscard }: Props) {
  return (
    <div className="sticky bottom-4 flex flex-wrap items-center justify-end gap-2 rounded-xl border bg-raised py-2 pr-2 pl-3.5 shadow-float">
      <p
        role="status"
        className={clsx(
          "min-w-0 flex-1 wrap-anywhere",
          problem ? "text-bad max-sm:basis-full" : "text-muted",
        )}
      >
        {problem ? <Said text={`Not saved. ${problem}`} /> : "Unsaved changes"}
      </p>
      <Button look="quiet" onClick={onDiscard}>
        Discard
      </Button>
      <Button type="submit" look="primary" busy={busy}>
        Save
      </Button>
    </div>
  );
}

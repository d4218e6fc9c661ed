import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import type { Schemas } from "@/api/types";
import { DiffLines } from "@/conversation/calls/Diff";
import { abridge, compare } from "@/conversation/calls/lines";
import { useWorkspace } from "@/output/workspace";
import { counted, formatSize } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Loaded } from "@/ui/States";
import { FileName } from "./FileName";
import { comparisonQuery } from "./queries";
import { describeChange } from "./wording";

const CHANGES = {
  added: ["Added", "text-good"],
  changed: ["Changed", "text-muted"],
  removed: ["Removed", "text-bad"],
};
const [FIRST_LINES, MORE_LINES] = [100, 1000];
const REMARK = "px-3 py-2 wrap-anywhere text-muted";

type Props = { file: Schemas["FileChange"]; turn?: number };

export function ChangedFile({ file, turn, startsOpen }: Props & { startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  const [change, colour] = CHANGES[file.change];
  return (
    <li className="overflow-clip rounded-lg border">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className={clsx(
          "sticky top-0 flex h-9 w-full items-center gap-2 rounded-t-lg bg-sunken px-2.5 text-left hover:bg-hover",
          open ? "border-b" : "rounded-b-lg",
        )}
      >
        <ChevronRight className={clsx("size-3.5 text-faint", open && "rotate-90")} />
        <FileName file={file} />
        {file.kind === "file" && (
          <span className="text-xs text-faint tabular-nums max-sm:hidden">{formatSize(file.size)}</span>
        )}
        <span className={clsx("w-14 shrink-0 text-right text-xs font-medium", colour)}>{change}</span>
      </button>
      {open && <Comparison file={file} turn={turn} />}
    </li>
  );
}

function Comparison({ file, turn }: Props) {
  const query = useQuery(comparisonQuery(useWorkspace().session, turn, file.path));
  return (
    <Loaded query={query}>
      {(sides) => {
        const { said, text } = describeChange(file, sides);
        return (
          <div className="divide-y">
            {said.length > 0 && <p className={REMARK}>{said.join(" ")}</p>}
            {text && <TextChanges before={sides.before ?? ""} after={sides.after ?? ""} />}
          </div>
        );
      }}
    </Loaded>
  );
}

function TextChanges({ before, after }: { before: string; after: string }) {
  const [most, setMost] = useState(FIRST_LINES);
  const { lines, rough } = useMemo(() => {
    const found = compare(before.replace(/\r?\n$/, ""), after.replace(/\r?\n$/, ""));
    return { ...found, lines: abridge(found.lines) };
  }, [before, after]);
  if (lines.every(({ change }) => change === "same" || change === "gap"))
    return <p className={REMARK}>Only its line endings changed.</p>;
  const rest = lines.length - most;
  return (
    <>
      {rough && (
        <p className={REMARK}>
          Too much changed to match line by line, so the old lines come first, then the new ones.
        </p>
      )}
      <DiffLines lines={lines.slice(0, most)} numbered />
      {rest > 0 && (
        <div className="flex items-center gap-2 py-1 pr-3 pl-1">
          <Button look="quiet" onClick={() => setMost(most + MORE_LINES)}>
            Show more
          </Button>
          <span className="text-xs text-faint">{counted(rest, "line")} left</span>
        </div>
      )}
    </>
  );
}

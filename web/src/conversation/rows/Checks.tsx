import { CircleCheck, CircleHelp, TriangleAlert, Wrench } from "lucide-react";
import { Findings } from "@/output/Check";
import { nameOf } from "@/output/paths";
import { useWorkspace } from "@/output/workspace";
import { counted } from "@/text/quantities";
import { useExpanded } from "../context";
import type { ChecksRow } from "../view";
import { Step } from "./Step";

export function Checks({ row: { key, event } }: { row: ChecksRow }) {
  const { open } = useWorkspace();
  const { checks, repair } = event;
  const faulty = checks.filter(({ findings }) => findings.length);
  const problems = counted(faulty.flatMap(({ findings }) => findings).length, "problem");
  const expansion = useExpanded(key, faulty.length > 0 && !repair);
  const [icon, title, verdict] = repair
    ? [<Wrench key="icon" />, `Found ${problems}`, "Sent back for repair"]
    : faulty.length
      ? [<TriangleAlert key="icon" className="text-warn" />, `Found ${problems}`, "Not repaired"]
      : checks.some(({ skipped }) => skipped)
        ? [<CircleHelp key="icon" />, "Not fully checked", ""]
        : [<CircleCheck key="icon" className="text-good" />, "Checked", "No problems found"];
  const names = (faulty.length ? faulty : checks).map(({ path }) => nameOf(path)).join(", ");
  return (
    <Step icon={icon} title={title} subject={names} aside={verdict} expansion={expansion}>
      <div className="divide-y rounded-lg border bg-sunken">
        {checks.map(({ path, findings, skipped }) => (
          <div key={path} className="flex flex-col gap-1 px-3 py-2">
            <p className="flex justify-between gap-3">
              <button
                type="button"
                onClick={() => open(path)}
                className="truncate font-medium hover:underline"
              >
                {nameOf(path)}
              </button>
              {!findings.length && !skipped && <span className="shrink-0 text-faint">No problems found</span>}
            </p>
            <Findings findings={findings} skipped={skipped} onGoTo={(place) => open(path, place)} />
          </div>
        ))}
      </div>
    </Step>
  );
}

import clsx from "clsx";
import { CircleCheck, CircleSlash, CircleX, Clock, LoaderCircle, ShieldQuestion } from "lucide-react";
import type { Run } from "./queries";

const STATUSES = {
  waiting: ["Waiting to start", Clock, "text-faint"],
  running: ["Running", LoaderCircle, "text-accent"],
  needs_approval: ["Needs approval", ShieldQuestion, "text-warn"],
  completed: ["Completed", CircleCheck, "text-good"],
  failed: ["Failed", CircleX, "text-bad"],
  stopped: ["Stopped", CircleSlash, "text-faint"],
  unanswered: ["Not answered", ShieldQuestion, "text-faint"],
  skipped: ["Skipped", CircleSlash, "text-faint"],
} as const;

export function Status({ status }: Pick<Run, "status">) {
  const [name, Icon, colour] = STATUSES[status];
  return (
    <span className={clsx("flex shrink-0 items-center gap-1.5 text-xs font-medium", colour)}>
      <Icon className={clsx("size-3.5", status === "running" && "animate-spin")} /> {name}
    </span>
  );
}

import clsx from "clsx";
import { ChevronUp, Circle, CircleCheck, CircleDotDashed, ListChecks } from "lucide-react";
import { useState } from "react";
import type { Task } from "@/api/types";
import { Spinner } from "@/ui/States";

const STATUSES = { pending: "To do", in_progress: "In progress", done: "Done" };

const progress = (tasks: Task[]) =>
  `${tasks.filter((task) => task.status === "done").length} of ${tasks.length}`;

function TaskList({ tasks, working }: { tasks: Task[]; working: boolean }) {
  return (
    <ul className="flex flex-col gap-1.5">
      {tasks.map(({ title, status }, index) => (
        <li
          key={index}
          className={clsx("flex gap-2 wrap-anywhere", status !== "in_progress" && "text-muted")}
        >
          <span role="img" aria-label={STATUSES[status]} className="mt-0.5">
            {status === "done" && <CircleCheck className="text-good" />}
            {status === "pending" && <Circle className="text-edge" />}
            {status === "in_progress" &&
              (working ? <Spinner className="text-accent" /> : <CircleDotDashed />)}
          </span>
          {title}
        </li>
      ))}
    </ul>
  );
}

export function TaskCard({ tasks, open }: { tasks: Task[]; open: boolean }) {
  if (!tasks.length) return null;
  return (
    <div className="py-1.5">
      <div className="rounded-lg border px-3.5 pt-2.5 pb-3">
        <p className="mb-2 flex justify-between">
          <span className="font-medium">Tasks</span>
          <span className="text-xs/5 text-faint tabular-nums">{progress(tasks)}</span>
        </p>
        <TaskList tasks={tasks} working={open} />
      </div>
    </div>
  );
}

/** Keeps the plan in sight after its card has scrolled away. */
export function TaskBar({ tasks, working }: { tasks: Task[]; working: boolean }) {
  const [open, setOpen] = useState(false);
  const next =
    tasks.find((task) => task.status === "in_progress") ?? tasks.find((task) => task.status === "pending");
  if (!next) return null;
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex h-9 w-full items-center gap-2 rounded-t-lg px-3 text-left"
      >
        <ListChecks className="text-faint" />
        <span className="flex-1 truncate">{open ? "Tasks" : next.title}</span>
        <span className="text-xs text-faint tabular-nums">{progress(tasks)}</span>
        <ChevronUp className={clsx("size-3.5 text-faint", open && "rotate-180")} />
      </button>
      {open && (
        <div className="px-3 pb-3">
          <TaskList tasks={tasks} working={working} />
        </div>
      )}
    </div>
  );
}

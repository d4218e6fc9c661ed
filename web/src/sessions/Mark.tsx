import { CircleAlert, CirclePause, Clock, MessageCircleQuestion } from "lucide-react";
import type { Session } from "@/api/types";
import { Spinner } from "@/ui/States";

export const MARKS = {
  running: { label: "Working", icon: <Spinner className="size-3.5 text-faint" /> },
  queued: { label: "Waiting in line", icon: <Clock className="size-3.5 text-faint" /> },
  question: { label: "Needs your answer", icon: <MessageCircleQuestion className="size-3.5 text-warn" /> },
  approval: { label: "Needs approval", icon: <CirclePause className="size-3.5 text-warn" /> },
  completed: { label: "Finished", icon: <span className="size-2 rounded-full bg-fill" /> },
  failed: { label: "Failed", icon: <CircleAlert className="size-3.5 text-bad" /> },
  limit: { label: "Paused at a limit", icon: <CirclePause className="size-3.5 text-warn" /> },
};

export function Mark({ session: { status, attention } }: { session: Session }) {
  const kind = (
    {
      idle: attention,
      waiting: "question",
      blocked: "approval",
      queued: "queued",
      running: attention === "approval" ? attention : "running", // a program can ask while its turn goes on
    } as const
  )[status];
  if (!kind) return null;
  const { label, icon } = MARKS[kind];
  return (
    <span role="img" aria-label={label} title={label} className="grid size-4 shrink-0 place-items-center">
      {icon}
    </span>
  );
}

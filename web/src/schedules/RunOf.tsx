import { useQuery } from "@tanstack/react-query";
import { CalendarClock } from "lucide-react";
import { Link } from "wouter";
import { scheduleQuery } from "./queries";

/** Beneath the title of a run's session. */
export function RunOf({ id, className }: { id: string; className: string }) {
  const { data } = useQuery(scheduleQuery(id));
  return (
    <p className="flex min-w-0 items-center gap-1.5">
      <CalendarClock className="size-3.5 text-faint" />
      <span className="truncate">
        A run of{" "}
        <Link href={`/schedules/${id}`} className={className}>
          {data?.name ?? "a schedule"}
        </Link>
      </span>
    </p>
  );
}

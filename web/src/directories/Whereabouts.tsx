import { useQuery } from "@tanstack/react-query";
import { Clock, FolderOpen, GitFork } from "lucide-react";
import { Link } from "wouter";
import { hasStatus } from "@/api/client";
import type { Session } from "@/api/types";
import { RunOf } from "@/schedules/RunOf";
import { titleOf, useSession } from "@/sessions/queries";
import { directoriesQuery } from "./queries";

const LINK = "font-medium text-ink underline decoration-edge underline-offset-2 hover:decoration-ink";

/** Beneath a session's title: whose files it works on, or which schedule or session it came from. */
export function Whereabouts({ session: { directory_id, forked_from, schedule_id } }: { session: Session }) {
  if (!directory_id && !forked_from && !schedule_id) return null;
  return (
    <div className="flex h-8 shrink-0 items-center gap-4 border-b bg-sunken px-4 text-xs text-muted">
      {schedule_id && <RunOf id={schedule_id} className={LINK} />}
      {directory_id && <InDirectory id={directory_id} />}
      {forked_from && (
        <p className="flex min-w-0 items-center gap-1.5">
          <GitFork className="size-3.5 text-faint" />
          <span className="truncate">
            Forked from <SessionLink id={forked_from} />
          </span>
        </p>
      )}
    </div>
  );
}

function InDirectory({ id }: { id: string }) {
  const directory = useQuery(directoriesQuery).data?.find((each) => each.id === id);
  return (
    <p className="flex min-w-0 items-center gap-1.5">
      <FolderOpen className="size-3.5 text-faint" />
      <span className="truncate">
        Works in{" "}
        <Link href="/my-sandbox" title={directory?.location} className={LINK}>
          {directory?.name ?? "a working directory"}
        </Link>
        {directory?.availability === "deleted" ? (
          <span className="text-warn">, whose folder was deleted. An admin can restore it.</span>
        ) : (
          ", and shares its files"
        )}
      </span>
    </p>
  );
}

export function WaitsFor({ id }: { id: string }) {
  return (
    <p role="status" className="flex min-h-9 items-center gap-2 px-3 py-1.5 text-muted">
      <Clock className="text-faint" />
      <span className="min-w-0 wrap-anywhere">
        Waiting for <SessionLink id={id} />, which has this working directory until its turn ends.
      </span>
    </p>
  );
}

function SessionLink({ id }: { id: string }) {
  const { data, error } = useSession(id);
  if (hasStatus(error, 404)) return "a session that was deleted";
  return (
    <Link href={`/sessions/${id}`} className={LINK}>
      {data ? titleOf(data) : "another session"}
    </Link>
  );
}

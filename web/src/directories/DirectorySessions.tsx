import { useQuery } from "@tanstack/react-query";
import { SquarePen } from "lucide-react";
import { Link } from "wouter";
import { Toolbar } from "@/output/Toolbar";
import { Mark } from "@/sessions/Mark";
import { titleOf } from "@/sessions/queries";
import { counted, formatMoment } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Loaded } from "@/ui/States";
import { type Directory, sessionsQuery, startIn } from "./queries";

export function DirectorySessions({ directory: { id, name, availability } }: { directory: Directory }) {
  const sessions = useQuery({ ...sessionsQuery(id), refetchInterval: 5000 });
  return (
    <section aria-label={`Sessions in ${name}`} className="flex flex-col border-t">
      <Toolbar>
        <p className="flex-1 px-1.5 text-muted">
          {sessions.data && counted(sessions.data.length, "session")}
        </p>
        {availability !== "deleted" && (
          <Button asChild look="quiet">
            <Link href={startIn(id)}>
              <SquarePen className="size-3.5" /> New session here
            </Link>
          </Button>
        )}
      </Toolbar>
      <Loaded query={sessions}>
        {(all) =>
          all.length ? (
            <ul className="max-h-64 overflow-y-auto p-1.5">
              {all.map((session) => (
                <li key={session.id}>
                  <Link
                    href={`/sessions/${session.id}`}
                    className="flex h-9 items-center gap-2 rounded-md px-2 hover:bg-hover"
                  >
                    <span className="flex-1 truncate">{titleOf(session)}</span>
                    <Mark session={session} />
                    <span className="text-xs text-faint tabular-nums">
                      {formatMoment(session.updated_at)}
                    </span>
                  </Link>
                </li>
              ))}
            </ul>
          ) : (
            <p className="px-3.5 py-4 text-muted">
              Sessions that you start here share this directory’s files and take its settings.
            </p>
          )
        }
      </Loaded>
    </section>
  );
}

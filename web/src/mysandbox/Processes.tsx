import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleStop, Folder, MessageSquare } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { formatDuration, formatSize } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Loaded, Notice } from "@/ui/States";
import { activityQuery } from "./queries";

type Process = Schemas["ListedProcess"];

const brief = ({ purpose, command }: Process) =>
  purpose ?? (command.length > 80 ? `${command.slice(0, 79)}…` : command);

export function Processes() {
  const query = useQuery(activityQuery);
  const [chosen, choose] = useState<Process>();
  const stop = useMutation({
    mutationFn: ({ workspace_id, pid, started }: Process) =>
      answer(api.POST("/api/my-sandbox/processes/stop", { body: { workspace_id, pid, started } })),
    onSettled: () => refresh(...activityQuery.queryKey).then(() => choose(undefined)),
  });
  return (
    <section aria-labelledby="processes" className="flex flex-col gap-3">
      <h2 id="processes" tabIndex={-1} className="text-base font-semibold tracking-tight outline-none">
        Processes
      </h2>
      {query.isRefetchError && (
        <Notice action={<Button onClick={() => query.refetch()}>Try again</Button>}>
          This list may be out of date. {query.error.message}
        </Notice>
      )}
      <Loaded query={query}>
        {({ places }) => {
          const busy = places.filter((place) => place.process_count);
          if (!busy.length)
            return <p className="rounded-lg border p-6 text-center text-muted">Nothing is running.</p>;
          return (
            <div className="overflow-hidden rounded-lg border">
              <table className="w-full table-fixed text-left [&_:is(td,th)]:px-3">
                <thead className="text-xs text-faint">
                  <tr className="h-8 *:font-medium">
                    <th>Command</th>
                    <th className="w-20 text-right max-sm:hidden">PID</th>
                    <th className="w-24 text-right max-sm:hidden">CPU time</th>
                    <th className="w-24 text-right">Memory</th>
                    <th className="w-14">
                      <span className="sr-only">Actions</span>
                    </th>
                  </tr>
                </thead>
                {busy.map((place) => (
                  <Group key={place.id} place={place} onStop={choose} />
                ))}
              </table>
            </div>
          );
        }}
      </Loaded>
      {chosen && (
        <Confirm
          title="Stop this process?"
          action="Stop process"
          thenFocus="processes"
          busy={stop.isPending}
          onConfirm={() => stop.mutate(chosen)}
          onClose={() => choose(undefined)}
        >
          <code className="text-ink">{brief(chosen)}</code> and all that it started will be killed.
        </Confirm>
      )}
    </section>
  );
}

function Group({ place, onStop }: { place: Schemas["AwakePlace"]; onStop: (process: Process) => void }) {
  const Icon = place.kind === "session" ? MessageSquare : Folder;
  const unlisted = place.process_count - place.processes.length;
  return (
    <tbody>
      <tr className="h-8 border-t bg-sunken">
        <th scope="rowgroup">
          <span className="flex items-center gap-2 font-medium">
            <Icon className="size-3.5 text-faint" />
            {place.kind === "session" ? (
              <Link href={`/sessions/${place.id}`} className="truncate hover:underline">
                {place.name}
              </Link>
            ) : (
              <span className="truncate">{place.name}</span>
            )}
            <span className="shrink-0 text-xs font-normal text-faint tabular-nums">
              {place.cores !== null && `${place.cores.toFixed(2)} cores`}
              {unlisted > 0 && ` · ${unlisted} smaller ones not shown`}
            </span>
          </span>
        </th>
        <td colSpan={2} className="max-sm:hidden" />
        <td colSpan={2} />
      </tr>
      {place.processes.map((each) => (
        <tr key={`${each.pid} ${each.started}`} className="h-9 border-t text-muted tabular-nums">
          <td className="truncate text-ink" title={each.command}>
            {each.purpose ?? <code className="text-xs">{each.command}</code>}
          </td>
          <td className="text-right max-sm:hidden">{each.pid}</td>
          <td className="text-right max-sm:hidden">
            {each.cpu_seconds < 0.1 ? "<0.1s" : formatDuration(each.cpu_seconds * 1000)}
          </td>
          <td className="text-right whitespace-nowrap">{formatSize(each.memory)}</td>
          <td>
            <IconButton label={`Stop ${brief(each)}`} className="align-middle" onClick={() => onStop(each)}>
              <CircleStop />
            </IconButton>
          </td>
        </tr>
      ))}
    </tbody>
  );
}

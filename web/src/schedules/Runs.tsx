import { useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { Link } from "wouter";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { PendingApprovals } from "@/approvals/ApprovalCard";
import { nameOf } from "@/output/paths";
import { formatDuration } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { List } from "@/ui/List";
import { Badge, Empty, Loaded } from "@/ui/States";
import { POLL_MS, SCHEDULE_ROUTE, type Schedule } from "./queries";
import { Status } from "./Status";
import { formatTime } from "./wording";

const PAGE = 30;
const FIRST_OUTPUTS = 4;
const CAUSES = { time: "", catch_up: "Caught up after downtime", user: "Run by hand" };

export function Runs({ schedule }: { schedule: Schedule }) {
  const path = { schedule_id: schedule.id };
  const query = useInfiniteQuery({
    queryKey: ["schedules", schedule.id, "runs"],
    queryFn: ({ pageParam: offset }) =>
      answer(api.GET(`${SCHEDULE_ROUTE}/runs`, { params: { path, query: { offset, limit: PAGE } } })),
    initialPageParam: 0,
    getNextPageParam: (last, pages) => (last.length < PAGE ? undefined : pages.length * PAGE),
    select: ({ pages }) => [...new Map(pages.flat().map((run) => [run.id, run])).values()],
    refetchInterval: POLL_MS,
  });
  return (
    <section aria-labelledby="history" className="mt-3 flex flex-col gap-2">
      <h2 id="history" className="font-semibold">
        History
      </h2>
      <Loaded query={query}>
        {(runs) =>
          runs.length ? (
            <List>
              {runs.map((run) => (
                <Row key={run.id} run={run} schedule={schedule} />
              ))}
            </List>
          ) : (
            <Empty icon={History} title="It has not run yet">
              Run it now, to see what it makes and whether it needs any approval.
            </Empty>
          )
        }
      </Loaded>
      {query.hasNextPage && (
        <Button className="self-center" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          Older
        </Button>
      )}
    </section>
  );
}

function Row({ run, schedule }: { run: Schemas["RunDetail"]; schedule: Schedule }) {
  const { session_id, started_at, finished_at, outputs, approvals } = run;
  const when = formatTime(run.due_at, schedule.timezone);
  const took = started_at && finished_at && formatDuration(Date.parse(finished_at) - Date.parse(started_at));
  return (
    <li className="flex flex-col gap-1.5 px-3.5 py-2.5">
      <div className="flex flex-wrap items-baseline gap-x-2">
        {session_id && started_at ? (
          <Link href={`/sessions/${session_id}`} className="font-medium text-accent hover:underline">
            {when}
          </Link>
        ) : (
          <span className="font-medium">{when}</span>
        )}
        <span className="flex-1 text-xs text-faint">
          {[CAUSES[run.cause], took].filter(Boolean).join(" · ")}
        </span>
        <span className="self-center">
          <Status status={run.status} />
        </span>
      </div>
      {approvals.length ? (
        <PendingApprovals approvals={approvals} schedule={schedule.id} />
      ) : (
        run.detail && <p className="line-clamp-2 wrap-anywhere text-muted">{run.detail}</p>
      )}
      {outputs.length > 0 && (
        <div className="flex flex-wrap gap-1">
          {outputs.slice(0, FIRST_OUTPUTS).map((path) => (
            <Badge key={path}>{nameOf(path)}</Badge>
          ))}
          {outputs.length > FIRST_OUTPUTS && <Badge>{outputs.length - FIRST_OUTPUTS} more</Badge>}
        </div>
      )}
    </li>
  );
}

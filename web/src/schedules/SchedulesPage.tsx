import { useQuery } from "@tanstack/react-query";
import { CalendarClock, CirclePause, Plus } from "lucide-react";
import { Link } from "wouter";
import { Page } from "@/shell/Page";
import { Button } from "@/ui/Button";
import { List } from "@/ui/List";
import { Empty, Loaded } from "@/ui/States";
import { type Listed, POLL_MS, schedulesQuery } from "./queries";
import { Status } from "./Status";
import { describeTiming, formatTime } from "./wording";

const NEW = (
  <Button asChild look="primary">
    <Link href="/schedules/new">
      <Plus /> New schedule
    </Link>
  </Button>
);

export default function SchedulesPage() {
  return (
    <Page title="Schedules">
      <Loaded query={useQuery({ ...schedulesQuery, refetchInterval: POLL_MS })}>
        {(schedules) =>
          schedules.length ? (
            <>
              <div className="flex items-center gap-4">
                <p className="flex-1 text-muted">Prompts that run by themselves, in your name.</p>
                {NEW}
              </div>
              <List>
                {schedules.map((schedule) => (
                  <Row key={schedule.id} schedule={schedule} />
                ))}
              </List>
            </>
          ) : (
            <Empty icon={CalendarClock} title="No schedules yet" action={NEW}>
              Have a report ready every Monday, or a dashboard fresh every morning. Start here, or choose
              “Schedule this” in the menu of a session that went well.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Row({ schedule }: { schedule: Listed }) {
  const { id, name, next_run_at, timezone, last_run } = schedule;
  const Icon = next_run_at ? CalendarClock : CirclePause;
  const warning = schedule.problem || schedule.pause_reason;
  return (
    <li>
      <Link href={`/schedules/${id}`} className="group flex items-center gap-3 rounded-lg px-3.5 py-2.5">
        <Icon className="text-faint" />
        <span className="min-w-0 flex-1">
          <span className="block truncate font-medium group-hover:underline">{name}</span>
          <span className="block text-xs text-faint">
            {describeTiming(schedule)} ·{" "}
            {next_run_at ? `Next: ${formatTime(next_run_at, timezone)}` : "Paused"}
          </span>
          {warning && <span className="block truncate text-xs text-warn">{warning}</span>}
        </span>
        {last_run && <Status status={last_run.status} />}
      </Link>
    </li>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { CalendarClock, Pause, Pencil, Play, Trash2, Zap } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { cache, refresh } from "@/api/cache";
import { answer, api, hasStatus } from "@/api/client";
import { ConnectButton } from "@/apps/ConnectDialog";
import { appsQuery, useAppTitles } from "@/apps/queries";
import { directoriesQuery } from "@/directories/queries";
import { modelName, useModels } from "@/models/queries";
import { useShares } from "@/previews/shares";
import { MissingPage, Page } from "@/shell/Page";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Loaded, Notice } from "@/ui/States";
import { inSchedule, POLL_MS, SCHEDULE_ROUTE, type Schedule, scheduleQuery, useAct } from "./queries";
import { Runs } from "./Runs";
import { describeGrant, describeTiming, formatTime } from "./wording";

export default function SchedulePage({ id }: { id: string }) {
  const query = useQuery({ ...scheduleQuery(id), refetchInterval: POLL_MS });
  if (hasStatus(query.error, 404))
    return <MissingPage icon={CalendarClock} title="There is no such schedule" />;
  return (
    <Page title={query.data?.name ?? "Schedule"} under={{ title: "Schedules", href: "/schedules" }}>
      <Loaded query={query}>
        {(schedule) => (
          <>
            <Controls schedule={schedule} />
            <Warnings schedule={schedule} />
            <Facts schedule={schedule} />
            <Runs schedule={schedule} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

type Props = { schedule: Schedule };

function Controls({ schedule }: Props) {
  const { id, next_run_at, timezone } = schedule;
  const run = useAct(id, "runs");
  const toggle = useAct(id, next_run_at ? "pause" : "resume");
  const [deleting, setDeleting] = useState(false);
  return (
    <div className="flex flex-wrap items-center gap-2">
      <div className="min-w-0 flex-1 max-sm:basis-full">
        <p className="text-base font-semibold tracking-tight">{describeTiming(schedule)}</p>
        <p role="status" className="text-muted">
          {next_run_at ? `Next: ${formatTime(next_run_at, timezone)}` : "Paused"}
        </p>
      </div>
      <Button look="primary" disabled={run.isPending} onClick={() => run.mutate()}>
        <Zap /> Run now
      </Button>
      <Button onClick={() => toggle.mutate()}>
        {next_run_at ? <Pause /> : <Play />} {next_run_at ? "Pause" : "Resume"}
      </Button>
      <Button asChild>
        <Link href={`/schedules/${id}/edit`}>
          <Pencil /> Edit
        </Link>
      </Button>
      <IconButton label="Delete the schedule" onClick={() => setDeleting(true)}>
        <Trash2 />
      </IconButton>
      {deleting && <Delete schedule={schedule} onClose={() => setDeleting(false)} />}
    </div>
  );
}

function Warnings({ schedule: { problem, pause_reason, apps } }: Props) {
  const used = useQuery({ ...appsQuery, enabled: !!problem }).data?.filter(
    ({ id, title }) => apps.includes(id) || problem.includes(title),
  );
  return (
    <>
      {pause_reason && <Notice>{pause_reason}</Notice>}
      {problem && (
        <Notice action={used?.map((app) => <ConnectButton key={app.id} app={app} />)}>
          It cannot run as it is. {problem}
        </Notice>
      )}
    </>
  );
}

function Facts({ schedule }: Props) {
  const titleOf = useAppTitles();
  const directory = useQuery(directoriesQuery).data?.find(({ id }) => id === schedule.directory_id);
  const share = useShares().data?.find(({ id }) => id === schedule.share_id);
  const model = useModels().data?.find(({ id }) => id === schedule.model);
  const uses = [...schedule.skills, ...schedule.apps.map(titleOf), ...schedule.files.map(({ name }) => name)];
  const facts: Record<string, ReactNode> = {
    Model: model ? modelName(model) : (schedule.model ?? "The default"),
    Uses: uses.join(", "),
    Allowed:
      schedule.grants.map((grant) => describeGrant(grant, titleOf)).join("; ") ||
      "Only what needs no approval",
    "Works in": directory?.name,
    Republishes: share && (
      <Link href={`/shared/${share.id}`} className="text-accent underline underline-offset-2">
        {share.title}
      </Link>
    ),
  };
  return (
    <div className="rounded-lg border">
      <p tabIndex={0} className="max-h-48 overflow-y-auto px-3.5 py-3 wrap-anywhere whitespace-pre-wrap">
        {schedule.prompt}
      </p>
      <dl className="grid grid-cols-[auto_1fr] gap-x-6 gap-y-1 rounded-b-lg border-t bg-sunken px-3.5 py-2.5 text-xs">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name} className="contents">
                <dt className="text-faint">{name}</dt>
                <dd className="wrap-anywhere">{value}</dd>
              </div>
            ),
        )}
      </dl>
    </div>
  );
}

function Delete({ schedule: { id, name }, onClose }: Props & { onClose: () => void }) {
  const [, navigate] = useLocation();
  const remove = useMutation({
    mutationFn: () => answer(api.DELETE(SCHEDULE_ROUTE, inSchedule(id))),
    onSuccess() {
      navigate("/schedules", { replace: true });
      cache.removeQueries({ queryKey: ["schedules", id] });
      refresh("schedules");
    },
  });
  return (
    <Confirm
      title="Delete this schedule?"
      action="Delete"
      busy={remove.isPending}
      onConfirm={remove.mutate}
      onClose={onClose}
    >
      “{name}” and the sessions of all its runs will be gone for good. A working directory or shared app
      stays. To keep the history, pause it instead.
    </Confirm>
  );
}

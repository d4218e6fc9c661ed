import {
  Ban,
  CircleAlert,
  CirclePause,
  CircleSlash,
  Download,
  GitBranch,
  Play,
  RotateCw,
} from "lucide-react";
import { Link } from "wouter";
import { Markdown } from "@/markdown/Markdown";
import { useModels } from "@/models/queries";
import { FileIcon } from "@/output/FileIcon";
import { describeKind, kindOf } from "@/output/kinds";
import { downloadOf, extensionOf, nameOf } from "@/output/paths";
import { useArtifact } from "@/output/queries";
import { useWorkspace } from "@/output/workspace";
import { useSeat } from "@/spaces/seat";
import { counted, formatCost, formatCount, formatDuration } from "@/text/quantities";
import { TurnActions } from "@/turns/TurnActions";
import { Button, CopyButton, IconButton } from "@/ui/Button";
import { useConversation, useExpanded } from "../context";
import type { EndingRow, UserRow } from "../view";
import { Card } from "./Card";

const FIRST_OUTPUTS = 6;
const FIRST_BLOCKED = 4;

export function Ending({ row, last }: { row: EndingRow; last: boolean }) {
  const { outputs, blocked, unsaved, spend, at } = row.event;
  const { open, toggle } = useExpanded(row.key);
  const usage = [
    formatDuration(Date.parse(at) - Date.parse(row.began)),
    spend.steps > 0 && counted(spend.steps, "step"),
    spend.input_tokens > 0 &&
      `${formatCount(spend.input_tokens)} tokens in, ${formatCount(spend.output_tokens)} out`,
    spend.cost !== null && formatCost(spend.cost),
  ];
  return (
    <div className="@container pb-2">
      <Outcome row={row} last={last} />
      {unsaved && (
        <Card tone="warn" icon={CircleAlert} title="This turn cannot be undone">
          <p className="wrap-anywhere">Its files are in the workspace, but a checkpoint failed. {unsaved}</p>
        </Card>
      )}
      {blocked.length > 0 && <Blocked destinations={blocked} />}
      {outputs.length > 0 && (
        <ul aria-label="Outputs" className="grid grid-cols-1 gap-2 py-1.5 @md:grid-cols-2">
          {outputs.slice(0, open ? undefined : FIRST_OUTPUTS).map((path) => (
            <OutputCard key={path} path={path} problems={row.problems.get(path)} />
          ))}
        </ul>
      )}
      {outputs.length > FIRST_OUTPUTS && (
        <Button look="quiet" className="-ml-2" aria-expanded={open} onClick={toggle}>
          {open ? "Show fewer" : `Show ${outputs.length - FIRST_OUTPUTS} more`}
        </Button>
      )}
      <div className="flex min-h-7 flex-wrap items-center gap-x-1 text-xs text-faint tabular-nums [&>button]:-ml-1.5">
        {row.reply && <CopyButton text={row.reply} label="Copy the reply" />}
        <p className="mr-auto" title={`${formatCount(spend.cached_tokens)} tokens came from the cache`}>
          {usage.filter(Boolean).join(" · ")}
        </p>
        {row.request && <TurnActions request={row.request} last={last} saved={!unsaved} />}
      </div>
    </div>
  );
}

function Outcome({ row: { event, request }, last }: { row: EndingRow; last: boolean }) {
  const { send } = useConversation();
  const { readOnly } = useSeat();
  const reason = <p className="wrap-anywhere whitespace-pre-wrap">{event.reason}</p>;
  if (event.limit) {
    const carryOn = (
      <Button look="primary" onClick={() => send("Continue from where you stopped.")}>
        <Play className="size-3.5" /> Continue
      </Button>
    );
    return (
      <Card
        tone="warn"
        icon={CirclePause}
        title={
          event.limit === "budget" ? "Paused at a monthly budget" : `Paused at the limit on ${event.limit}`
        }
        actions={last && !readOnly && carryOn}
      >
        {reason}
        <Markdown text={event.summary} className="border-t border-warn/20 pt-2 text-sm" />
      </Card>
    );
  }
  if (event.status === "failed") {
    const retry = (
      <>
        <Button onClick={() => send("Try again from where that failed.")}>
          <RotateCw className="size-3.5" /> Retry
        </Button>
        {request && <OtherModel request={request} />}
      </>
    );
    return (
      <Card tone="bad" icon={CircleAlert} title="This turn failed" actions={last && !readOnly && retry}>
        {reason}
      </Card>
    );
  }
  if (event.status === "completed") return null;
  return (
    <div className="flex items-center gap-2 py-1 text-muted">
      <CircleSlash className="size-3.5 text-faint" /> {reason}
    </div>
  );
}

/** A session keeps its model, so the way to another is a fork. */
function OtherModel({ request }: { request: UserRow }) {
  const { actOnTurn } = useConversation();
  const models = useModels().data ?? [];
  if (models.length < 2) return null;
  return (
    <Button onClick={() => actOnTurn({ kind: "other-model", request })}>
      <GitBranch className="size-3.5" /> Try another model
    </Button>
  );
}

function Blocked({ destinations }: { destinations: string[] }) {
  const rest = destinations.length - FIRST_BLOCKED;
  return (
    <p className="flex gap-2 py-1 text-muted">
      <Ban className="mt-0.75 size-3.5 text-warn" />
      <span className="min-w-0 wrap-anywhere">
        Blocked: {destinations.slice(0, FIRST_BLOCKED).join(", ")}
        {rest > 0 && ` and ${rest} more`}.{" "}
        <Link href="?output=activity&show=blocked" className="text-accent underline underline-offset-2">
          See Activity
        </Link>
      </span>
    </p>
  );
}

function OutputCard({ path, problems }: { path: string; problems?: number }) {
  const { session, open } = useWorkspace();
  // Asking wakes the sandbox, so it is done only for a name that could be an app's or a Skill's.
  const artifact = useArtifact(path, kindOf(path).name === "File" || extensionOf(path).startsWith("htm"));
  const { kind, title } = artifact ?? {};
  return (
    <li className="flex items-center rounded-lg border pr-2 shadow-card hover:bg-sunken">
      <button
        type="button"
        title={path}
        onClick={() => open(path)}
        className="flex min-w-0 flex-1 items-center gap-2.5 rounded-lg p-2 text-left"
      >
        <span className="rounded-md bg-hover p-2.5">
          <FileIcon path={path} kind={kind} />
        </span>
        <span className="min-w-0">
          <span className="block truncate font-medium">{title || nameOf(path)}</span>
          <span className="block truncate text-xs text-faint">
            {describeKind(path, kind)}
            {!!problems && <span className="text-warn"> · {counted(problems, "problem")}</span>}
          </span>
        </span>
      </button>
      <IconButton asChild label={`Download ${nameOf(path)}`}>
        <a href={downloadOf({ kind: "sessions", id: session }, path, kind)} download>
          <Download />
        </a>
      </IconButton>
    </li>
  );
}

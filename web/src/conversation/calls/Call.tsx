import { sessionUrl } from "@/api/client";
import { useAppTitles } from "@/apps/queries";
import { useWorkspace } from "@/output/workspace";
import { formatDuration } from "@/text/quantities";
import { Spinner } from "@/ui/States";
import { useConversation, useExpanded } from "../context";
import { Step } from "../rows/Step";
import type { CallRow } from "../view";
import { argument, subjectOf } from "./tool";
import { toolOf } from "./tools";

export function Call({ row }: { row: CallRow }) {
  const { call, result } = row;
  const { session } = useWorkspace();
  const { openSubagent, blocked } = useConversation();
  const tool = toolOf(row);
  const expansion = useExpanded(row.key, tool.startsOpen?.(row));
  const [doing, done, attempted] = tool.verbs;
  const subject = subjectOf(tool, row, useAppTitles());
  const warning = tool.warning?.(row);
  const screenshot = call.name === "browser";
  const alt = screenshot
    ? `Screenshot of ${subject || "the page"}`
    : call.name === "generate_image"
      ? argument(row, "prompt").slice(0, 300)
      : `What the model saw of ${subject}`;
  const image = `${sessionUrl(session)}/events/${result?.seq}/image`;
  const leadsOn = call.name === "delegate" && result?.status !== "error";
  return (
    <>
      <Step
        icon={result || blocked ? <tool.icon /> : <Spinner />}
        title={!result ? doing : result.status === "ok" ? done : attempted}
        subject={subject.trim().slice(0, 300)}
        code={tool.code}
        aside={warning ? <span className="text-warn">{warning}</span> : <Verdict row={row} />}
        expansion={leadsOn ? { toggle: () => openSubagent(call.call_id) } : expansion}
      >
        <div className="divide-y overflow-hidden rounded-lg border bg-sunken">
          <tool.Body row={row} />
        </div>
      </Step>
      {result?.image_type && (
        <div className="pt-1 pb-2 pl-5.5">
          {/* A fixed height, so that rows do not move as it loads. */}
          <a href={image} target="_blank" rel="noreferrer" className="block w-fit rounded-lg">
            <img
              src={image}
              alt={alt}
              className={`max-w-full rounded-lg border bg-paper object-scale-down ${screenshot ? "h-48 sm:h-72" : "h-40"}`}
            />
          </a>
        </div>
      )}
    </>
  );
}

function Verdict({ row: { call, result } }: { row: CallRow }) {
  if (!result) return null;
  const took = Date.parse(result.at) - Date.parse(call.at);
  return (
    <>
      {result.status === "interrupted" && <span>Interrupted</span>}
      {result.limit ? (
        <span className="text-warn">Reached the {result.limit} limit</span>
      ) : (
        result.status === "error" && <span className="text-bad">Failed</span>
      )}
      {took >= 1000 && <span>{formatDuration(took)}</span>}
    </>
  );
}

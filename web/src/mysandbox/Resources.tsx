import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/types";
import { counted, formatMoment, formatSize } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/States";
import { diskQuery, resourcesQuery } from "./queries";

const MISSING = {
  "no sample": "No sample yet",
  unavailable: "Resource metric unavailable",
  stopped: "Start the sandbox to view resource metrics",
};
const NOTICE_LASTS = 3600_000;

export function Resources() {
  const query = useQuery(resourcesQuery);
  const disk = useQuery(diskQuery);
  // An old figure must not pass for the present one.
  const resources = query.error ? undefined : query.data;
  const notice = resources?.notice;
  return (
    <section aria-label="Resources" className="flex flex-col gap-3">
      <div className="grid grid-cols-1 rounded-lg border max-sm:divide-y sm:grid-cols-3 sm:divide-x">
        <Meter
          title="CPU"
          gauge={resources?.cpu}
          failed={query.isError}
          format={(cores) => cores.toFixed(2)}
          formatTotal={(cores) => counted(cores, "core")}
          note={resources?.cpu_enforced === false && "Not enforced: this server has no cgroups."}
        />
        <Meter
          title="Memory"
          gauge={resources?.memory}
          failed={query.isError}
          format={formatSize}
          formatTotal={formatSize}
        />
        <Tile title="Disk">
          {disk.data && !disk.error ? (
            <>
              <Figure
                value={formatSize(disk.data.used)}
                rest={`in ${counted(disk.data.workspaces, "workspace")}`}
              />
              <p className="text-xs text-faint">Each can hold {formatSize(disk.data.limit_each)}.</p>
            </>
          ) : (
            <p className="text-muted">{disk.error ? MISSING.unavailable : "Measuring…"}</p>
          )}
        </Tile>
      </div>
      {(query.error || disk.error) && (
        <Notice action={<Button onClick={() => [query.refetch(), disk.refetch()]}>Try again</Button>}>
          {(query.error ?? disk.error)?.message}
        </Notice>
      )}
      {notice && Date.now() - Date.parse(notice.at) < NOTICE_LASTS && (
        <Notice>
          {formatMoment(notice.at)}: {notice.text} An admin can raise the budget.
        </Notice>
      )}
    </section>
  );
}

function Tile({ title, rate, children }: { title: string; rate?: string; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-1.5 px-4 py-3 sm:min-h-24">
      <div className="flex justify-between text-xs text-muted">
        <h3 className="font-medium">{title}</h3>
        <span className="tabular-nums">{rate}</span>
      </div>
      {children}
    </div>
  );
}

function Figure({ value, rest }: { value: string; rest: string }) {
  return (
    <p className="text-muted tabular-nums">
      <span className="text-lg font-semibold tracking-tight text-ink">{value}</span> {rest}
    </p>
  );
}

type MeterProps = {
  title: string;
  gauge?: Schemas["Gauge"];
  failed: boolean;
  format: (used: number) => string;
  formatTotal: (total: number) => string;
  note?: string | false;
};

function Meter({ title, gauge, failed, format, formatTotal, note }: MeterProps) {
  if (gauge?.state !== "measured")
    return (
      <Tile title={title}>
        <p className="text-muted">
          {gauge ? MISSING[gauge.state] : failed ? MISSING.unavailable : "Measuring…"}
        </p>
        {gauge && <p className="text-xs text-faint">Your budget is {formatTotal(gauge.total)}.</p>}
      </Tile>
    );
  const percent = 100 * (gauge.rate ?? 0);
  const filled = Math.min(percent, 100);
  return (
    <Tile title={title} rate={percent > 0 && percent < 1 ? "<1%" : `${Math.round(percent)}%`}>
      <Figure value={format(gauge.used ?? 0)} rest={`of ${formatTotal(gauge.total)}`} />
      {/* biome-ignore lint/a11y/useSemanticElements: <meter> cannot be styled alike across browsers */}
      <div
        role="meter"
        aria-label={title}
        aria-valuenow={Math.round(filled)}
        className="h-1.5 overflow-hidden rounded-full bg-selected"
      >
        <div
          className={clsx("h-full min-w-1 rounded-full", percent >= 90 ? "bg-bad-fill" : "bg-fill")}
          style={{ width: `${filled}%` }}
        />
      </div>
      {note && <p className="text-xs text-warn">{note}</p>}
    </Tile>
  );
}

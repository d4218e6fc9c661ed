import clsx from "clsx";
import { ChevronLeft, ChevronRight, Gauge, Globe, Lock, Settings2, Shield } from "lucide-react";
import type { ReactNode } from "react";
import { useAppTitles } from "@/apps/queries";
import { nameApp } from "@/apps/wording";
import { formatSize } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { type Entry, PAGE, type Pages } from "./pages";

export const KINDS = {
  network: { name: "Network", icon: Globe },
  approval: { name: "Approval", icon: Shield },
  limit: { name: "Limit", icon: Gauge },
  privacy: { name: "Privacy", icon: Lock },
  admin: { name: "Admin", icon: Settings2 },
};

export const OUTCOMES = {
  allowed: { name: "Allowed", tone: "bg-good-soft text-good" },
  blocked: { name: "Blocked", tone: "bg-bad-soft text-bad" },
  asked: { name: "Asked", tone: "bg-warn-soft text-warn" },
  failed: { name: "Failed", tone: "bg-warn-soft text-warn" },
  noted: { name: "Noted", tone: "bg-hover text-muted" },
};

type Props = { label: string; entries: Entry[]; byline?: (entry: Entry) => ReactNode };

export function Log({ label, entries, byline }: Props) {
  return (
    <ul aria-label={label} className="divide-y">
      {entries.slice(0, PAGE).map((entry) => (
        <Line key={entry.id} entry={entry}>
          {byline?.(entry)}
        </Line>
      ))}
    </ul>
  );
}

function Line({ entry, children }: { entry: Entry; children: ReactNode }) {
  const { kind, outcome, method, destination, path, sent, received, at } = entry;
  const rule = nameApp(entry.rule, useAppTitles());
  const { icon: Icon, name } = KINDS[kind];
  const request = kind === "network" && destination;
  const facts = [
    request ? sentence(rule) : name,
    method === "CONNECT" && "encrypted connection",
    sent + received > 0 && `${formatSize(sent)} sent, ${formatSize(received)} received`,
  ];
  return (
    <li className="flex gap-3 px-4 py-2.5">
      <Icon className="mt-0.5 text-faint" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        {request ? (
          <p className="font-mono text-xs/5">
            {method !== "CONNECT" && <span className="text-muted">{method} </span>}
            <span className="font-medium">{destination}</span>
            <span className="text-muted">{path}</span>
          </p>
        ) : (
          <p>{kind === "limit" ? rule : sentence(rule)}</p>
        )}
        <p className="text-xs/5 text-faint">
          {facts.filter(Boolean).join(" · ")}
          {children}
        </p>
      </div>
      <div className="flex shrink-0 flex-col items-end text-xs/5">
        <span className={clsx("rounded-full px-2 font-medium", OUTCOMES[outcome].tone)}>
          {OUTCOMES[outcome].name}
        </span>
        <time dateTime={at} title={new Date(at).toLocaleString()} className="text-faint tabular-nums">
          {formatInstant(new Date(at))}
        </time>
      </div>
    </li>
  );
}

export function Pager({ pages: { number, newer, older } }: { pages: Pages }) {
  if (!newer && !older) return null;
  return (
    <div className="flex shrink-0 items-center justify-between border-t p-1.5">
      <Button look="quiet" disabled={!newer} onClick={newer}>
        <ChevronLeft /> Newer
      </Button>
      <p className="text-xs text-faint tabular-nums">Page {number}</p>
      <Button look="quiet" disabled={!older} onClick={older}>
        Older <ChevronRight />
      </Button>
    </div>
  );
}

const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

function formatInstant(date: Date) {
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(
    undefined,
    today ? { timeStyle: "medium" } : { dateStyle: "short", timeStyle: "short" },
  );
}

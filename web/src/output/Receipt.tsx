import { useQuery } from "@tanstack/react-query";
import { ReceiptText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { answer, api } from "@/api/client";
import type { Artifact, Schemas } from "@/api/types";
import { Citation } from "@/knowledge/Citation";
import { citedBy } from "@/knowledge/links";
import { counted, formatCost, formatCount, formatMoment } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/States";
import { nameOf } from "./paths";
import { useWorkspace } from "./workspace";

/** A kind of source that is not here is listed under its own name. */
const HEADINGS: Record<string, string> = {
  file: "Files",
  skill: "Skills",
  page: "Web pages",
  knowledge: "Knowledge",
  app: "Apps",
};
const FACTS = "grid grid-cols-[5.5rem_minmax(0,1fr)] gap-x-3 gap-y-2";

export function ReceiptButton({ artifact }: { artifact: Artifact }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button look="quiet" onClick={() => setOpen(true)}>
        <ReceiptText className="size-3.5" /> Receipt
      </Button>
      {open && (
        <Dialog title="Receipt" onClose={() => setOpen(false)}>
          <Receipt artifact={artifact} />
        </Dialog>
      )}
    </>
  );
}

function Receipt({ artifact: { path, title, digest } }: { artifact: Artifact }) {
  const { session } = useWorkspace();
  const query = useQuery({
    queryKey: ["workspace", session, "receipt", path, digest],
    queryFn: () =>
      answer(
        api.GET("/api/sessions/{session_id}/receipt", {
          params: { path: { session_id: session }, query: { path } },
        }),
      ),
  });
  return (
    <Loaded query={query}>
      {({ turn, began_at, finished_at, request, model, spend, session_spend, sources, hosts = [] }) => (
        <>
          <dl className={FACTS}>
            <Fact name="Artifact">{title || nameOf(path)}</Fact>
            <Fact name="Made in">
              Turn {turn}, {finished_at ? formatMoment(began_at) : "still under way"}
            </Fact>
            <Fact name="Request">
              <p title={request} className="line-clamp-5 whitespace-pre-line">
                {request}
              </p>
            </Fact>
            {model && <Fact name="Model">{model}</Fact>}
            <Fact name="Cost">
              {describeSpend(spend)}
              {turn > 1 && (
                <p className="text-xs text-faint">Session until then: {describeSpend(session_spend)}</p>
              )}
            </Fact>
          </dl>
          <h3 className="mt-4 mb-2 border-t pt-4 font-medium">What the session had read by then</h3>
          {sources.length + hosts.length ? (
            <dl className={FACTS}>
              {[...new Set(sources.map(({ kind }) => kind))].map((kind) => (
                <Fact key={kind} name={HEADINGS[kind] ?? kind}>
                  {distinct(sources, kind).map((source, index) => (
                    <Source key={index} {...source} />
                  ))}
                </Fact>
              ))}
              {hosts.length > 0 && <Fact name="Hosts">{hosts.join(", ")}</Fact>}
            </dl>
          ) : (
            <p className="text-muted">No attachments, Library files, Skills, knowledge, Apps or web pages.</p>
          )}
        </>
      )}
    </Loaded>
  );
}

/** A document is listed once, with the first of its passages that was found. */
function distinct(sources: Schemas["Source"][], kind: string) {
  const found = new Map<string, Schemas["Source"]>();
  for (const source of sources) {
    const key = citedBy(source.link)?.id ?? `${source.link} ${source.name}`;
    if (source.kind === kind && !found.has(key)) found.set(key, source);
  }
  return [...found.values()];
}

function describeSpend({ cost, steps, input_tokens, output_tokens }: Schemas["Spend"]) {
  const price = cost === null ? "Price unknown" : formatCost(cost);
  return `${price} · ${counted(steps, "step")} · ${formatCount(input_tokens + output_tokens)} tokens`;
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt className="text-faint first-letter:uppercase">{name}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}

function Source({ name, link }: Schemas["Source"]) {
  const cited = citedBy(link);
  if (cited) {
    return (
      <p className="not-first:mt-1">
        <Citation cited={cited}>{name}</Citation>
      </p>
    );
  }
  if (!/^https?:\/\//i.test(link)) return <p>{name}</p>;
  return (
    <p>
      <a
        href={link}
        title={link}
        target="_blank"
        rel="noreferrer"
        className="text-accent underline underline-offset-2"
      >
        {name || link}
      </a>
    </p>
  );
}

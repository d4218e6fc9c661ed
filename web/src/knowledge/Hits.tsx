import { useQuery } from "@tanstack/react-query";
import { Info, SearchX } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "@/api/types";
import { counted, formatMoment } from "@/text/quantities";
import { List } from "@/ui/List";
import { Empty, Loaded, Said } from "@/ui/States";
import { KINDS } from "./kinds";
import { documentPage } from "./links";
import { excerpt, headed } from "./passages";
import { type Source, searchQuery } from "./queries";

export function Hits({ search, sources }: { search: string; sources: Source[] }) {
  const query = useQuery(searchQuery(search, sources));
  return (
    <Loaded query={query}>
      {({ hits, note }) => (
        <section aria-label="Hits" aria-busy={query.isPlaceholderData} className="mt-3">
          <div role="status" className="mb-2 flex flex-wrap items-center justify-between gap-x-4 gap-y-1">
            <h2 className="font-medium">
              Best matches <span className="sr-only">: {counted(hits.length, "document")}</span>
            </h2>
            {note && (
              <p className="flex gap-1.5 text-xs wrap-anywhere text-faint">
                <Info className="mt-px size-3.5" /> <Said text={note} />
              </p>
            )}
          </div>
          {hits.length ? (
            <List>
              {hits.map((hit) => (
                <Hit key={hit.id} hit={hit} search={search} />
              ))}
            </List>
          ) : (
            <div className="rounded-lg border border-dashed border-edge py-6">
              <Empty icon={SearchX} title={`Nothing matches “${search}”`}>
                Try other words.
              </Empty>
            </div>
          )}
        </section>
      )}
    </Loaded>
  );
}

function Hit({ hit, search }: { hit: Schemas["KnowledgeHit"]; search: string }) {
  const { icon: Icon } = KINDS[hit.kind];
  const facts = [
    hit.source,
    hit.place !== hit.title && hit.place,
    hit.modified_at && formatMoment(hit.modified_at),
  ];
  return (
    <li className="relative flex gap-3 px-3.5 py-2.5 first:rounded-t-lg last:rounded-b-lg hover:bg-sunken">
      <Icon className="mt-0.5 text-faint" />
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-baseline gap-x-2">
          <Link
            href={documentPage(hit)}
            title={hit.path}
            className="truncate font-medium after:absolute after:inset-0"
          >
            {hit.title}
          </Link>
          <span className="truncate text-xs text-faint">{facts.filter(Boolean).join(" · ")}</span>
        </div>
        <p className="mt-0.5 line-clamp-4 wrap-anywhere text-muted sm:line-clamp-2">
          {excerpt(headed(hit).body, search).map((part, index) =>
            index % 2 ? (
              <mark key={index} className="bg-transparent font-semibold text-ink">
                {part}
              </mark>
            ) : (
              part
            ),
          )}
        </p>
      </div>
    </li>
  );
}

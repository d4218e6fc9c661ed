import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ExternalLink, FileText, FileX } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { hasStatus } from "@/api/client";
import type { Schemas } from "@/api/types";
import { formatMoment } from "@/text/quantities";
import { Empty, Loaded, Notice, Said } from "@/ui/States";
import { KINDS } from "./kinds";
import { type Cited, documentPage, sourcePage } from "./links";
import { Pager } from "./Pager";
import { headed } from "./passages";
import { documentQuery } from "./queries";

const PART = 50; // passages

type Whole = Schemas["WholeDocument"];

/** `title` is for the bar above it. */
export function useDocument(id: string) {
  const query = useQuery(documentQuery(id));
  const missing = hasStatus(query.error, 404);
  return { query, missing, title: missing ? "Not found" : (query.data?.title ?? "Document") };
}

/** A document, turned to the cited passage. Anyone may have written it, so it is only ever text. */
export function Reader({ cited, found }: { cited: Cited; found: ReturnType<typeof useDocument> }) {
  if (found.missing) {
    return (
      <Empty icon={FileX} title="There is no such document">
        It may have been removed from its source, or it may not be shared with you.
      </Empty>
    );
  }
  return (
    <Loaded query={found.query}>
      {(document) => <Text key={documentPage(cited)} document={document} cited={cited.passage} />}
    </Loaded>
  );
}

function Text({ document, cited }: { document: Whole; cited?: number }) {
  const { passages, problem } = document;
  const lost = !!cited && cited > passages.length;
  const pages = Math.ceil(passages.length / PART);
  const [chosen, setPage] = useState(cited && !lost ? Math.floor((cited - 1) / PART) : 0);
  const page = Math.min(chosen, pages - 1);
  const scroller = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const marked = scroller.current?.querySelector<HTMLElement>("[aria-current]");
    // With a little of what leads up to it.
    scroller.current?.scrollTo(0, marked ? marked.offsetTop - 96 : 0);
  }, []);
  return (
    <>
      <Origin document={document} />
      <section
        ref={scroller}
        aria-label="Text"
        tabIndex={0}
        className="relative min-h-0 flex-1 overflow-y-auto"
      >
        <div className="column flex flex-col gap-1 py-5">
          {problem && (
            <Notice>
              The last sync could not read it. <Said text={problem} />
            </Notice>
          )}
          {lost && <Notice>It has no passage {cited}. It may have changed since it was cited.</Notice>}
          {!passages.length && !problem && <Empty icon={FileText} title="It has no text" />}
          {passages.slice(page * PART, (page + 1) * PART).map((passage, index, shown) => (
            <Passage
              key={passage.number}
              passage={passage}
              first={passage.place !== shown[index - 1]?.place}
              cited={passage.number === cited}
            />
          ))}
        </div>
      </section>
      <div className="border-t py-1.5 empty:hidden">
        <Pager
          label="Parts of the document"
          page={page}
          pages={pages}
          onPage={(next) => {
            setPage(next);
            scroller.current?.scrollTo(0, 0);
          }}
        />
      </div>
    </>
  );
}

function Origin({ document: { kind, source, source_id, path, url, modified_at } }: { document: Whole }) {
  const { icon: Icon } = KINDS[kind];
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-x-2 border-b bg-sunken px-4 py-1.5 text-xs/6 text-faint">
      <Icon className="size-3.5" />
      <Link
        href={sourcePage(source_id)}
        className="max-w-1/2 truncate font-medium text-muted hover:underline"
      >
        {source}
      </Link>
      <span title={path} className="flex-1 basis-24 truncate">
        {path}
      </span>
      {modified_at && <span>Changed {formatMoment(modified_at)}</span>}
      {/^https?:\/\//i.test(url) && (
        <a
          href={url}
          title={url}
          target="_blank"
          rel="noreferrer"
          className="flex items-center gap-1 font-medium text-accent hover:underline sm:ml-2"
        >
          Open the original <ExternalLink className="size-3.5" />
        </a>
      )}
    </div>
  );
}

type PassageProps = { passage: Schemas["Passage"]; first: boolean; cited: boolean };

/** `first` says that it opens its page, slide, sheet or section. */
function Passage({ passage, first, cited }: PassageProps) {
  const { headings, body } = headed(passage);
  return (
    <div
      aria-current={cited ? "location" : undefined}
      className={clsx(
        "-mx-3 rounded-r-md border-l-2 py-2 pr-3 pl-2.5 text-base wrap-anywhere",
        cited ? "border-accent bg-accent-soft" : "border-transparent",
      )}
    >
      {cited && <p className="sr-only">The cited passage:</p>}
      {headings.map((heading, index) => (
        <h2 key={index} dir="auto" className="mb-1 font-semibold">
          {heading}
        </h2>
      ))}
      {!headings.length && (first || cited) && passage.place && (
        <h2 className="mb-1 text-xs font-medium text-faint">{passage.place}</h2>
      )}
      <p dir="auto" className="whitespace-pre-wrap">
        {body}
      </p>
    </div>
  );
}

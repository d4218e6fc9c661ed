import { BookOpen, Maximize2, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, useLocation } from "wouter";
import { create } from "zustand";
import { IconButton } from "@/ui/Button";
import { Overlay } from "@/ui/Dialog";
import { type Cited, documentPage } from "./links";
import { Reader, useDocument } from "./Reader";

/** Not in the citation itself, whose row may leave the document while the passage is being read. */
const useOpened = create<Cited | null>(() => null);
const close = () => useOpened.setState(null, true);

export function Citation({ cited, children }: { cited: Cited; children: ReactNode }) {
  return (
    <a
      href={documentPage(cited)}
      aria-haspopup="dialog"
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey) return;
        event.preventDefault();
        useOpened.setState(cited, true);
      }}
      className="rounded bg-accent-soft box-decoration-clone px-1.5 py-0.5 text-[0.9em] font-medium text-accent no-underline hover:underline"
    >
      {/* The joiner keeps the icon on the line of the first word. */}
      <span className="whitespace-nowrap">
        <BookOpen className="mr-1 inline size-[1em] align-[-0.15em]" />
        <span aria-hidden>{"\u2060"}</span>
      </span>
      {children}
    </a>
  );
}

/** Shows what a citation cites, over whatever page it is on. */
export function CitedSheet() {
  const cited = useOpened();
  const [place] = useLocation();
  useEffect(() => close, [place]); // leaving the page closes it
  return cited && <Sheet cited={cited} />;
}

function Sheet({ cited }: { cited: Cited }) {
  const found = useDocument(cited.id);
  return (
    <Overlay title={found.title} place="right" onClose={close}>
      <div className="flex h-12 shrink-0 items-center gap-1 border-b pr-2 pl-4">
        <p className="flex-1 truncate font-medium">{found.title}</p>
        {!found.missing && (
          <IconButton label="Open as a page" asChild>
            <Link href={documentPage(cited)}>
              <Maximize2 />
            </Link>
          </IconButton>
        )}
        <IconButton label="Close" onClick={close}>
          <X />
        </IconButton>
      </div>
      <Reader cited={cited} found={found} />
    </Overlay>
  );
}

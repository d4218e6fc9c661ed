import { ChevronLeft, ChevronRight } from "lucide-react";
import { IconButton } from "@/ui/Button";

type Props = { label: string; page: number; pages: number; onPage: (page: number) => void };

/** `page` counts from 0. */
export function Pager({ label, page, pages, onPage }: Props) {
  if (pages < 2) return null;
  return (
    <nav aria-label={label} className="flex shrink-0 items-center justify-center gap-1">
      <IconButton label="Previous part" disabled={!page} onClick={() => onPage(page - 1)}>
        <ChevronLeft />
      </IconButton>
      <span role="status" className="text-xs text-muted tabular-nums">
        Part {page + 1} of {pages}
      </span>
      <IconButton label="Next part" disabled={page + 1 >= pages} onClick={() => onPage(page + 1)}>
        <ChevronRight />
      </IconButton>
    </nav>
  );
}

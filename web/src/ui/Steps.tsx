import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./Button";

/** The page of a list of unknown length. It goes back to the first when `filter` changes. */
export function useSteps(size: number, filter = "") {
  const [place, setPlace] = useState({ filter, page: 0 });
  if (place.filter !== filter) setPlace({ filter, page: 0 });
  const { page } = place;
  // One more than is shown says whether there is another page.
  const query = { limit: size + 1, offset: page * size };
  return { size, page, query, go: (page: number) => setPlace({ filter, page }) };
}

type Props = { label: string; steps: ReturnType<typeof useSteps>; found?: number };

export function Steps({ label, steps: { size, page, go }, found = 0 }: Props) {
  if (!page && found <= size) return null;
  return (
    <nav aria-label={label} className="flex items-center justify-center gap-1">
      <IconButton label="Previous page" disabled={!page} onClick={() => go(page - 1)}>
        <ChevronLeft />
      </IconButton>
      <span role="status" className="text-xs text-muted tabular-nums">
        Page {page + 1}
      </span>
      <IconButton label="Next page" disabled={found <= size} onClick={() => go(page + 1)}>
        <ChevronRight />
      </IconButton>
    </nav>
  );
}

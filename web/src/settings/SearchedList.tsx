import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "@/ui/Button";
import { useSettled } from "@/ui/browser";
import { SearchField } from "@/ui/Form";
import { List } from "@/ui/List";
import { Empty, Loaded } from "@/ui/States";

const PAGE = 25;

type Props<T> = {
  label: string;
  queryKey: unknown[];
  load: (query: {
    search: string;
    offset: number;
    limit: number;
  }) => Promise<{ entries: T[]; total: number }>;
  /** It gives each row a key. */
  row: (entry: T) => ReactNode;
  empty: ReactNode;
  /** Shown beside the search. Its value belongs in `queryKey`. */
  filter?: ReactNode;
  pollMs?: number;
};

/** A list that the server searches and pages. */
export function SearchedList<T>({ label, queryKey, load, row, empty, filter, pollMs }: Props<T>) {
  const [typed, setTyped] = useState("");
  const search = useSettled(typed.trim(), 200);
  const wanted = JSON.stringify([queryKey, search]);
  const [at, setAt] = useState({ wanted, offset: 0 });
  const offset = at.wanted === wanted ? at.offset : 0;
  const turn = (by: number) => setAt({ wanted, offset: offset + by * PAGE });
  const query = useQuery({
    queryKey: [...queryKey, search, offset],
    queryFn: () => load({ search, offset, limit: PAGE }),
    placeholderData: keepPreviousData,
    refetchInterval: pollMs,
  });
  // The last row of the last page has gone.
  if (offset && !query.isPlaceholderData && query.data?.entries.length === 0) turn(-1);
  return (
    <div className="flex flex-col gap-3">
      <div className="flex gap-2">
        <SearchField label={label} maxLength={200} className="min-w-0 flex-1" onSearch={setTyped} />
        {filter}
      </div>
      <Loaded query={query}>
        {({ entries, total }) => (
          <>
            {entries.length ? (
              <List>{entries.map(row)}</List>
            ) : (
              <div className="rounded-lg border">
                {search ? <Empty icon={SearchX} title="Nothing matches" /> : empty}
              </div>
            )}
            {total > PAGE && (
              <div className="flex items-center justify-end gap-1">
                <p role="status" className="pr-1 text-xs text-faint tabular-nums">
                  {offset + 1}–{Math.min(offset + PAGE, total)} of {total.toLocaleString("en")}
                </p>
                <IconButton label="Previous page" disabled={!offset} onClick={() => turn(-1)}>
                  <ChevronLeft />
                </IconButton>
                <IconButton label="Next page" disabled={offset + PAGE >= total} onClick={() => turn(1)}>
                  <ChevronRight />
                </IconButton>
              </div>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

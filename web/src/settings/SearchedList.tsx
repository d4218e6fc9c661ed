import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSettled } from "@/ui/browser";
import { SearchField } from "@/ui/Form";
import { List } from "@/ui/List";
import { Empty, Loaded } from "@/ui/States";
import { Paging } from "./Paging";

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
  const onOffset = (to: number) => setAt({ wanted, offset: to });
  const query = useQuery({
    queryKey: [...queryKey, search, offset],
    queryFn: () => load({ search, offset, limit: PAGE }),
    placeholderData: keepPreviousData,
    refetchInterval: pollMs,
  });
  // The last row of the last page has gone.
  if (offset && !query.isPlaceholderData && query.data?.entries.length === 0) onOffset(offset - PAGE);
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
            <Paging
              {...{ offset, total, onOffset }}
              size={PAGE}
              shown={entries.length}
              more={offset + PAGE < total}
            />
          </>
        )}
      </Loaded>
    </div>
  );
}

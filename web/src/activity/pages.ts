import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { paths } from "@/api/schema";
import type { Schemas } from "@/api/types";

export type Entry = Required<Schemas["AuditEntry"]>;
export type Filter = NonNullable<paths["/api/admin/audit"]["get"]["parameters"]["query"]>;
export type Pages = ReturnType<typeof usePages>;

export const PAGE = 50;
const POLL_MS = 2000;

/** A page of the log. Only the newest is polled: an older one starts at an entry, so it does not move. */
export function usePages(
  source: string,
  filter: Filter,
  load: (query: Filter) => Promise<Schemas["AuditEntry"][]>,
) {
  const wanted = JSON.stringify(filter);
  const [trail, setTrail] = useState({ wanted, starts: [] as string[] });
  if (trail.wanted !== wanted) setTrail({ wanted, starts: [] });
  const before = trail.starts.at(-1);
  const query = useQuery({
    queryKey: ["audit", source, wanted, before],
    // One more than is shown says whether there is another page.
    queryFn: () => load({ ...filter, before, limit: PAGE + 1 }) as Promise<Entry[]>,
    placeholderData: keepPreviousData,
    refetchInterval: !before && POLL_MS,
  });
  const next = !query.isPlaceholderData && query.data?.[PAGE] && query.data[PAGE - 1]?.id;
  return {
    query,
    number: trail.starts.length + 1,
    older: next ? () => setTrail({ wanted, starts: [...trail.starts, next] }) : undefined,
    newer: before ? () => setTrail({ wanted, starts: trail.starts.slice(0, -1) }) : undefined,
  };
}

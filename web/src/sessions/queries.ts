import { type InfiniteData, keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { answer, api, inSession } from "@/api/client";
import type { Session } from "@/api/types";
import { useUser } from "@/entry/account";

const PAGE = 50;
const POLL_MS = 3000;

export const titleOf = (session: Session) => session.title || "Untitled session";

// A session that moves up between two pages' requests is in both.
const flatten = ({ pages }: InfiniteData<Session[]>) => [
  ...new Map(pages.flat().map((session) => [session.id, session])).values(),
];

/** Polled, since a browser has six connections a host to share among all its tabs. One caller polls each. */
export function useSessionList(search: string, poll = false, space_id?: string) {
  return useInfiniteQuery({
    queryKey: ["sessions", search, space_id],
    queryFn: ({ pageParam: offset }) =>
      answer(api.GET("/api/sessions", { params: { query: { search, space_id, offset, limit: PAGE } } })),
    enabled: useUser().sandbox_on,
    initialPageParam: 0,
    getNextPageParam: (last, pages) => (last.length < PAGE ? undefined : pages.length * PAGE),
    select: flatten,
    placeholderData: keepPreviousData,
    staleTime: POLL_MS,
    refetchInterval: poll && POLL_MS,
    refetchIntervalInBackground: true,
  });
}

export function useSession(id: string) {
  return useQuery({
    queryKey: ["session", id],
    queryFn: () => answer(api.GET("/api/sessions/{session_id}", inSession(id))),
    // The line moves without any event in this session.
    refetchInterval: ({ state }) => (state.data?.status === "queued" ? 2000 : 15_000),
  });
}

export const refreshSession = (id: string) => Promise.all([refresh("session", id), refresh("sessions")]);

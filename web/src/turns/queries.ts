import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { answer, api, sessionUrl } from "@/api/client";

const PAGE = 200;

const params = <Query>(session_id: string, query: Query) => ({ params: { path: { session_id }, query } });

/** What one turn changed never changes. The whole session's changes go stale with each turn and undo. */
const scope = (session: string, turn: number | undefined) =>
  turn ? ["changes", session, turn] : ["turns", session, "changes"];
const staleTime = (turn: number | undefined) => (turn ? Number.POSITIVE_INFINITY : 0);

export const changesQuery = (session: string, turn: number | undefined) =>
  infiniteQueryOptions({
    queryKey: scope(session, turn),
    queryFn: ({ pageParam: offset }) =>
      answer(api.GET("/api/sessions/{session_id}/changes", params(session, { turn, offset, limit: PAGE }))),
    initialPageParam: 0,
    getNextPageParam: ({ total }, { length }) => (length * PAGE < total ? length * PAGE : undefined),
    staleTime: staleTime(turn),
  });

export const comparisonQuery = (session: string, turn: number | undefined, path: string) =>
  queryOptions({
    queryKey: [...scope(session, turn), path],
    queryFn: () =>
      answer(api.GET("/api/sessions/{session_id}/changes/file", params(session, { turn, path }))),
    staleTime: staleTime(turn),
  });

/** Never from the cache, and never replaced unasked: it is what the user is agreeing to. */
export const planQuery = (session: string, turn: number) =>
  queryOptions({
    queryKey: ["undo", session, turn],
    queryFn: () => answer(api.GET("/api/sessions/{session_id}/undo", params(session, { turn }))),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });

export const versionsQuery = (session: string, path: string) =>
  queryOptions({
    queryKey: ["turns", session, "versions", path],
    queryFn: () => answer(api.GET("/api/sessions/{session_id}/versions", params(session, { path }))),
  });

export const versionUrl = (session: string, path: string, turn: number) =>
  `${sessionUrl(session)}/versions/file?${new URLSearchParams({ path, turn: String(turn) })}`;

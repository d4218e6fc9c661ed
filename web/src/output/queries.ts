import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { useWorkspace } from "./workspace";

export const PAGE = 200;

/** A null folder stands for the artifacts. */
export function listingQuery(session: string, folder: string | null, page: number) {
  const path = { session_id: session };
  const query = { offset: page * PAGE, limit: PAGE };
  return queryOptions({
    queryKey: ["workspace", session, "listing", folder, page],
    queryFn: ({ signal }) =>
      answer(
        folder === null
          ? api.GET("/api/sessions/{session_id}/artifacts", { params: { path, query }, signal })
          : api.GET("/api/sessions/{session_id}/folder", {
              params: { path, query: { ...query, path: folder } },
              signal,
            }),
      ),
  });
}

export function useText(path: string) {
  const { session } = useWorkspace();
  return useQuery({
    queryKey: ["workspace", session, "text", path],
    queryFn: ({ signal }) =>
      answer(
        api.GET("/api/sessions/{session_id}/preview/text", {
          params: { path: { session_id: session }, query: { path } },
          signal,
        }),
      ),
  });
}

/** Drawing is dear, so it is done again only when a turn ends, or when Output sees the artifact change. */
export function usePage(path: string, page: number) {
  const { session } = useWorkspace();
  const modified = useQuery({
    ...listingQuery(session, null, 0),
    enabled: false,
    select: ({ entries }) => entries.find((entry) => entry.path === path)?.modified,
  }).data;
  return useQuery({
    queryKey: ["pages", session, path, page, modified],
    queryFn: ({ signal }) =>
      answer(
        api.GET("/api/sessions/{session_id}/preview/page", {
          params: { path: { session_id: session }, query: { path, page } },
          signal,
        }),
      ),
    staleTime: Number.POSITIVE_INFINITY,
    placeholderData: keepPreviousData,
  });
}

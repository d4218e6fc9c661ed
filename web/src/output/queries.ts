import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { useWorkspace } from "./workspace";

export const PAGE = 200;

const paged = (page: number) => ({ offset: page * PAGE, limit: PAGE });

export function folderQuery(session: string, folder: string, page = 0) {
  const params = { path: { session_id: session }, query: { ...paged(page), path: folder } };
  return queryOptions({
    queryKey: ["workspace", session, "folder", folder, page],
    queryFn: ({ signal }) => answer(api.GET("/api/sessions/{session_id}/folder", { params, signal })),
  });
}

export function artifactsQuery(session: string, page = 0) {
  const params = { path: { session_id: session }, query: paged(page) };
  return queryOptions({
    queryKey: ["workspace", session, "artifacts", page],
    queryFn: ({ signal }) => answer(api.GET("/api/sessions/{session_id}/artifacts", { params, signal })),
  });
}

/** From the newest page of the listing. Unless `ask` is set, it only watches what others have fetched. */
export function useArtifact(path: string | undefined, ask = false) {
  return useQuery({
    ...artifactsQuery(useWorkspace().session),
    enabled: ask,
    staleTime: Number.POSITIVE_INFINITY,
    select: ({ entries }) => entries.find((entry) => entry.path === path),
  }).data;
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
  const digest = useArtifact(path)?.digest;
  return useQuery({
    queryKey: ["pages", session, path, page, digest],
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

export function useSheet(path: string, sheet: number) {
  const { session } = useWorkspace();
  const digest = useArtifact(path)?.digest;
  return useQuery({
    queryKey: ["pages", session, path, "sheet", sheet, digest],
    queryFn: ({ signal }) =>
      answer(
        api.GET("/api/sessions/{session_id}/preview/sheet", {
          params: { path: { session_id: session }, query: { path, sheet } },
          signal,
        }),
      ),
    staleTime: Number.POSITIVE_INFINITY,
    placeholderData: keepPreviousData,
  });
}

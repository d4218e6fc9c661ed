import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";

export type Source = Schemas["KnowledgeSource"];
export type Listed = Schemas["KnowledgeDocument"];

export const SOURCE_ROUTE = "/api/knowledge/sources/{source_id}";
export const DOCUMENT_ROUTE = "/api/knowledge/documents/{document_id}";

export const inSource = (id: string) => ({ params: { path: { source_id: id } } });
export const inDocument = (id: string) => ({ params: { path: { document_id: id } } });

/** In a query's key, it has the query follow a sync. */
const stampOf = ({ state, synced_at, documents, problems }: Source) =>
  [state, synced_at, documents, problems].join();

export const sourcesQuery = queryOptions({
  queryKey: ["knowledge", "sources"],
  queryFn: () => answer(api.GET("/api/knowledge/sources")),
  // A sync also starts on the server's timer.
  refetchInterval: ({ state: { data } }) => (data?.some(({ state }) => state !== "idle") ? 1000 : 15_000),
});

export const kindsQuery = queryOptions({
  queryKey: ["knowledge", "kinds"],
  queryFn: () => answer(api.GET("/api/knowledge/kinds")),
});

export const searchQuery = (query: string, sources: Source[]) =>
  queryOptions({
    queryKey: ["knowledge", "search", query, sources.map(({ synced_at }) => synced_at)],
    queryFn: ({ signal }) =>
      answer(api.GET("/api/knowledge/search", { params: { query: { query, limit: 20 } }, signal })),
    placeholderData: keepPreviousData,
  });

export const listingQuery = (source: Source, query: { problems: boolean; offset: number; limit: number }) =>
  queryOptions({
    queryKey: ["knowledge", "listing", source.id, query, stampOf(source)],
    queryFn: () =>
      answer(api.GET(`${SOURCE_ROUTE}/documents`, { params: { ...inSource(source.id).params, query } })),
    placeholderData: keepPreviousData,
  });

export const documentQuery = (id: string) =>
  queryOptions({
    queryKey: ["knowledge", "document", id],
    queryFn: () => answer(api.GET(DOCUMENT_ROUTE, inDocument(id))),
  });

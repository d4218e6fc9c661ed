import { queryOptions } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";

export type Directory = Schemas["DirectoryInfo"];
export type Settings = Pick<Directory, "model" | "skills" | "mcp_servers" | "setup_script">;

export const DIRECTORY_ROUTE = "/api/directories/{directory_id}";
export const inDirectory = (id: string) => ({ params: { path: { directory_id: id } } });
export const startIn = (id: string) => `/?${new URLSearchParams({ directory: id })}`;

export const directoriesQuery = queryOptions({
  queryKey: ["directories"],
  queryFn: () => answer(api.GET("/api/directories")),
});

/** Under the key of all sessions, so that a change to any of them renews it. */
export const sessionsQuery = (id: string) =>
  queryOptions({
    queryKey: ["sessions", { directory: id }],
    queryFn: () => answer(api.GET("/api/sessions", { params: { query: { directory_id: id, limit: 500 } } })),
  });

import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { join } from "./tree";

export const libraryQuery = { queryKey: ["library"], queryFn: () => answer(api.GET("/api/library")) };

/** The server would take a slash to mean a folder. */
export function named(folder: string, name: string) {
  if (!name || name.includes("/")) throw new Error("A name cannot be empty or hold a slash. Choose another.");
  return join(folder, name);
}

export async function makeFolder(path: string) {
  await answer(api.POST("/api/library/folders", { body: { path } }));
  await refresh("library");
}

export async function move(path: string, to: string) {
  await answer(api.POST("/api/library/move", { body: { path, to } }));
  await refresh("library");
}

export async function remove(path: string) {
  await answer(api.DELETE("/api/library/files/{path}", { params: { path: { path } } }));
  await refresh("library");
}

import { queryOptions } from "@tanstack/react-query";
import { toast } from "sonner";
import { create } from "zustand";
import { cache, refresh } from "@/api/cache";
import { answer, api, sessionUrl } from "@/api/client";
import type { Schemas, SessionDetail } from "@/api/types";
import { counted } from "@/text/quantities";
import { postFiles } from "@/ui/files";
import { NEW_SESSION } from "./drafts";
import { refusal } from "./limits";

/** A file that the server does not have yet. `progress` is from 0 to 1, once it is on its way. */
export type Pending = { id: number; key: string; file: File; progress?: number; cancel: AbortController };

export const usePending = create<Pending[]>(() => []);
export const pendingOf = (key: string) => usePending.getState().filter((each) => each.key === key);

export const limitsQuery = queryOptions({
  queryKey: ["limits"],
  queryFn: () => answer(api.GET("/api/attachment-limits")),
  staleTime: 60_000,
});

let lastId = 0;
/** One at a time, which leaves the browser connections for everything else. */
let line: Promise<unknown> = Promise.resolve();

export function setProgress({ id }: Pending, progress: number | undefined) {
  usePending.setState((all) => all.map((each) => (each.id === id ? { ...each, progress } : each)), true);
}

export function discard({ id, cancel }: Pending) {
  cancel.abort();
  usePending.setState((all) => all.filter((each) => each.id !== id), true);
}

/** Before a file is refused, the limits are fetched again: an admin may just have raised them. */
export async function attach(key: string, files: File[]) {
  const doubtful = admit(key, files);
  if (!doubtful.size) return;
  await refresh("limits");
  const [first, ...others] = admit(key, [...doubtful.keys()]).values();
  const description = others.length ? `Also left out: ${counted(others.length, "other file")}.` : undefined;
  if (first) toast.error(first, { description });
}

/**
 * A session's files upload at once. The start page's wait in the browser until there is a message.
 * Gives those that are over a limit, each with the reason.
 */
function admit(key: string, files: File[]) {
  const refusals = new Map<File, string>();
  const limits = cache.getQueryData(limitsQuery.queryKey);
  const attached = cache.getQueryData<SessionDetail>(["session", key])?.attachments ?? [];
  for (const file of files) {
    const sizes = [...attached, ...pendingOf(key).map((each) => each.file)].map(({ size }) => size);
    const refused = limits && refusal(file, sizes, limits);
    if (refused) {
      refusals.set(file, refused);
      continue;
    }
    const progress = key === NEW_SESSION ? undefined : 0;
    const pending = { id: ++lastId, key, file, progress, cancel: new AbortController() };
    usePending.setState((all) => [...all, pending], true);
    if (key === NEW_SESSION) continue;
    line = line
      .then(() => upload(key, pending))
      .catch((error) => {
        if (!pending.cancel.signal.aborted) toast.error(error.message);
        refresh("limits");
      })
      .then(() => refresh("session", key))
      .then(() => discard(pending));
  }
  return refusals;
}

export function upload(session: string, pending: Pending) {
  const { file, cancel } = pending;
  return postFiles<Schemas["Upload"]>(`${sessionUrl(session)}/attachments`, [{ path: file.name, file }], {
    onProgress: (share) => setProgress(pending, share),
    signal: cancel.signal,
  });
}

export function attachDropped(key: string, items: DataTransferItemList) {
  const files = [];
  for (const item of items) {
    const file = item.getAsFile();
    if (item.webkitGetAsEntry()?.isDirectory) toast.error(`${file?.name} is a folder. Attach it as a ZIP.`);
    else if (file) files.push(file);
  }
  attach(key, files);
}

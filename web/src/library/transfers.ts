import { toast } from "sonner";
import { create } from "zustand";
import { noticeLogout, refresh } from "@/api/cache";
import { counted } from "@/text/quantities";
import { describeFiles, type Picked, postFiles } from "@/ui/files";
import type { Entry } from "./tree";

export type Transfer = { id: number; name: string; progress: number; cancel: AbortController };

/** Kept outside the page, so that an upload carries on while the user is in a session. */
export const useTransfers = create<Transfer[]>(() => []);
/** The paths of fresh uploads that seem to hold a secret, until the user has seen the warning. */
export const useSuspects = create<string[]>(() => []);

addEventListener("beforeunload", (event) => {
  if (useTransfers.getState().length) event.preventDefault();
});

// A long upload may fail while nobody is looking, so this stays up.
const FAILURE = { duration: Number.POSITIVE_INFINITY, action: { label: "Dismiss", onClick() {} } };

let lastId = 0;
/** One at a time, which leaves the browser connections for everything else. */
let line = Promise.resolve();

export function upload(files: Picked[], folder: string, replace: boolean) {
  const [id, cancel] = [++lastId, new AbortController()];
  const url = `/api/library?${new URLSearchParams({ folder, replace: String(replace) })}`;
  const onProgress = (progress: number) =>
    useTransfers.setState((all) => all.map((each) => (each.id === id ? { ...each, progress } : each)), true);
  const finish = () => useTransfers.setState((all) => all.filter((each) => each.id !== id), true);
  cancel.signal.addEventListener("abort", finish);
  useTransfers.setState((all) => [...all, { id, name: describeFiles(files), progress: 0, cancel }], true);
  line = line.then(async () => {
    try {
      const added = await postFiles<Entry[]>(url, files, { onProgress, signal: cancel.signal });
      const suspects = added.filter(({ warning }) => warning).map(({ path }) => path);
      useSuspects.setState((all) => [...all, ...suspects], true);
      const warning = suspects.length ? `${suspects[0]} seems to hold a secret.` : undefined;
      toast.success(`Added ${counted(added.length, "file")} to the Library.`, { description: warning });
    } catch (error) {
      noticeLogout(error);
      if (!cancel.signal.aborted) toast.error((error as Error).message, FAILURE);
    }
    await refresh("library");
    finish();
  });
}

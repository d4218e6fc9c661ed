import { toast } from "sonner";
import { create } from "zustand";
import { noticeLogout, refresh } from "@/api/cache";
import { describeFiles, type Picked, postFiles } from "@/ui/files";

type Upload = { files: Picked[]; source: string; progress: number };

/** Kept outside the page, so that an upload carries on while the user is in a session. */
export const useUploads = create<Upload[]>(() => []);

addEventListener("beforeunload", (event) => {
  if (useUploads.getState().length) event.preventDefault();
});

export async function upload(source: string, files: Picked[]) {
  if (!files.length) return void toast.error("There is no file in that.");
  const onProgress = (progress: number) =>
    useUploads.setState(
      (all) => all.map((each) => (each.files === files ? { ...each, progress } : each)),
      true,
    );
  useUploads.setState((all) => [...all, { files, source, progress: 0 }], true);
  try {
    await postFiles(`/api/knowledge/sources/${source}/files`, files, { onProgress });
  } catch (error) {
    noticeLogout(error);
    // A long upload may fail while nobody is looking, so this stays up.
    toast.error(`${describeFiles(files)} could not be added.`, {
      description: (error as Error).message,
      duration: Number.POSITIVE_INFINITY,
      action: { label: "Dismiss", onClick() {} },
    });
  }
  await refresh("knowledge");
  useUploads.setState((all) => all.filter((each) => each.files !== files), true);
}

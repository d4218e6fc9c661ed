import { useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { noticeLogout } from "@/api/cache";
import { hasStatus } from "@/api/client";
import type { Transfer } from "@/library/transfers";
import { counted } from "@/text/quantities";
import { describeFiles, type Picked, postFiles } from "@/ui/files";
import { type Holder, holderUrl } from "./paths";
import { refreshFiles } from "./queries";

/** A request for each file, so that the user is asked about exactly those whose names are taken. */
export function useUpload(holder: Holder, folder: string) {
  const [transfer, setTransfer] = useState<Omit<Transfer, "id">>();
  const [clashing, setClashing] = useState<Picked[]>();
  const showing = useRef(true);
  useEffect(() => {
    showing.current = true;
    return () => {
      showing.current = false;
    };
  }, []);

  async function upload(files: Picked[], replace = false) {
    if (!files.length) return void toast.error("There is no file in that. To make a folder, use New folder.");
    const url = `${holderUrl(holder)}/files?${new URLSearchParams({ folder, replace: String(replace) })}`;
    const [cancel, taken, sent] = [new AbortController(), [] as Picked[], [] as Picked[]];
    setClashing(undefined);
    for (const [index, file] of files.entries()) {
      const onProgress = (share: number) =>
        setTransfer({ name: describeFiles(files), progress: (index + share) / files.length, cancel });
      onProgress(0);
      try {
        await postFiles(url, [file], { onProgress, signal: cancel.signal });
        sent.push(file);
      } catch (error) {
        if (hasStatus(error, 409) && !replace) {
          taken.push(file);
          continue;
        }
        noticeLogout(error);
        const description = `${counted(files.length - sent.length, "file")} did not arrive.`;
        if (!cancel.signal.aborted) toast.error((error as Error).message, { description });
        break;
      }
    }
    await refreshFiles(holder);
    setTransfer(undefined);
    if (sent.length) toast.success(`${replace ? "Replaced" : "Uploaded"} ${describeFiles(sent)}.`);
    if (!taken.length || cancel.signal.aborted) return;
    if (showing.current) return setClashing(taken);
    // The user has moved on, and must still learn that these stayed behind.
    toast.warning(`Not uploaded, because the folder has that name already: ${describeFiles(taken)}.`, {
      duration: Number.POSITIVE_INFINITY,
      action: { label: "Replace", onClick: () => upload(taken, true) },
      cancel: { label: "Skip", onClick() {} },
    });
  }

  return { upload, transfer, clashing, forgetClashes: () => setClashing(undefined) };
}

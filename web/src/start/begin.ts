import { answer, api, inSession } from "@/api/client";
import type { Schemas } from "@/api/types";
import { NEW_SESSION, setDraft } from "@/composer/drafts";
import { picksOf, unpick } from "@/composer/picked";
import { post, showSent } from "@/composer/sending";
import { discard, type Pending, pendingOf, setProgress, upload } from "@/composer/uploads";

/**
 * Makes the session, uploads the files and sends the first message; returns the session's id. If a step
 * fails or an upload is cancelled, the session is removed, and the draft and the other files stay.
 */
export async function begin(text: string, body: Schemas["NewSession"]) {
  const picks = picksOf(NEW_SESSION);
  const { id } = await answer(api.POST("/api/sessions", { body }));
  const files: Pending[] = [];
  try {
    const paths = [];
    // Read again each time, because files can be added and removed while others upload.
    const next = () => pendingOf(NEW_SESSION).find((each) => !files.some(({ id }) => id === each.id));
    for (let file = next(); file; file = next()) {
      files.push(file);
      setProgress(file, 0);
      paths.push((await upload(id, file)).path);
    }
    if (files.some(isCancelled)) throw new Error("An upload was cancelled.");
    showSent(id, { text, ...picks }, paths);
    await post(id, { text, ...picks });
  } catch (error) {
    for (const file of files) setProgress(file, undefined);
    await api.DELETE("/api/sessions/{session_id}", inSession(id)).catch(() => {});
    if (files.some(isCancelled)) return null;
    throw error;
  }
  files.forEach(discard);
  setDraft(NEW_SESSION, "");
  unpick(NEW_SESSION, picks);
  return id;
}

const isCancelled = (file: Pending) => file.cancel.signal.aborted;

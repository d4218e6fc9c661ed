import { create } from "zustand";
import { persist } from "zustand/middleware";

/** The key of the start page's draft and files. A session's key is its id. */
export const NEW_SESSION = "new";

export const useDrafts = create(
  persist<Record<string, string | undefined>>(() => ({}), { name: "quor.drafts" }),
);

// Otherwise one tab's write would wipe what another had typed.
addEventListener("storage", () => useDrafts.persist.rehydrate());

export const useDraft = (key: string) => useDrafts((drafts) => drafts[key] ?? "");

export function setDraft(key: string, text: string | undefined) {
  try {
    useDrafts.setState({ [key]: text });
  } catch {
    // Storage is full. The draft is still in memory.
  }
}

/** Gives back a message that could not be sent, ahead of anything typed since. */
export function restoreDraft(key: string, text: string) {
  setDraft(key, [text, useDrafts.getState()[key]].filter(Boolean).join("\n\n"));
}

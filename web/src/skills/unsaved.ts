import { setDraft, useDrafts } from "@/composer/drafts";

/** Stands for the id of a Skill that has not been saved yet. */
export const NEW_SKILL = "new";

/** Edits are kept with the drafts of messages, so they outlast a reload and end with the login. */
export const draftKey = (id: string, path = "") => `skill/${id}/${path}`;

const pathsIn = (drafts: Record<string, string | undefined>, id: string) =>
  Object.keys(drafts)
    .filter((key) => key.startsWith(draftKey(id)) && drafts[key] !== undefined)
    .map((key) => key.slice(draftKey(id).length));

/** The Skill's files that have unsaved changes. */
export const useUnsaved = (id: string) => pathsIn(useDrafts(), id);

export function forgetUnsaved(id: string) {
  for (const path of pathsIn(useDrafts.getState(), id)) setDraft(draftKey(id, path), undefined);
}

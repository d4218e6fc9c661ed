import { setDraft, useDrafts } from "@/composer/drafts";
import { pick, unpick } from "@/composer/picked";
import type { UserRow } from "@/conversation/view";

/** Puts a message in a session's composer, to be changed and sent again, unless something is typed there. */
export function offerBack(session: string, { text, skills, apps }: UserRow) {
  if (useDrafts.getState()[session]?.trim()) return;
  setDraft(session, text);
  pick(session, { skills, apps });
}

/** Unless it has been changed since. */
export function withdrawOffer(session: string, { text, skills, apps }: UserRow) {
  if (useDrafts.getState()[session] !== text) return;
  setDraft(session, "");
  unpick(session, { skills, apps });
}

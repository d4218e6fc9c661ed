import { toast } from "sonner";
import { setDraft, useDraft, useDrafts } from "./drafts";

const MOST = 10; // that the server takes with a message

/** The Skills picked for a message are kept beside its draft. Their names hold no spaces. */
const keyOf = (target: string) => `${target}/skills`;
const namesIn = (text = "") => text.split(" ").filter(Boolean);

export const usePickedSkills = (target: string) => namesIn(useDraft(keyOf(target)));
export const pickedSkills = (target: string) => namesIn(useDrafts.getState()[keyOf(target)]);

export function pickSkills(target: string, names: string[]) {
  const all = [...new Set([...pickedSkills(target), ...names])];
  if (all.length > MOST) toast.error(`A message can name ${MOST} Skills. Remove one first.`);
  setDraft(keyOf(target), all.slice(0, MOST).join(" "));
}

export function unpickSkills(target: string, names: string[]) {
  const left = pickedSkills(target).filter((name) => !names.includes(name));
  setDraft(keyOf(target), left.join(" ") || undefined);
}

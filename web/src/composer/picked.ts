import { toast } from "sonner";
import { setDraft, useDraft, useDrafts } from "./drafts";

const MOST = 10; // of each kind, that the server takes with a message
const KINDS = ["skills", "apps"] as const;
const NOUNS = { skills: "Skills", apps: "Apps" };

/** The names of Skills and the ids of Apps that are picked for a message. They hold no spaces. */
export type Picks = Record<(typeof KINDS)[number], string[]>;

/** They are kept beside its draft. */
const keyOf = (target: string, kind: keyof Picks) => `${target}/${kind}`;
const namesIn = (text = "") => text.split(" ").filter(Boolean);

export const usePicks = (target: string): Picks => ({
  skills: namesIn(useDraft(keyOf(target, "skills"))),
  apps: namesIn(useDraft(keyOf(target, "apps"))),
});

export function picksOf(target: string): Picks {
  const of = (kind: keyof Picks) => namesIn(useDrafts.getState()[keyOf(target, kind)]);
  return { skills: of("skills"), apps: of("apps") };
}

export function pick(target: string, more: Partial<Picks>) {
  for (const kind of KINDS) {
    const all = [...new Set([...picksOf(target)[kind], ...(more[kind] ?? [])])];
    if (all.length > MOST) toast.error(`A message can name ${MOST} ${NOUNS[kind]}. Remove one first.`);
    setDraft(keyOf(target, kind), all.slice(0, MOST).join(" ") || undefined);
  }
}

export const pickSkills = (target: string, skills: string[]) => pick(target, { skills });

export function unpick(target: string, gone: Partial<Picks>) {
  for (const kind of KINDS) {
    const left = picksOf(target)[kind].filter((name) => !gone[kind]?.includes(name));
    setDraft(keyOf(target, kind), left.join(" ") || undefined);
  }
}

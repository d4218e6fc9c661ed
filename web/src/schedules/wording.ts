import type { TitleOf } from "@/apps/queries";

export const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** On the schedule's own clock, which may not be the reader's. */
export function formatTime(moment: string, timeZone: string) {
  const date = new Date(moment);
  return date.toLocaleString(undefined, {
    timeZone,
    weekday: "short",
    day: "numeric",
    month: "short",
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
}

export const describeTiming = ({ in_words, timezone }: { in_words: string; timezone: string }) =>
  timezone === ownZone() ? in_words : `${in_words} (${timezone.replaceAll("_", " ")})`;

export function describeGrant(grant: string, titleOf: TitleOf) {
  if (grant === "web") return "Reach the whole public web";
  const [, app, actions = ""] = grant.match(/^action (.+?): (.*)$/) ?? [];
  if (app) return `${titleOf(app)}: ${actions.replaceAll("_", " ")}`;
  return `Reach ${grant.replace(/^host |:443$/g, "")}`;
}

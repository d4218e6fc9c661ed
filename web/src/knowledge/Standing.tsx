import { useQuery } from "@tanstack/react-query";
import { groupsQuery } from "@/settings/queries";
import { counted, formatMoment } from "@/text/quantities";
import { describeFiles } from "@/ui/files";
import { Spinner } from "@/ui/States";
import { KINDS } from "./kinds";
import type { Source } from "./queries";
import { useUploads } from "./uploads";

/** Its kind, who can see it, and how much it holds. */
export function Facts({ source }: { source: Source }) {
  const groups = useQuery({ ...groupsQuery, staleTime: 5000 }).data;
  return [KINDS[source.kind].title, audienceOf(source, groups), counted(source.documents, "document")].join(
    " · ",
  );
}

function audienceOf({ scope, group_ids }: Source, groups: { id: string; name: string }[] = []) {
  if (scope === "organization") return "Everyone";
  // One whose groups were deleted is private in effect.
  if (scope === "private" || !group_ids.length) return "Only you";
  const names = groups.filter(({ id }) => group_ids.includes(id)).map(({ name }) => name);
  const unnamed = group_ids.length - names.length;
  if (!names.length) return counted(unnamed, "group");
  return names.join(", ") + (unnamed ? ` and ${counted(unnamed, "other group")}` : "");
}

export const failureOf = ({ problem }: Source) =>
  `The last sync failed. ${problem || "The source’s owner can see why."}`;

/** What is being done to it now, or when it was last synced. */
export function Progress({ source }: { source: Source }) {
  const upload = useUploads((all) => all.find((each) => each.source === source.id));
  const { state, synced_at, failed, done, total } = source;
  const doing = upload ? `Uploading ${describeFiles(upload.files)}` : activityOf(source);
  const share = upload ? upload.progress : state === "embedding" && total ? (done ?? 0) / total : undefined;
  return (
    <p className="flex min-w-0 items-center gap-1.5 text-xs text-faint tabular-nums md:max-w-1/2">
      {doing && <Spinner className="size-3.5" />}
      <span className="truncate">
        {source.paused && "Paused by an admin · "}
        {doing ??
          (synced_at ? `${failed ? "Last good sync" : "Synced"} ${formatMoment(synced_at)}` : "Never synced")}
      </span>
      {share !== undefined && <span>{Math.floor(share * 100)}%</span>}
    </p>
  );
}

function activityOf({ state, done }: Source) {
  if (state === "waiting") return "Waiting to sync";
  if (state === "reading") return done ? `Syncing, ${counted(done, "file")} so far` : "Syncing";
  if (state === "embedding") return "Searchable; indexing by meaning";
}

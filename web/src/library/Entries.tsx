import { Folder } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { FileIcon } from "@/output/FileIcon";
import { folderOf, nameOf } from "@/output/paths";
import { counted, formatMoment, formatSize } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { List } from "@/ui/List";
import { EntryMenu } from "./EntryMenu";
import { type Entry, pageOf, type Totals } from "./tree";
import { AppsLink } from "./Uploads";

const PAGE = 200;

type Props = { entries: Entry[]; totals: Map<string, Totals>; searching: boolean; onOpen: () => void };

export function Entries({ entries, ...rest }: Props) {
  const [most, setMost] = useState(PAGE);
  return (
    <section aria-label="Files" className="flex flex-col gap-2">
      <List>
        {entries.slice(0, most).map((entry) => (
          <Row key={entry.path} entry={entry} {...rest} />
        ))}
      </List>
      {entries.length > most && (
        <Button look="quiet" onClick={() => setMost(most + PAGE)}>
          Show more ({entries.length - most} left)
        </Button>
      )}
    </section>
  );
}

function Row({ entry, totals, searching, onOpen }: Omit<Props, "entries"> & { entry: Entry }) {
  const { path, kind, warning } = entry;
  const [name, folder, inside] = [nameOf(path), folderOf(path), totals.get(path)];
  return (
    <li className="relative py-1.5 pr-2 pl-3.5 first:rounded-t-lg last:rounded-b-lg hover:bg-sunken">
      <div className="flex items-center gap-3">
        {kind === "folder" ? <Folder className="fill-selected text-faint" /> : <FileIcon path={path} />}
        <div className="flex min-w-0 flex-1 items-baseline gap-x-2 max-sm:flex-wrap">
          {kind === "folder" ? (
            <Link
              href={pageOf(path)}
              onClick={onOpen}
              className="truncate py-0.5 font-medium after:absolute after:inset-0"
            >
              {name}
            </Link>
          ) : (
            <span title={`/library/${path}`} className="truncate">
              {name}
            </span>
          )}
          {searching && folder && (
            <Link
              href={pageOf(folder)}
              onClick={onOpen}
              className="relative truncate py-1 text-xs text-faint hover:underline"
            >
              in {folder}
            </Link>
          )}
        </div>
        <span className="shrink-0 text-xs text-faint tabular-nums">
          {kind === "file"
            ? formatSize(entry.size)
            : inside
              ? `${counted(inside.files, "file")} · ${formatSize(inside.size)}`
              : "Empty"}
        </span>
        <span className="w-20 text-right text-xs whitespace-nowrap text-faint tabular-nums max-sm:hidden">
          {formatMoment(entry.modified_at)}
        </span>
        <EntryMenu entry={entry} />
      </div>
      {(warning || inside?.suspect) && (
        <p className="pr-9 pb-1 pl-7 text-xs/[1.125rem] text-warn">
          {warning || "A file in it seems to hold a secret."} {warning && <AppsLink />}
        </p>
      )}
    </li>
  );
}

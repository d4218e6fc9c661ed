import { useQueries } from "@tanstack/react-query";
import { Download, Folder, FolderDown, Link2, Trash2 } from "lucide-react";
import { useState } from "react";
import { Virtuoso } from "react-virtuoso";
import type { Artifact, FileInfo } from "@/api/types";
import { formatMoment, formatSize } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { useSettled } from "@/ui/browser";
import { AddSkill } from "./AddSkill";
import { CheckMark } from "./Check";
import { FileIcon } from "./FileIcon";
import { archiveUrl, downloadOf, nameOf } from "./paths";
import { artifactsQuery, folderQuery, PAGE } from "./queries";
import { useHolder } from "./workspace";

type Item = FileInfo | Artifact;
/** A null folder stands for the artifacts. */
type Props = {
  folder: string | null;
  total: number;
  onOpen: (entry: Item) => void;
  onDelete?: (entry: Item) => void;
};

/** A list as long as the folder, of which only the pages in sight are fetched. */
export function Entries({ folder, total, ...actions }: Props) {
  const holder = useHolder();
  const [first, setFirst] = useState(0);
  const [last, setLast] = useState(0);
  const pages = [...new Set([useSettled(first, 80), useSettled(last, 80)])];
  const listings = useQueries({
    queries: pages.map((page) => ({
      ...(folder === null ? artifactsQuery(holder.id, page) : folderQuery(holder, folder, page)),
      staleTime: 1000,
    })),
  });
  return (
    <Virtuoso
      role="group"
      aria-label={folder === null ? "Artifacts" : "Files"}
      className="my-1 flex-1"
      totalCount={total}
      fixedItemHeight={36}
      increaseViewportBy={400}
      rangeChanged={({ startIndex, endIndex }) => {
        setFirst(Math.floor(startIndex / PAGE));
        setLast(Math.floor(endIndex / PAGE));
      }}
      itemContent={(index) => {
        const entry = listings[pages.indexOf(Math.floor(index / PAGE))]?.data?.entries[index % PAGE];
        if (!entry) return <div className="h-9 w-1/2 animate-pulse bg-hover bg-clip-content px-4 py-3" />;
        const name = folder === null ? entry.path.replace("outputs/", "") : nameOf(entry.path);
        return <Entry entry={entry} name={name} {...actions} />;
      }}
    />
  );
}

type EntryProps = Pick<Props, "onOpen" | "onDelete"> & { entry: Item; name: string };

function Entry({ entry, name, onOpen, onDelete }: EntryProps) {
  const holder = useHolder();
  const { kind, path } = entry;
  const artifact = "check" in entry ? entry : undefined;
  const zipped = kind !== "file" && kind !== "link";
  return (
    <div className="@container mx-2 flex h-9 items-center rounded-md pr-1 hover:bg-hover">
      <button
        type="button"
        title={name}
        onClick={() => onOpen(entry)}
        className="flex h-full min-w-0 flex-1 items-center gap-2.5 rounded-md px-2 text-left"
      >
        {kind === "folder" ? (
          <Folder className="fill-selected text-faint" />
        ) : kind === "link" ? (
          <Link2 className="text-faint" />
        ) : (
          <FileIcon path={path} kind={artifact?.kind} />
        )}
        <span className="flex-1 overflow-hidden text-ellipsis whitespace-pre">{artifact?.title || name}</span>
        {artifact && <CheckMark artifact={artifact} brief />}
        {kind !== "skill" && (
          <>
            <span className="w-14 text-right text-xs whitespace-nowrap text-faint tabular-nums">
              {(artifact || kind === "file") && formatSize(entry.size)}
            </span>
            <span className="w-20 text-right text-xs whitespace-nowrap text-faint tabular-nums @max-sm:hidden">
              {formatMoment(entry.modified * 1000)}
            </span>
          </>
        )}
      </button>
      {kind === "skill" && <AddSkill key={artifact?.digest} path={path} />}
      <IconButton asChild label={`Download ${name}${zipped ? " as a ZIP" : ""}`}>
        <a href={downloadOf(holder, path, kind)} download>
          {zipped ? <FolderDown className="size-3.5" /> : <Download className="size-3.5" />}
        </a>
      </IconButton>
      {onDelete && (
        <IconButton label={`Delete ${name}`} onClick={() => onDelete(entry)}>
          <Trash2 className="size-3.5" />
        </IconButton>
      )}
    </div>
  );
}

export function Zip({ folder }: { folder: string }) {
  return (
    <Button asChild look="quiet">
      <a href={archiveUrl(useHolder(), folder)} download>
        <FolderDown />
        <span>
          <span className="@max-2xl:sr-only">Download</span> ZIP
        </span>
      </a>
    </Button>
  );
}

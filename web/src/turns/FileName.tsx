import { Folder, Link2 } from "lucide-react";
import type { Schemas } from "@/api/types";
import { FileIcon } from "@/output/FileIcon";
import { folderOf, nameOf } from "@/output/paths";

/** Where room is short, the folder gives way before the name. */
export function FileName({ file: { path, kind } }: { file: Schemas["FileChange"] }) {
  const Icon = kind === "folder" ? Folder : kind === "link" ? Link2 : undefined;
  return (
    <>
      {Icon ? <Icon className="text-faint" /> : <FileIcon path={path} />}
      <span title={path} className="flex min-w-0 flex-1">
        <span className="truncate text-faint">{folderOf(path) && `${folderOf(path)}/`}</span>
        <span className="max-w-full shrink-0 truncate">{nameOf(path)}</span>
      </span>
    </>
  );
}

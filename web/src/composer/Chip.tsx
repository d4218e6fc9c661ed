import { X } from "lucide-react";
import { FileIcon } from "@/output/FileIcon";
import { formatSize } from "@/text/quantities";

type Props = { name: string; size: number; progress?: number; onRemove: () => void };

export function Chip({ name, size, progress, onRemove }: Props) {
  const percent = progress === undefined ? undefined : Math.round(progress * 100);
  return (
    <li className="relative flex h-8 max-w-72 items-center gap-1.5 overflow-hidden rounded-lg border bg-sunken pr-1 pl-2">
      <FileIcon path={name} />
      <span className="truncate">{name}</span>
      <span className="shrink-0 text-xs text-faint tabular-nums">
        {percent === undefined ? formatSize(size) : `${percent}%`}
      </span>
      <button
        type="button"
        aria-label={`${percent === undefined ? "Remove" : "Cancel"} ${name}`}
        onClick={onRemove}
        className="grid size-6 shrink-0 place-items-center rounded-md text-faint hover:bg-selected hover:text-ink"
      >
        <X className="size-3.5" />
      </button>
      {percent !== undefined && (
        <span
          role="progressbar"
          aria-label={`Uploading ${name}`}
          aria-valuenow={percent}
          style={{ width: `${percent}%` }}
          className="absolute bottom-0 left-0 h-0.5 bg-fill transition-[width]"
        />
      )}
    </li>
  );
}

import { ChevronLeft, ChevronRight } from "lucide-react";
import { IconButton } from "@/ui/Button";

type Props = {
  offset: number;
  size: number;
  shown: number;
  total?: number;
  more: boolean;
  onOffset: (offset: number) => void;
};

export function Paging({ offset, size, shown, total, more, onOffset }: Props) {
  if (!offset && !more) return null;
  const range = shown ? `${(offset + 1).toLocaleString()}–${(offset + shown).toLocaleString()}` : "No more";
  return (
    <div className="flex items-center justify-end gap-1">
      <span role="status" className="mr-1 text-xs text-muted tabular-nums">
        {range} {!!shown && total !== undefined && `of ${total.toLocaleString()}`}
      </span>
      <IconButton label="Previous page" disabled={!offset} onClick={() => onOffset(offset - size)}>
        <ChevronLeft />
      </IconButton>
      <IconButton label="Next page" disabled={!more} onClick={() => onOffset(offset + size)}>
        <ChevronRight />
      </IconButton>
    </div>
  );
}

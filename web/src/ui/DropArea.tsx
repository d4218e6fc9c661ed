import { Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import { takeDrop } from "./DropZone";
import { type Picked, readDropped } from "./files";

type Props = { title: string; onDrop: (files: Picked[]) => unknown; children: ReactNode };

/** A panel that takes the files dropped on it, ahead of the window's DropZone. */
export function DropArea({ title, onDrop, children }: Props) {
  const [depth, setDepth] = useState(0);
  const on = (act?: (data: DataTransfer) => void) => (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    act?.(event.dataTransfer);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: each such panel also has a button for uploads
    <div
      className="@container relative flex min-h-0 flex-1 flex-col"
      onDragOver={on()}
      onDragEnter={on(() => setDepth((count) => count + 1))}
      onDragLeave={on(() => setDepth((count) => Math.max(0, count - 1)))}
      onDrop={on(({ items }) => {
        setDepth(0);
        takeDrop(async () => onDrop(await readDropped(items)));
      })}
    >
      {children}
      {depth > 0 && (
        <div className="pointer-events-none absolute inset-1.5 flex animate-appear flex-col items-center justify-center gap-2 rounded-lg border-2 border-dashed border-accent bg-surface/95 px-6 text-center font-medium wrap-anywhere">
          <Upload className="size-5 text-accent" />
          {title}
        </div>
      )}
    </div>
  );
}

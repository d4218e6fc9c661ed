import { Upload } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { toast } from "sonner";

type Props = { title: string; note?: string; onDrop: (items: DataTransferItemList) => unknown };

export async function takeDrop(read: () => unknown) {
  try {
    await read();
  } catch {
    toast.error("The browser could not read what was dropped. Check that you can open it.");
  }
}

/** Takes files that are dropped anywhere in the window, where a miss would otherwise leave the page. */
export function DropZone({ title, note, onDrop }: Props) {
  const [depth, setDepth] = useState(0); // entering a child fires before leaving its parent
  const take = useEffectEvent((items: DataTransferItemList) => takeDrop(() => onDrop(items)));
  useEffect(() => {
    const leave = new AbortController();
    const on = (name: "dragenter" | "dragleave" | "dragover" | "drop", act?: (data: DataTransfer) => void) =>
      addEventListener(
        name,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          act?.(event.dataTransfer);
        },
        { signal: leave.signal },
      );
    on("dragover");
    on("dragenter", () => setDepth((count) => count + 1));
    on("dragleave", () => setDepth((count) => Math.max(0, count - 1)));
    on("drop", ({ items }) => {
      setDepth(0);
      take(items);
    });
    return () => leave.abort();
  }, []);
  if (!depth) return null;
  return (
    <div className="pointer-events-none fixed inset-2 z-50 flex animate-appear flex-col items-center justify-center gap-1 rounded-xl border-2 border-dashed border-accent bg-surface/95 px-6 text-center">
      <Upload className="mb-2 size-6 text-accent" />
      <p className="text-base font-medium">{title}</p>
      <p className="text-muted">{note}</p>
    </div>
  );
}

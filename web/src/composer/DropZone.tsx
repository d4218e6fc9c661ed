import { Paperclip } from "lucide-react";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { attach } from "./uploads";

/** Takes files that are dropped anywhere in the window, where a miss would otherwise leave the page. */
export function DropZone({ target, limits }: { target: string; limits?: string }) {
  const [depth, setDepth] = useState(0); // entering a child fires before leaving its parent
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
      for (const item of items) {
        const file = item.getAsFile();
        if (item.webkitGetAsEntry()?.isDirectory)
          toast.error(`${file?.name} is a folder. Attach it as a ZIP.`);
        else if (file) attach(target, [file]);
      }
    });
    return () => leave.abort();
  }, [target]);
  if (!depth) return null;
  return (
    <div className="pointer-events-none fixed inset-2 z-50 flex animate-appear flex-col items-center justify-center gap-1 rounded-xl border-2 border-dashed border-accent bg-surface/95">
      <Paperclip className="mb-2 size-6 text-accent" />
      <p className="text-base font-medium">Drop to attach</p>
      <p className="text-muted">{limits}</p>
    </div>
  );
}

import clsx from "clsx";
import type { ReactNode } from "react";
import { asPrinted } from "@/text/terminal";

/** `live` keeps the end in view: a reversed column is scrolled from its bottom. */
export function Pane({ children, live }: { children: ReactNode; live?: boolean }) {
  return (
    <div
      tabIndex={0}
      className={clsx("flex max-h-60 overflow-auto px-3 py-2", live ? "flex-col-reverse" : "flex-col")}
    >
      <pre className="font-mono text-xs/5">{children}</pre>
    </div>
  );
}

export function Printed({ text, live }: { text: string; live?: boolean }) {
  if (!text) return null;
  return (
    <Pane live={live}>
      <samp className="text-muted">{asPrinted(text)}</samp>
    </Pane>
  );
}

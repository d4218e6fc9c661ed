import { useCallback, useState } from "react";

/** Exactly what is asked for. It says when there is more below, since a scroll bar may not show. */
export function Detail({ text }: { text: string }) {
  const [more, setMore] = useState(false);
  const measure = useCallback(
    (box: Element) => setMore(box.scrollHeight - box.scrollTop - box.clientHeight > 10),
    [],
  );
  const watch = useCallback(
    (box: HTMLPreElement) => {
      const observer = new ResizeObserver(() => measure(box));
      observer.observe(box);
      return () => observer.disconnect();
    },
    [measure],
  );
  if (!text) return null;
  return (
    <div className="relative shrink-0 overflow-hidden rounded-lg border bg-surface">
      <pre
        ref={watch}
        tabIndex={0}
        onScroll={(event) => measure(event.currentTarget)}
        className="max-h-[min(17rem,28dvh)] overflow-y-auto px-3 py-2 font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap"
      >
        {text}
      </pre>
      {more && (
        <p className="pointer-events-none absolute right-3 bottom-1.5 rounded-full border bg-raised px-2 text-xs/5 text-warn shadow-card">
          Scroll for the rest
        </p>
      )}
    </div>
  );
}

import clsx from "clsx";
import { diffArrays } from "diff";
import { useMemo } from "react";

export function Diff({ before, after }: { before: string; after: string }) {
  const changes = useMemo(() => {
    const [old, made] = [before, after].map((text) => (text ? text.split(/\r?\n/) : [])) as [
      string[],
      string[],
    ];
    const wholesale = [
      { value: old, removed: true, added: false },
      { value: made, removed: false, added: true },
    ];
    return diffArrays(old, made, { maxEditLength: 500 }) ?? wholesale;
  }, [before, after]);
  return (
    <div tabIndex={0} className="max-h-60 overflow-auto py-1 font-mono text-xs/5">
      {changes.flatMap(({ value, added, removed }, change) => {
        const Line = added ? "ins" : removed ? "del" : "span";
        return value.map((line, index) => (
          <Line
            key={`${change} ${index}`}
            className={clsx(
              "flex gap-2 px-3 no-underline",
              added ? "bg-good-soft text-good" : removed ? "bg-bad-soft text-bad" : "text-muted",
            )}
          >
            <span className="w-2 shrink-0 select-none">{added ? "+" : removed ? "−" : ""}</span>
            <span className="min-h-5 wrap-anywhere whitespace-pre-wrap">{line}</span>
          </Line>
        ));
      })}
    </div>
  );
}

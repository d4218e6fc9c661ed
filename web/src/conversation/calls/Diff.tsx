import clsx from "clsx";
import { useMemo } from "react";
import { counted } from "@/text/quantities";
import { compare, type Gap, type Line } from "./lines";

const LOOKS = {
  added: ["ins", "+", "bg-good-soft text-good"],
  removed: ["del", "−", "bg-bad-soft text-bad"],
  same: ["span", "", "text-muted"],
} as const;
const LONGEST = 2000;

export function Diff({ before, after }: { before: string; after: string }) {
  const { lines } = useMemo(() => compare(before, after), [before, after]);
  return (
    <div tabIndex={0} className="max-h-60 overflow-auto py-1">
      <DiffLines lines={lines} />
    </div>
  );
}

export function DiffLines({ lines, numbered }: { lines: (Line | Gap)[]; numbered?: boolean }) {
  return (
    <div className="font-mono text-xs/5">
      {lines.map((line, index) => {
        if (line.change === "gap") {
          return (
            <p key={index} className="bg-hover py-0.5 pl-17 font-sans text-faint select-none">
              {counted(line.count, "unchanged line")}
            </p>
          );
        }
        const [Tag, sign, colours] = LOOKS[line.change];
        const more = line.text.length - LONGEST;
        return (
          <Tag key={index} className={clsx("flex gap-2 px-3 no-underline", colours)}>
            {numbered && (
              <span className="-ml-3 min-w-11 shrink-0 text-right text-faint select-none">{line.number}</span>
            )}
            <span className="w-2 shrink-0 select-none">{sign}</span>
            <span className="min-h-5 wrap-anywhere whitespace-pre-wrap">
              {line.text.slice(0, LONGEST)}
              {more > 0 && <span className="font-sans text-faint"> … {counted(more, "more character")}</span>}
            </span>
          </Tag>
        );
      })}
    </div>
  );
}

import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { TitleOf } from "@/apps/queries";
import type { CallRow } from "../view";

/** How calls to one tool are shown. */
export type Tool = {
  icon: LucideIcon;
  /** While it runs, when it has worked, and when it has not. */
  verbs: [string, string, string];
  /** The argument that the line names, or a way to find what it names. */
  subject?: string | ((row: CallRow, titleOf: TitleOf) => string);
  code?: boolean;
  /** Said in place of "Failed" or "Interrupted". */
  warning?: (row: CallRow) => string | undefined;
  startsOpen?: (row: CallRow) => boolean;
  Body: (props: { row: CallRow }) => ReactNode;
};

/** A model may send anything, so an argument of the wrong type counts as missing. */
export function argument(row: CallRow, name: string) {
  const value = row.call.arguments[name];
  return typeof value === "string" ? value : "";
}

export function subjectOf({ subject }: Tool, row: CallRow, titleOf: TitleOf) {
  if (!subject) return row.call.name;
  return typeof subject === "string" ? argument(row, subject) : subject(row, titleOf);
}

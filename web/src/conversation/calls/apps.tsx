import { Blocks, ListTree } from "lucide-react";
import type { TitleOf } from "@/apps/queries";
import { Code } from "@/markdown/Code";
import type { CallRow } from "../view";
import { Pane } from "./Pane";
import { argument, type Tool } from "./tool";

const appOf = (row: CallRow, titleOf: TitleOf) => titleOf(argument(row, "app").toLowerCase());
const notConnected = ({ result }: CallRow) => (result?.connect ? "Not connected" : undefined);

/** A call that had not begun when its turn was stopped is also recorded as interrupted. */
const isInDoubt = ({ result }: CallRow) =>
  result?.status === "interrupted" && !result.text.startsWith("Not run:");

export const FIND_ACTIONS: Tool = {
  icon: ListTree,
  verbs: ["Looking up", "Looked up", "Tried to look up"],
  subject(row, titleOf) {
    const query = argument(row, "query");
    return `${appOf(row, titleOf)} · actions${query && ` for “${query}”`}`;
  },
  warning: notConnected,
  Body: ({ row }) => <Answer text={row.result?.text} />,
};

export const USE_APP: Tool = {
  icon: Blocks,
  verbs: ["Using", "Used", "Tried to use"],
  subject: (row, titleOf) => `${appOf(row, titleOf)} · ${argument(row, "action")}`,
  warning: (row) => (isInDoubt(row) ? "Outcome unknown" : notConnected(row)),
  Body: ({ row }) => (
    <>
      {isInDoubt(row) && (
        <p className="bg-warn-soft px-3 py-2 text-warn">
          This may or may not have been carried out, and Quor did not send it again. Look in the App before
          you repeat it.
        </p>
      )}
      <Pane>
        <Code text={JSON.stringify(row.call.arguments.arguments ?? {}, null, 2)} language="json" />
      </Pane>
      <Answer text={row.result?.text} />
    </>
  ),
};

/** What came from an App stays text. */
function Answer({ text }: { text?: string }) {
  if (!text) return null;
  return (
    <Pane>
      <samp className="wrap-anywhere whitespace-pre-wrap text-muted">{indented(text)}</samp>
    </Pane>
  );
}

/** Only JSON that survives parsing: an id of twenty digits would come back as another. */
function indented(text: string) {
  try {
    const value = JSON.parse(text);
    return JSON.stringify(value) === text ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text;
  }
}

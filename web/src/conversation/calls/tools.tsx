import { Bot, Eye, FilePen, FilePlus, type LucideIcon, SquareTerminal, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Code } from "@/markdown/Code";
import { extensionOf, resolvePath } from "@/output/paths";
import { useWorkspace } from "@/output/workspace";
import type { CallRow } from "../view";
import { Diff } from "./Diff";
import { Pane, Printed } from "./Pane";

type Props = { row: CallRow };

/** How calls to one tool are shown. A tool with no entry still shows, with its arguments and result. */
type Tool = {
  icon: LucideIcon;
  /** While it runs, when it has worked, and when it has not. */
  verbs: [string, string, string];
  /** The argument that the line names. */
  subject?: string;
  code?: boolean;
  startsOpen?: (row: CallRow) => boolean;
  Body: (props: Props) => ReactNode;
};

/** A model may send anything, so an argument of the wrong type counts as missing. */
export function argument(row: CallRow, name: string) {
  const value = row.call.arguments[name];
  return typeof value === "string" ? value : "";
}

const TOOLS: Record<string, Tool> = {
  bash: {
    icon: SquareTerminal,
    verbs: ["Running", "Ran", "Ran"],
    subject: "command",
    code: true,
    startsOpen: (row) => !!row.output,
    Body: ({ row }) => (
      <>
        <Pane>
          <Code text={argument(row, "command").trim()} language="bash" />
        </Pane>
        <Printed text={row.result?.text ?? row.output} live={!row.result} />
      </>
    ),
  },
  read_file: {
    icon: Eye,
    verbs: ["Reading", "Read", "Tried to read"],
    subject: "path",
    code: true,
    Body: ({ row }) => <OfFile row={row}>{row.result && <Printed text={row.result.text} />}</OfFile>,
  },
  write_file: {
    icon: FilePlus,
    verbs: ["Writing", "Wrote", "Tried to write"],
    subject: "path",
    code: true,
    Body: ({ row }) => (
      <OfFile row={row}>
        <Pane>
          <Code text={argument(row, "content")} language={extensionOf(argument(row, "path"))} />
        </Pane>
      </OfFile>
    ),
  },
  edit_file: {
    icon: FilePen,
    verbs: ["Editing", "Edited", "Tried to edit"],
    subject: "path",
    code: true,
    startsOpen: (row) => row.result?.status === "ok",
    Body: ({ row }) => (
      <OfFile row={row}>
        <Diff before={argument(row, "old")} after={argument(row, "new")} />
      </OfFile>
    ),
  },
  delegate: { icon: Bot, verbs: ["Subagent", "Subagent", "Subagent"], subject: "title", Body: Raw },
};

const OTHER: Tool = { icon: Wrench, verbs: ["Using", "Used", "Tried to use"], code: true, Body: Raw };

export const toolOf = (name: string) => (Object.hasOwn(TOOLS, name) && TOOLS[name]) || OTHER;

function Raw({ row }: Props) {
  return (
    <>
      <Pane>
        <Code text={JSON.stringify(row.call.arguments, null, 2)} language="json" />
      </Pane>
      <Printed text={row.result?.text ?? row.output} />
    </>
  );
}

function OfFile({ row, children }: Props & { children: ReactNode }) {
  const { open } = useWorkspace();
  const path = resolvePath(argument(row, "path"), "");
  if (row.result && row.result.status !== "ok") return <Printed text={row.result.text} />;
  return (
    <>
      {children}
      {path && (
        <button
          type="button"
          onClick={() => open(path)}
          className="block w-full px-3 py-1.5 text-left text-xs text-faint hover:bg-hover hover:text-ink"
        >
          Open in Output
        </button>
      )}
    </>
  );
}

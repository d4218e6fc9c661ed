import { Bot, Eye, FilePen, FilePlus, ImagePlus, SquareTerminal, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Code } from "@/markdown/Code";
import { extensionOf, resolvePath } from "@/output/paths";
import { useWorkspace } from "@/output/workspace";
import type { CallRow } from "../view";
import { FIND_ACTIONS, USE_APP } from "./apps";
import { Diff } from "./Diff";
import { READ_DOCUMENT, SEARCH_KNOWLEDGE } from "./knowledge";
import { Pane, Printed } from "./Pane";
import { argument, type Tool } from "./tool";
import { browserTool, WEB_FETCH, WEB_SEARCH } from "./web";

type Props = { row: CallRow };

const TOOLS: Record<string, Tool> = {
  bash: {
    icon: SquareTerminal,
    verbs: ["Running", "Ran", "Tried to run"],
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
  generate_image: {
    icon: ImagePlus,
    verbs: ["Generating", "Generated", "Tried to generate"],
    subject: "path",
    code: true,
    Body: ({ row }) => (
      <OfFile row={row}>
        <p className="px-3 py-2 wrap-anywhere whitespace-pre-wrap text-muted">{argument(row, "prompt")}</p>
      </OfFile>
    ),
  },
  find_actions: FIND_ACTIONS,
  use_app: USE_APP,
  search_knowledge: SEARCH_KNOWLEDGE,
  read_document: READ_DOCUMENT,
  web_fetch: WEB_FETCH,
  web_search: WEB_SEARCH,
  delegate: { icon: Bot, verbs: ["Subagent", "Subagent", "Subagent"], subject: "title", Body: Raw },
};

const OTHER: Tool = { icon: Wrench, verbs: ["Using", "Used", "Tried to use"], code: true, Body: Raw };

/** A tool with no entry still shows, with its arguments and result. */
export function toolOf(row: CallRow) {
  const { name } = row.call;
  if (name === "browser") return browserTool(row);
  return (Object.hasOwn(TOOLS, name) && TOOLS[name]) || OTHER;
}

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

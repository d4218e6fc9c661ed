import { ArrowLeft, ChartColumn, Code2, Download, FileQuestion, FileX } from "lucide-react";
import { useMemo, useState } from "react";
import { hasStatus } from "@/api/client";
import { Code } from "@/markdown/Code";
import { Markdown } from "@/markdown/Markdown";
import { Button, CopyButton, IconButton } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/States";
import { AddSkill } from "../AddSkill";
import { CheckBar } from "../Check";
import { FileIcon } from "../FileIcon";
import { kindOf } from "../kinds";
import { downloadOf, extensionOf, folderOf, nameOf } from "../paths";
import { useArtifact, useText } from "../queries";
import { spotOf } from "../spots";
import { Toolbar } from "../Toolbar";
import { useHolder, useWorkspace, WorkspaceContext } from "../workspace";
import { ExportDocx } from "./ExportDocx";
import { Pages } from "./Pages";
import { Picture } from "./Picture";
import { Table } from "./Table";
import { Workbook } from "./Workbook";

/** Markdown would take it for a rule and a heading. */
const FRONT_MATTER = /^---\r?\n([\w-]+:.*?)\r?\n---\r?\n/s;

type Props = { path: string; at?: string; onBack: () => void };

export function Preview({ path, at, onBack }: Props) {
  const holder = useHolder();
  const artifact = useArtifact(path);
  const kind = artifact?.kind === "skill" ? "skill" : "file";
  const [spot, setSpot] = useState(() => spotOf(at));
  /** The source in place of what it draws, or a workbook's pages in place of its cells. */
  const [otherForm, setOtherForm] = useState(false);
  const { preview } = kindOf(path, kind);
  const hasSource = preview === "markdown" || preview === "table" || extensionOf(path) === "svg";
  const form = otherForm ? (preview === "workbook" ? "pages" : "text") : preview;
  const toggle = { "aria-pressed": otherForm, onClick: () => setOtherForm(!otherForm) };
  function goTo(place: string) {
    setSpot(spotOf(place));
    setOtherForm(false);
  }
  return (
    <>
      <Toolbar>
        <IconButton label="Back to the list" onClick={onBack}>
          <ArrowLeft />
        </IconButton>
        <FileIcon path={path} kind={kind} />
        <h2 title={path} className="flex-1 truncate pl-1 font-medium">
          {nameOf(path)}
        </h2>
        {hasSource && (
          <IconButton label="Show the source" {...toggle}>
            <Code2 />
          </IconButton>
        )}
        {preview === "workbook" && (
          <IconButton label="Show as pages, with charts" {...toggle}>
            <ChartColumn />
          </IconButton>
        )}
        {kind === "skill" ? (
          <AddSkill key={artifact?.digest} path={path} />
        ) : (
          preview === "markdown" && <ExportDocx path={path} />
        )}
        <Button asChild look="quiet">
          <a href={downloadOf(holder, path, kind)} download>
            <Download /> <span className="max-sm:sr-only">Download</span>
          </a>
        </Button>
      </Toolbar>
      {artifact && <CheckBar artifact={artifact} onGoTo={goTo} />}
      {form === "pages" ? (
        <Pages path={path} spot={spot} />
      ) : form === "workbook" ? (
        <Workbook path={path} spot={spot} onShowPages={toggle.onClick} />
      ) : form === "picture" ? (
        <div tabIndex={0} className="grid flex-1 place-items-center overflow-auto bg-sunken p-4">
          <Picture path={path} alt={nameOf(path)} />
        </div>
      ) : (
        <Text path={kind === "skill" ? `${path}/SKILL.md` : path} form={form} />
      )}
    </>
  );
}

function Text({ path, form }: { path: string; form: "text" | "markdown" | "table" }) {
  const query = useText(path);
  if (hasStatus(query.error, 404)) {
    return (
      <Empty icon={FileX} title="This file is not in the workspace">
        {path} may have been moved or deleted.
      </Empty>
    );
  }
  const Body = { text: Source, markdown: Document, table: Table }[form];
  return (
    <Loaded query={query}>
      {({ text, cut }) => {
        if (text === null) {
          return (
            <Empty icon={FileQuestion} title="No preview for this file">
              It is not UTF-8 text. Download it to open it.
            </Empty>
          );
        }
        if (!text.trim()) return <Empty icon={FileQuestion} title="This file is empty" />;
        return (
          <>
            <Body path={path} text={text} />
            {cut && (
              <p className="border-t bg-warn-soft px-4 py-2 text-xs text-warn">
                This is only the start of the file. Download it for the rest.
              </p>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Document({ path, text }: { path: string; text: string }) {
  const workspace = useWorkspace();
  const here = useMemo(() => ({ ...workspace, folder: folderOf(path) }), [workspace, path]);
  const shown = text.replace(FRONT_MATTER, "````yaml\n$1\n````\n");
  return (
    <WorkspaceContext value={here}>
      <article tabIndex={0} className="flex-1 overflow-y-auto">
        <Markdown text={shown} className="mx-auto max-w-3xl px-5 py-6 sm:px-8" />
      </article>
    </WorkspaceContext>
  );
}

function Source({ path, text }: { path: string; text: string }) {
  const shown = text.replace(/\r?\n$/, "");
  const numbers = shown.split("\n").map((_, index) => index + 1);
  return (
    <div className="relative min-h-0 flex-1">
      <div tabIndex={0} className="flex h-full items-start overflow-auto font-mono text-xs/5">
        <pre
          aria-hidden
          className="sticky left-0 bg-surface py-3 pr-3 pl-4 text-right text-faint select-none"
        >
          {numbers.join("\n")}
        </pre>
        <pre className="py-3 pr-12 pl-1">
          <Code text={shown} language={extensionOf(path)} />
        </pre>
      </div>
      <div className="absolute top-2 right-3 flex rounded-md bg-surface">
        <CopyButton text={text} />
      </div>
    </div>
  );
}

import { ArrowLeft, Code2, Download, FileQuestion, FileX } from "lucide-react";
import { useMemo, useState } from "react";
import { hasStatus } from "@/api/client";
import { Code } from "@/markdown/Code";
import { Markdown } from "@/markdown/Markdown";
import { Button, CopyButton, IconButton } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/States";
import { FileIcon } from "../FileIcon";
import { kindOf } from "../kinds";
import { downloadUrl, extensionOf, folderOf, nameOf } from "../paths";
import { useText } from "../queries";
import { Toolbar } from "../Toolbar";
import { useWorkspace, WorkspaceContext } from "../workspace";
import { Pages } from "./Pages";
import { Picture } from "./Picture";
import { Table } from "./Table";

export function Preview({ path, onBack }: { path: string; onBack: () => void }) {
  const { session } = useWorkspace();
  const [source, setSource] = useState(false);
  const { preview } = kindOf(path);
  const hasSource = preview === "markdown" || preview === "table" || extensionOf(path) === "svg";
  const form = source ? "text" : preview;
  return (
    <>
      <Toolbar>
        <IconButton label="Back to the list" onClick={onBack}>
          <ArrowLeft />
        </IconButton>
        <FileIcon path={path} />
        <h2 title={path} className="flex-1 truncate pl-1 font-medium">
          {nameOf(path)}
        </h2>
        {hasSource && (
          <IconButton label="Show the source" aria-pressed={source} onClick={() => setSource(!source)}>
            <Code2 />
          </IconButton>
        )}
        <Button asChild look="quiet">
          <a href={downloadUrl(session, path)} download>
            <Download /> Download
          </a>
        </Button>
      </Toolbar>
      {form === "pages" ? (
        <Pages path={path} />
      ) : form === "picture" ? (
        <div tabIndex={0} className="grid flex-1 place-items-center overflow-auto bg-sunken p-4">
          <Picture path={path} alt={nameOf(path)} />
        </div>
      ) : (
        <Text path={path} form={form} />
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
  return (
    <WorkspaceContext value={here}>
      <article tabIndex={0} className="flex-1 overflow-y-auto">
        <Markdown text={text} className="mx-auto max-w-3xl px-5 py-6 sm:px-8" />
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

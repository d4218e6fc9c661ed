import { Markdown } from "@/markdown/Markdown";
import { folderOf } from "@/output/paths";
import { WorkspaceContext } from "@/output/workspace";

const FRONT_MATTER = /^\s*---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|$)/s;

type Props = { path: string; text: string; onOpen?: (path: string) => void };

/** A Skill's Markdown, in which a link leads to another of its files. */
export function Reading({ path, text, onOpen = () => {} }: Props) {
  const [fenced = "", fields] = FRONT_MATTER.exec(text) ?? [];
  return (
    <WorkspaceContext value={{ session: "", folder: folderOf(path), known: new Set(), open: onOpen }}>
      {fields && (
        <pre className="border-b p-4 font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap text-muted">
          {fields}
        </pre>
      )}
      <Markdown text={text.slice(fenced.length)} className="p-4" />
    </WorkspaceContext>
  );
}

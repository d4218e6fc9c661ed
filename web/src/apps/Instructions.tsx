import { Markdown } from "@/markdown/Markdown";
import { type Workspace, WorkspaceContext } from "@/output/workspace";

const NO_FILES: Workspace = { session: "", folder: "", known: new Set(), open: () => {} };

/** What an App says about where to get a token, or how to register Quor. */
export function Instructions({ text }: { text: string }) {
  if (!text) return null;
  return (
    <WorkspaceContext value={NO_FILES}>
      <Markdown text={text} className="text-sm! text-muted" />
    </WorkspaceContext>
  );
}

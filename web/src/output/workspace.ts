import { createContext, use } from "react";
import type { Holder } from "./paths";

export type Workspace = {
  session: string;
  /** Set where a working directory's files are shown with no session. */
  directory?: string;
  /** Where relative links start. */
  folder: string;
  known: Set<string>;
  /** Shows a file or an artifact in Output, turned to a finding's place if one is given. */
  open: (path: string, at?: string) => void;
};

export const WorkspaceContext = createContext<Workspace | null>(null);
export const useWorkspace = () => use(WorkspaceContext) as Workspace;

export function useHolder(): Holder {
  const { session, directory } = useWorkspace();
  return directory ? { kind: "directories", id: directory } : { kind: "sessions", id: session };
}

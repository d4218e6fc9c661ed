import { createContext, use } from "react";

export type Workspace = {
  session: string;
  /** Where relative links start. */
  folder: string;
  known: Set<string>;
  /** Shows a file or an artifact in Output, turned to a finding's place if one is given. */
  open: (path: string, at?: string) => void;
};

export const WorkspaceContext = createContext<Workspace | null>(null);
export const useWorkspace = () => use(WorkspaceContext) as Workspace;

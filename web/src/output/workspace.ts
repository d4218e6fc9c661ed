import { createContext, use } from "react";

export type Workspace = {
  session: string;
  /** Where relative links start. */
  folder: string;
  known: Set<string>;
  /** Shows a file in Output. */
  open: (path: string) => void;
};

export const WorkspaceContext = createContext<Workspace | null>(null);
export const useWorkspace = () => use(WorkspaceContext) as Workspace;

import type { Schemas, Task } from "@/api/types";

export type CallRow = {
  kind: "call";
  key: number;
  call: Schemas["ToolCall"];
  /** What it has printed so far, until the result takes its place. */
  output: string;
  result?: Schemas["ToolResult"];
};
export type UserRow = {
  kind: "user";
  key: number;
  text: string;
  attachments: string[];
  skills?: string[];
  apps?: string[];
  sender?: string;
};
/** An App that a call needed. It is `open` until the user next says something. */
export type ConnectRow = { kind: "connect"; key: number; app: string; open: boolean };
export type QuestionRow = { kind: "question"; key: number; event: Schemas["QuestionAsked"]; open: boolean };
export type ApprovalRow = { kind: "approval"; key: number; event: Schemas["ApprovalRequested"] };
export type ChecksRow = { kind: "checks"; key: number; event: Schemas["ArtifactsChecked"] };
export type EndingRow = {
  kind: "ending";
  key: number;
  event: Schemas["TurnFinished"];
  began: string;
  /** The message that began the turn. Its key names the turn to the server. */
  request: UserRow | null;
  reply: string;
  /** For each artifact, how many findings its last check in this turn had. */
  problems: Map<string, number>;
};
export type PreparedRow = { kind: "prepared"; key: number; event: Schemas["WorkspacePrepared"] };
/** Stands in the place of what an undo took back, and holds it for a redo. */
export type UndoneRow = {
  kind: "undone";
  key: number;
  event: Schemas["TurnsUndone"];
  hidden: { rows: Row[] } & Pick<View, "subagents" | "threads">;
};

/** One line or card of a transcript. Its key comes from the event that began it. */
export type Row =
  | UserRow
  | CallRow
  | QuestionRow
  | ApprovalRow
  | ConnectRow
  | ChecksRow
  | EndingRow
  | PreparedRow
  | UndoneRow
  /** An answer that was sent back for repair. */
  | { kind: "superseded"; key: number; text: string }
  | { kind: "thinking"; key: number; text: string }
  | { kind: "reply"; key: number; text: string; cut: boolean }
  | { kind: "tasks"; key: number; tasks: Task[]; open: boolean }
  | { kind: "note"; key: number; title: string; text: string };

/** The reply that is on its way. */
export type Draft = { text: string; thinking: string; status: string };

/** What one agent said and did. */
export type Thread = { rows: Row[]; draft: Draft; tasks: Task[] };

export type Subagent = {
  id: string;
  /** Of the event that started it. */
  seq: number;
  title: string;
  status: "running" | Schemas["ToolResult"]["status"];
};

export type View = {
  /** Of the last stored event. */
  seq: number;
  /** When the turn that is under way began. */
  began: string | null;
  /** The message that began it. */
  request: UserRow | null;
  main: Thread;
  threads: Record<string, Thread>;
  subagents: Subagent[];
  /** The ids that messages had in the queue, once they are in the transcript. */
  started: Set<string>;
  /** Paths that are known to be files of the workspace. */
  files: Set<string>;
};

export const NO_DRAFT: Draft = { text: "", thinking: "", status: "" };
export const EMPTY_THREAD: Thread = { rows: [], draft: NO_DRAFT, tasks: [] };
export const EMPTY_VIEW: View = {
  seq: 0,
  began: null,
  request: null,
  main: EMPTY_THREAD,
  threads: {},
  subagents: [],
  started: new Set(),
  files: new Set(),
};

import { answer, api } from "@/api/client";

/** Whose workspace a terminal is in. */
export type TerminalPlace = { kind: "directory" | "session"; id: string; name: string };
export type Size = { rows: number; columns: number };

const SESSION = "/api/sessions/{session_id}/terminals";
const DIRECTORY = "/api/directories/{directory_id}/terminals";

export async function listTerminals({ kind, id }: TerminalPlace) {
  const terminals = await answer(
    kind === "session"
      ? api.GET(SESSION, { params: { path: { session_id: id } } })
      : api.GET(DIRECTORY, { params: { path: { directory_id: id } } }),
  );
  return terminals.map((terminal) => terminal.id);
}

export async function createTerminal({ kind, id }: TerminalPlace, body: Size) {
  const terminal = await answer(
    kind === "session"
      ? api.POST(SESSION, { params: { path: { session_id: id } }, body })
      : api.POST(DIRECTORY, { params: { path: { directory_id: id } }, body }),
  );
  return terminal.id;
}

export const closeTerminal = ({ kind, id }: TerminalPlace, terminal_id: string) =>
  answer(
    kind === "session"
      ? api.DELETE(`${SESSION}/{terminal_id}`, { params: { path: { session_id: id, terminal_id } } })
      : api.DELETE(`${DIRECTORY}/{terminal_id}`, { params: { path: { directory_id: id, terminal_id } } }),
  );

export function socketUrl({ kind, id }: TerminalPlace, terminal: string) {
  const owner = `${kind === "session" ? "sessions" : "directories"}/${encodeURIComponent(id)}`;
  return `${location.origin.replace("http", "ws")}/api/${owner}/terminals/${terminal}/socket`;
}

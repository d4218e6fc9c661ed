import type { Schemas } from "@/api/types";
import type { Thread, View } from "./view";

// These two leave standing what `standing` in events/undoing.py does, and must keep to it.

export function undo(view: View, main: Thread, event: Schemas["TurnsUndone"]) {
  const rows = main.rows.filter(({ key }) => key >= event.first_seq);
  const subagents = view.subagents.filter(({ seq }) => seq >= event.first_seq);
  const threads: View["threads"] = {};
  for (const { id } of subagents) {
    if (view.threads[id]) threads[id] = view.threads[id];
    delete view.threads[id];
  }
  view.subagents = view.subagents.filter(({ seq }) => seq < event.first_seq);
  main.rows = main.rows.filter(({ key }) => key < event.first_seq);
  main.rows.push({ kind: "undone", key: event.seq, event, hidden: { rows, subagents, threads } });
}

export function redo(view: View, main: Thread, event: Schemas["UndoReverted"]) {
  const undone = main.rows.findLast(({ key }) => key === event.undo_seq);
  if (undone?.kind !== "undone") return;
  const { rows, subagents, threads } = undone.hidden;
  main.rows = main.rows.filter(({ key }) => key < event.undo_seq).concat(rows);
  view.subagents = view.subagents.concat(subagents);
  Object.assign(view.threads, threads);
}

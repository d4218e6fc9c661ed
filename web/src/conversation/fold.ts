import type { Delta, StoredEvent, StreamItem } from "@/api/types";
import { redo, undo } from "./undoing";
import {
  type CallRow,
  type ConnectRow,
  EMPTY_THREAD,
  NO_DRAFT,
  type Row,
  type Thread,
  type UserRow,
  type View,
} from "./view";

const KEPT_OUTPUT = 16_000;
/** Their own events say more than their calls do, so a call to one shows only if it fails. */
const SHOWN_OTHERWISE = ["update_tasks", "ask_user"];

/**
 * The view after these items. `before` is left as it was, and rows that did not change keep their
 * identity, so React skips them. An event that was folded already is ignored.
 */
export function fold(before: View, items: StreamItem[]): View {
  const view = { ...before, threads: { ...before.threads } };
  // Each thread is copied once a batch, not once an event: a long log folds in linear time.
  const copies = new Set<Thread>();
  const threadOf = (agent: string | null) => {
    const thread = (agent ? view.threads[agent] : view.main) ?? EMPTY_THREAD;
    if (copies.has(thread)) return thread;
    const copy = { ...thread, rows: [...thread.rows] };
    copies.add(copy);
    if (agent) view.threads[agent] = copy;
    else view.main = copy;
    return copy;
  };
  const remember = (set: "started" | "files", value: string) => {
    if (view[set] === before[set]) view[set] = new Set(before[set]);
    view[set].add(value);
  };

  for (const item of items) {
    if (!("seq" in item)) {
      if (item.type !== "changed") addDelta(threadOf(item.agent_id), item);
    } else if (item.seq > view.seq) {
      view.seq = item.seq;
      addEvent(view, threadOf(item.agent_id), item);
      if (item.type === "tool_result" && item.connect) offer(threadOf(null).rows, item.connect, item.seq);
      if (item.type === "user_message" && item.message_id) remember("started", item.message_id);
      for (const path of filesOf(item)) remember("files", path);
    }
  }
  return view;
}

/** For a new connection, which is sent every draft again from its start. */
export function dropDrafts(view: View): View {
  const drop = (thread: Thread): Thread => ({
    ...thread,
    draft: NO_DRAFT,
    rows: thread.rows.map((row) => (row.kind === "call" && row.output ? { ...row, output: "" } : row)),
  });
  const threads = Object.entries(view.threads).map(([id, thread]) => [id, drop(thread)]);
  return { ...view, main: drop(view.main), threads: Object.fromEntries(threads) };
}

function addDelta(thread: Thread, { type, text, call_id }: Delta) {
  const { draft } = thread;
  if (type === "status") thread.draft = { ...NO_DRAFT, status: text };
  if (type === "text_delta") thread.draft = { ...draft, status: "", text: draft.text + text };
  if (type === "thinking_delta") thread.draft = { ...draft, status: "", thinking: draft.thinking + text };
  if (type === "output_delta") {
    changeCall(thread, call_id, (row) =>
      row.result ? {} : { output: (row.output + text).slice(-KEPT_OUTPUT) },
    );
  }
}

function addEvent(view: View, thread: Thread, event: StoredEvent) {
  const { rows } = thread;
  const key = event.seq;
  switch (event.type) {
    case "user_message":
    case "question_answered": {
      closeInTurn(rows, "question");
      for (const row of openOffers(rows)) rows[rows.lastIndexOf(row)] = { ...row, open: false };
      const said: UserRow = {
        kind: "user",
        key,
        text: event.text,
        attachments: event.attachments.map(({ path }) => path),
        skills: event.type === "user_message" ? event.skills : undefined,
        apps: event.type === "user_message" ? event.apps : undefined,
        sender: event.type === "user_message" ? event.sender_name : view.request?.sender,
      };
      rows.push(said);
      if (event.type === "user_message") Object.assign(view, { began: event.at, request: said });
      break;
    }
    case "assistant_message":
      thread.draft = NO_DRAFT;
      if (event.thinking.trim()) rows.push({ kind: "thinking", key: key - 0.5, text: event.thinking });
      if (event.text.trim()) rows.push({ kind: "reply", key, text: event.text, cut: event.cut });
      break;
    case "tool_call":
      if (!SHOWN_OTHERWISE.includes(event.name)) rows.push({ kind: "call", key, call: event, output: "" });
      break;
    case "tool_result":
      if (!SHOWN_OTHERWISE.includes(event.name)) {
        changeCall(thread, event.call_id, () => ({ result: event, output: "" }));
      } else if (event.status === "error") {
        rows.push({ kind: "note", key, title: `A call to ${event.name} failed`, text: event.text });
      }
      if (event.name === "delegate") {
        view.subagents = view.subagents.map((each) =>
          each.id === event.call_id ? { ...each, status: event.status } : each,
        );
      }
      break;
    case "tasks_updated": {
      thread.tasks = event.tasks;
      const index = findInTurn(rows, "tasks");
      rows[index ?? rows.length] = {
        kind: "tasks",
        key: rows[index ?? -1]?.key ?? key,
        tasks: event.tasks,
        open: true,
      };
      break;
    }
    case "subagent_started":
      view.subagents = [
        ...view.subagents,
        { id: event.agent_id ?? "", seq: key, title: event.title, status: "running" },
      ];
      rows.push({ kind: "user", key, text: event.prompt, attachments: [] });
      break;
    case "question_asked":
      rows.push({ kind: "question", key, event, open: true });
      break;
    case "approval_requested": {
      // An open question stays last, which is how the page knows that the next message answers it.
      const last = rows.at(-1);
      const place = last?.kind === "question" && last.open ? -1 : rows.length;
      rows.splice(place, 0, { kind: "approval", key, event });
      break;
    }
    case "notice":
      rows.push({ kind: "note", key, title: "Quor nudged the model", text: event.text });
      break;
    case "artifacts_checked": {
      thread.draft = NO_DRAFT;
      const last = rows.at(-1);
      if (event.repair && last?.kind === "reply")
        rows[rows.length - 1] = { kind: "superseded", key: last.key, text: last.text };
      rows.push({ kind: "checks", key, event });
      break;
    }
    case "compacted":
      thread.draft = NO_DRAFT;
      rows.push({
        kind: "note",
        key,
        title: "Earlier work was summarised to make room",
        text: event.summary,
      });
      break;
    case "workspace_prepared":
      thread.draft = NO_DRAFT;
      rows.push({ kind: "prepared", key, event });
      break;
    case "workspace_moved": {
      thread.draft = NO_DRAFT;
      const files = event.saved_at
        ? `files are as saved at ${new Date(event.saved_at).toLocaleString()}`
        : "no files had been saved";
      const text =
        "Any later changes are lost, as are running programs, installed packages, caches and the home " +
        "folder. The model has been told.";
      // An open question stays last here too.
      const last = rows.at(-1);
      const place = last?.kind === "question" && last.open ? -1 : rows.length;
      rows.splice(place, 0, { kind: "note", key, title: `Moved to another server: ${files}`, text });
      break;
    }
    case "turns_undone":
      undo(view, thread, event);
      break;
    case "undo_reverted":
      redo(view, thread, event);
      break;
    case "turn_finished": {
      closeInTurn(rows, "question");
      closeInTurn(rows, "tasks");
      const last = rows.findLast((row) => row.kind !== "checks");
      // An offer to connect moves below the reply, where it is seen.
      for (const row of openOffers(rows)) rows.push(...rows.splice(rows.lastIndexOf(row), 1));
      rows.push({
        kind: "ending",
        key,
        event,
        began: view.began ?? event.at,
        request: view.request,
        reply: last?.kind === "reply" ? last.text : "",
        problems: problemsInTurn(rows),
      });
      Object.assign(thread, { draft: NO_DRAFT, tasks: [] });
      for (const [id, other] of Object.entries(view.threads)) {
        if (other.draft !== NO_DRAFT) view.threads[id] = { ...other, draft: NO_DRAFT };
      }
      Object.assign(view, { began: null, request: null });
      break;
    }
    default:
      event satisfies never; // a new kind of event must be given a place here
  }
}

function filesOf(event: StoredEvent): string[] {
  if (event.type === "turn_finished") return event.outputs;
  const path = event.type === "tool_call" && event.name.endsWith("_file") && event.arguments.path;
  return typeof path === "string" ? [path] : [];
}

/** Always in the main thread, since a subagent's is out of sight. */
function offer(rows: Row[], app: string, key: number) {
  if (!openOffers(rows).some((row) => row.app === app)) rows.push({ kind: "connect", key, app, open: true });
}

function openOffers(rows: Row[]): ConnectRow[] {
  const sinceSaid = rows.slice(rows.findLastIndex((row) => row.kind === "user") + 1);
  return sinceSaid.filter((row) => row.kind === "connect");
}

function problemsInTurn(rows: Row[]) {
  const turn = rows.slice(rows.findLastIndex((row) => row.kind === "ending") + 1);
  const checks = turn.flatMap((row) => (row.kind === "checks" ? row.event.checks : []));
  return new Map(checks.map(({ path, findings }) => [path, findings.length]));
}

function findInTurn(rows: Row[], kind: Row["kind"]) {
  const index = rows.findLastIndex((row) => row.kind === kind || row.kind === "ending");
  return rows[index]?.kind === kind ? index : undefined;
}

function closeInTurn(rows: Row[], kind: "question" | "tasks") {
  const index = findInTurn(rows, kind) ?? -1;
  const row = rows[index];
  if (row?.kind === kind) rows[index] = { ...row, open: false };
}

function changeCall({ rows }: Thread, id: string | null, change: (row: CallRow) => Partial<CallRow>) {
  const index = rows.findLastIndex((row) => row.kind === "call" && row.call.call_id === id);
  const row = rows[index];
  if (row?.kind === "call") rows[index] = { ...row, ...change(row) };
}

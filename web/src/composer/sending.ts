import { useEffect } from "react";
import { toast } from "sonner";
import { create } from "zustand";
import { cache, noticeLogout } from "@/api/cache";
import { answer, api, inSession } from "@/api/client";
import type { QueuedMessage, SessionDetail } from "@/api/types";
import type { UserRow, View } from "@/conversation/view";
import { askToNotify } from "@/sessions/notifications";
import { refreshSession } from "@/sessions/queries";
import { restoreDraft } from "./drafts";
import { type Picks, pick, picksOf, unpick } from "./picked";

/** After this long in line, a message moves from the transcript to the queue, where it can be changed. */
const PATIENCE_MS = 2500;

/** A message that was sent with nothing ahead of it shows at once, until the log has it. */
type Outgoing = { row: UserRow; after: number; id?: string };
const useOutbox = create<Record<string, Outgoing | undefined>>(() => ({}));
/** For each session on screen that would take a message at once, the last event that it has. */
const readyAfter = new Map<string, number>();

type Message = Picks & { text: string };

export function showSent(session: string, message: Message, attachments: string[], after = 0) {
  const row: UserRow = { kind: "user", key: Number.POSITIVE_INFINITY, ...message, attachments };
  useOutbox.setState({ [session]: { row, after } });
}

export async function post(session: string, body: Message) {
  askToNotify();
  try {
    const message = await answer(
      api.POST("/api/sessions/{session_id}/messages", { ...inSession(session), body }),
    );
    const sent = useOutbox.getState()[session];
    if (sent && !sent.id && sent.row.text === body.text)
      useOutbox.setState({ [session]: { ...sent, id: message.id } });
    refreshSession(session);
  } catch (error) {
    useOutbox.setState({ [session]: undefined });
    throw error;
  }
}

/** A message that cannot be sent goes back to the composer. */
export async function send(session: string, text: string) {
  const picks = picksOf(session);
  unpick(session, picks);
  const after = readyAfter.get(session);
  if (after !== undefined) {
    const uploads = cache.getQueryData<SessionDetail>(["session", session])?.attachments ?? [];
    const unsent = uploads.filter((upload) => !upload.message_id).map((upload) => upload.path);
    readyAfter.delete(session);
    showSent(session, { text, ...picks }, unsent, after);
  }
  try {
    await post(session, { text, ...picks });
  } catch (error) {
    restoreDraft(session, text);
    pick(session, picks);
    noticeLogout(error);
    toast.error((error as Error).message);
  }
}

/** Each message is in one place: the transcript, `outgoing` or `queue`. */
export function useOutgoing({ id, queue: waiting, status }: SessionDetail, view: View) {
  const sent = useOutbox((outbox) => outbox[id]);
  const { rows } = view.main;
  const lastSaid = rows.findLast((row) => row.kind === "user" || row.kind === "undone")?.key ?? 0;
  const outgoing = sent && lastSaid <= sent.after ? sent : undefined;
  const isOutgoing = (message: QueuedMessage) =>
    outgoing?.id ? message.id === outgoing.id : message.text === outgoing?.row.text;
  const asking = rows.at(-1)?.kind === "question";
  const queue = waiting.filter(
    (message) => !view.started.has(message.id) && !isOutgoing(message) && (asking || !message.answer),
  );

  const ready = !outgoing && (asking || (!view.began && !queue.length));
  useEffect(() => {
    if (ready) readyAfter.set(id, view.seq);
    return () => void readyAfter.delete(id);
  }, [id, ready, view.seq]);

  const overdue = !!sent && (!outgoing || (!!sent.id && status !== "running"));
  useEffect(() => {
    if (!overdue) return;
    const timer = setTimeout(() => {
      if (useOutbox.getState()[id] === sent) useOutbox.setState({ [id]: undefined });
    }, PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [id, overdue, sent]);

  return { outgoing: outgoing?.row, queue };
}

import { useEffect, useRef } from "react";
import { toast } from "sonner";
import { navigate } from "wouter/use-browser-location";
import { answer, api, inSession } from "@/api/client";
import type { Session } from "@/api/types";
import { isWatched, useWatched } from "@/ui/browser";
import { MARKS } from "./Mark";
import { refreshSession, titleOf, useSessionList } from "./queries";

export const notificationPermission = (): NotificationPermission | "unavailable" =>
  "Notification" in window && isSecureContext ? Notification.permission : "unavailable";

/** Browsers only ask in answer to a click or a key. */
export async function askToNotify() {
  if (notificationPermission() === "default") await Notification.requestPermission();
}

function announce(session: Session, news: string) {
  const place = `/sessions/${session.id}`;
  if (isWatched() && location.pathname === place) return;
  try {
    if (notificationPermission() === "granted") {
      // The tag lets several open tabs raise one notification between them.
      const tag = `${session.id} ${session.updated_at}`;
      const notification = new Notification(news, { body: titleOf(session), tag, icon: "/icon.svg" });
      notification.onclick = () => {
        window.focus();
        navigate(place);
        notification.close();
      };
      return;
    }
  } catch {
    // Phones allow notifications from a service worker only.
  }
  if (location.pathname === place) return;
  toast(news, { description: titleOf(session), action: { label: "Open", onClick: () => navigate(place) } });
}

/** Polls the list, and announces what has come to need attention since the page was opened. */
export function useNotifications() {
  const sessions = useSessionList("", true).data;
  const latest = useRef<number>(undefined);
  const marks = useRef(new Map<string, Session["attention"]>());
  useEffect(() => {
    if (!sessions) return;
    const since = latest.current;
    for (const session of sessions) {
      const { id, attention } = session;
      const updated = since !== undefined && Date.parse(session.updated_at) > since;
      // Asking for approval does not move `updated_at`, so there it is the mark that is news.
      const asks = attention === "approval" && marks.current.has(id);
      if (attention && (asks ? marks.current.get(id) !== attention : updated)) {
        announce(session, MARKS[attention].label);
      }
      marks.current.set(id, attention);
    }
    latest.current = Math.max(since ?? 0, ...sessions.map((session) => Date.parse(session.updated_at)));
  }, [sessions]);
}

/** Clears the session's mark once its page is in front of the user. */
export function useMarkSeen({ id, attention, updated_at }: Session) {
  const unseen = useWatched() && attention && updated_at;
  useEffect(() => {
    if (!unseen) return;
    answer(api.POST("/api/sessions/{session_id}/seen", inSession(id))).then(
      () => refreshSession(id),
      () => {}, // the mark stays until the next look
    );
  }, [id, unseen]);
}

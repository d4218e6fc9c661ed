import { useEffect, useRef, useState } from "react";
import { cache, noticeLogout, refresh } from "@/api/cache";
import { hasStatus } from "@/api/client";
import type { StreamItem } from "@/api/types";
import { useVisible } from "@/ui/browser";
import { dropDrafts, fold } from "./fold";
import { follow } from "./stream";
import { EMPTY_VIEW, type View } from "./view";

const REFETCH_MS = 300;

/** The session's view, kept up to date. A hidden tab gives its connection back, and catches up later. */
export function useView(id: string) {
  const [view, setView] = useState(() => cache.getQueryData<View>(["view", id]));
  const [connected, setConnected] = useState(true);
  const latest = useRef(view ?? EMPTY_VIEW);
  const visible = useVisible();

  useEffect(() => {
    if (!visible) return;
    const leave = new AbortController();
    const due = new Set<string>();
    const refetchSoon = (key: string) => {
      if (due.has(key)) return;
      due.add(key);
      setTimeout(async () => {
        // A fetch in flight may have missed the change, and cancelling it could starve a slow link.
        const queryKey = key === "sessions" ? [key] : [key, id];
        if (cache.isFetching({ queryKey }))
          await cache.refetchQueries({ queryKey, type: "active" }, { cancelRefetch: false });
        due.delete(key);
        cache.invalidateQueries({ queryKey });
      }, REFETCH_MS);
    };
    follow(
      id,
      {
        after: () => latest.current.seq,
        onItems(items, first) {
          const news = first && !latest.current.seq ? [] : items; // history makes nothing stale
          latest.current = fold(first ? dropDrafts(latest.current) : latest.current, items);
          setView(latest.current);
          setConnected(true);
          for (const key of [...(first ? ["session"] : []), ...news.flatMap(madeStale)]) refetchSoon(key);
        },
        onBreak(error) {
          setConnected(false);
          noticeLogout(error);
          if (hasStatus(error, 404)) refresh("session", id);
        },
      },
      leave.signal,
    );
    return () => {
      leave.abort();
      if (latest.current.seq) cache.setQueryData(["view", id], latest.current); // so that coming back is instant
    };
  }, [id, visible]);

  return { view, connected };
}

/** The queries that an item may have put out of date. */
function madeStale(item: StreamItem): string[] {
  if (["turn_finished", "turns_undone", "undo_reverted"].includes(item.type))
    return ["session", "sessions", "workspace", "pages", "turns"];
  if (item.type === "user_message" || item.type.startsWith("question_")) return ["session", "sessions"];
  if (["tool_result", "artifacts_checked", "changed"].includes(item.type)) return ["session", "workspace"];
  return "seq" in item ? ["session"] : [];
}

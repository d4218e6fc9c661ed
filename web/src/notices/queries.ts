import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useLocation } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { useUser } from "@/entry/account";

export const POLL_MS = 10_000;

export const unreadQuery = {
  queryKey: ["notices", "unread"],
  queryFn: () => answer(api.GET("/api/notices/unread")),
  staleTime: POLL_MS,
};

export const markRead = (body: Schemas["NoticesRead"]) =>
  answer(api.POST("/api/notices/read", { body })).then(() => refresh("notices"));

/** Polls the count. Coming to a page, by whatever way, reads the notices that lead to it. */
export function useInbox() {
  const [link] = useLocation();
  const { data } = useQuery({ ...unreadQuery, refetchInterval: POLL_MS, enabled: useUser().sandbox_on });
  const loaded = data !== undefined;
  // Not when the count changes: one that arrives at an unattended screen has not been read.
  useEffect(() => {
    if (data?.count && link !== "/") markRead({ link }).catch(() => {}); // they stay unread
  }, [link, loaded]);
}

import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { noticeLogout } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { useVisible } from "@/ui/browser";

const RETRY_MS = 2000;

export type Live = ReturnType<typeof useLiveApp>;

/** Runs a session's app and follows its changes. A hidden tab stops asking, so that the sandbox can sleep. */
export function useLiveApp(session: string, path: string) {
  const [state, setState] = useState<Schemas["AppState"]>();
  const [error, setError] = useState<Error>();
  const [reloads, setReloads] = useState(0);
  const params = { path: { session_id: session }, query: { path } };
  const restart = useMutation({
    mutationFn: () => answer(api.POST("/api/sessions/{session_id}/app/restart", { params })),
    onSuccess: setState,
  });
  const watching = useVisible() && !restart.isPending;

  useEffect(() => {
    if (!watching) return;
    const leave = new AbortController();
    const { signal } = leave;
    async function watch() {
      let version = "";
      while (!signal.aborted) {
        try {
          const params = { path: { session_id: session }, query: { path, version } };
          const news = await answer(api.GET("/api/sessions/{session_id}/app", { params, signal }));
          version = news.version ?? "";
          setState(news);
          setError(undefined);
        } catch (problem) {
          if (signal.aborted) return;
          version = "";
          noticeLogout(problem);
          setError(problem as Error);
          await new Promise((resume) => setTimeout(resume, RETRY_MS));
        }
      }
    }
    watch();
    return () => leave.abort();
  }, [session, path, watching]);

  return {
    state,
    error,
    restart,
    version: state?.status === "ready" ? `${state.version} ${reloads}` : null,
    reload: () => setReloads(reloads + 1),
    getTicket: (resume: boolean) =>
      answer(
        api.POST("/api/sessions/{session_id}/app/ticket", { params: { ...params, query: { path, resume } } }),
      ),
  };
}

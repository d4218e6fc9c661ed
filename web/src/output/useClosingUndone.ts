import { useEffect } from "react";
import { api } from "@/api/client";
import { currentPlace, type Output } from "./place";

/** Goes back to the list when an undo has taken away the file that is open. `undo` changes with each one. */
export function useClosingUndone(session: string, undo: number | undefined, go: Output["go"]) {
  useEffect(() => {
    const path = currentPlace()?.file;
    if (undo === undefined || !path) return;
    const leaving = new AbortController();
    const params = { path: { session_id: session }, query: { path } };
    api.GET("/api/sessions/{session_id}/preview/text", { params, signal: leaving.signal }).then(
      ({ response }) => {
        const place = currentPlace();
        if (response.status === 404 && place?.file === path) go({ ...place, file: undefined, at: undefined });
      },
      () => {}, // the preview reports it
    );
    return () => leaving.abort();
  }, [session, undo, go]);
}

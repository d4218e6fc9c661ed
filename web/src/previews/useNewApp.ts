import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { View } from "@/conversation/view";
import { kindOf } from "@/output/kinds";
import { artifactsQuery } from "@/output/queries";

const suggestsApp = (path: string) =>
  path.includes("outputs") && ["Code", "File"].includes(kindOf(path).name);

/** Calls `onMade` once for each app that a turn makes while this page is open. */
export function useNewApp(session: string, view: View | undefined, onMade: (path: string) => void) {
  const [before, setBefore] = useState<{ seq: number; made: Set<string> }>();
  if (view && !before) {
    const outputs = view.main.rows.flatMap((row) => (row.kind === "ending" ? row.event.outputs : []));
    setBefore({ seq: view.seq, made: new Set(outputs) });
  }
  // Listing wakes the sandbox and runs a script in it, so it waits for a reason.
  const files = view?.files;
  const likely = useMemo(() => [...(files ?? [])].some(suggestsApp), [files]);
  const active = !!view && !!before && view.seq > before.seq;
  const { data } = useQuery({ ...artifactsQuery(session), enabled: active && likely });
  const tell = useEffectEvent(onMade);
  useEffect(() => {
    if (!active) return;
    const fresh = data?.entries.filter(({ kind, path }) => kind === "app" && !before.made.has(path)) ?? [];
    for (const { path } of fresh) before.made.add(path);
    if (fresh[0]) tell(fresh[0].path);
  }, [active, before, data]);
}

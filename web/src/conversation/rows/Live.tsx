import { CirclePause } from "lucide-react";
import { useDeferredValue } from "react";
import { Markdown } from "@/markdown/Markdown";
import { useSeat } from "@/spaces/seat";
import { Spinner } from "@/ui/States";
import { useConversation } from "../context";
import type { Thread } from "../view";

/** The end of a transcript while its agent works: the reply so far, or a sign of life. */
export function Live({ thread: { draft, rows } }: { thread: Thread }) {
  const text = useDeferredValue(draft.text);
  const inCall = rows.slice(-20).some((row) => row.kind === "call" && !row.result);
  const { other } = useSeat();
  if (useConversation().blocked) {
    return (
      <p role="status" className="flex min-h-7 items-center gap-2 font-medium text-warn">
        <CirclePause className="size-3.5" />{" "}
        {other ? `Waiting for ${other} to approve` : "Waiting for your approval"}
      </p>
    );
  }
  if (inCall && !draft.status) return null; // a result may be waiting to be saved
  return (
    <div data-row="draft">
      {draft.text && (
        <div className="py-2">
          <Markdown text={text} />
        </div>
      )}
      <p role="status" className="flex gap-2 py-1 font-medium wrap-anywhere text-muted">
        <Spinner className="mt-0.75 size-3.5 text-faint" />
        {draft.status || (draft.thinking && !draft.text ? "Thinking" : "Working")}
      </p>
      {draft.thinking && !draft.text && (
        <div className="mt-1 flex max-h-25 flex-col-reverse overflow-hidden border-l-2 pl-3 sm:ml-5.5">
          <p className="wrap-anywhere whitespace-pre-wrap text-muted">{draft.thinking.slice(-1500).trim()}</p>
        </div>
      )}
    </div>
  );
}

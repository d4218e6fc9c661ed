import { useMutation } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { answer, api, inSession } from "@/api/client";
import type { SessionDetail } from "@/api/types";
import { modelName, useModels } from "@/models/queries";
import { ModePickers, type Modes } from "@/modes/ModePickers";
import { nameOf } from "@/output/paths";
import { refreshSession } from "@/sessions/queries";
import { useSeat } from "@/spaces/seat";
import { Button } from "@/ui/Button";
import { useShortcut } from "@/ui/browser";
import { Chip } from "./Chip";
import { Composer } from "./Composer";
import { setDraft } from "./drafts";
import { send } from "./sending";

type Props = { session: SessionDetail; underWay: boolean; asking: boolean };

export function SessionComposer({ session, underWay, asking }: Props) {
  const { id } = session;
  const onSettled = () => refreshSession(id);
  const stop = useMutation({
    mutationFn: () => answer(api.POST("/api/sessions/{session_id}/interrupt", inSession(id))),
    onSettled,
  });
  const detach = useMutation({
    mutationFn: (attachment_id: string) =>
      answer(
        api.DELETE("/api/sessions/{session_id}/attachments/{attachment_id}", {
          params: { path: { session_id: id, attachment_id } },
        }),
      ),
    onSettled,
  });
  const change = useMutation({
    mutationFn: (body: Modes) => answer(api.PATCH("/api/sessions/{session_id}", { ...inSession(id), body })),
    onSettled,
  });
  const stopping = stop.isPending || session.stopping;
  const { other } = useSeat(); // a stray key must not stop a colleague's turn
  useShortcut("escape", () => !other && underWay && !stop.isPending && stop.mutate());
  const offer = useModels().data?.find((each) => each.id === session.model);
  const queueing = underWay && !asking;

  return (
    <Composer
      target={id}
      placeholder={
        asking ? "Type your answer" : queueing ? "Queue a follow-up" : "Ask for a change, or the next thing"
      }
      sendLabel={queueing ? "Add to the queue" : "Send"}
      onSend={(text) => {
        setDraft(id, "");
        send(id, text);
      }}
      chips={session.attachments
        .filter((upload) => !upload.message_id)
        .map(({ id, path, size }) => (
          <Chip key={id} name={nameOf(path)} size={size} onRemove={() => detach.mutate(id)} />
        ))}
      model={
        <span title="A session keeps the model that it starts with" className="truncate px-2 text-faint">
          {offer ? modelName(offer) : session.model}
        </span>
      }
      modes={
        <ModePickers
          permission={session.permission_mode}
          network={session.network}
          onChange={change.mutate}
        />
      }
      actions={
        underWay && (
          <Button
            aria-label="Stop"
            aria-keyshortcuts={other ? undefined : "Escape"}
            busy={stopping}
            onClick={() => stop.mutate()}
          >
            {!stopping && <Square className="size-3 fill-current" />}
            Stop
            {!other && (
              <kbd className="font-sans text-xs font-normal text-faint pointer-coarse:hidden before:content-['Esc']" />
            )}
          </Button>
        )
      }
    />
  );
}

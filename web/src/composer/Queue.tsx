import { useMutation } from "@tanstack/react-query";
import { Blocks, Clock, CornerDownRight, type LucideIcon, Pencil, ScrollText, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import TextArea from "react-textarea-autosize";
import { answer, api } from "@/api/client";
import type { QueuedMessage, SessionDetail } from "@/api/types";
import { useAppTitles } from "@/apps/queries";
import { WaitsFor } from "@/directories/Whereabouts";
import { useUser } from "@/entry/account";
import { refreshSession } from "@/sessions/queries";
import { useSeat } from "@/spaces/seat";
import { counted } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Actions } from "@/ui/Dialog";
import { meansSend } from "./Composer";
import { restoreDraft } from "./drafts";

const ROUTE = "/api/sessions/{session_id}/messages/{message_id}";

export function Queue({ session, messages }: { session: SessionDetail; messages: QueuedMessage[] }) {
  if (!messages.length) return null;
  return (
    <>
      {session.status === "queued" && session.waits_for && <WaitsFor id={session.waits_for} />}
      {session.place_in_line !== null && !session.waits_for && (
        <p role="status" className="flex min-h-9 items-center gap-2 px-3 text-muted">
          <Clock className="text-faint" /> Waiting for the server to have room: number {session.place_in_line}{" "}
          in line
        </p>
      )}
      <ul aria-label="Queued messages" className="divide-y">
        {messages.map((message) => (
          <Queued key={message.id} session={session.id} message={message} />
        ))}
      </ul>
    </>
  );
}

function Named({ icon: Icon, names }: { icon: LucideIcon; names: string[] }) {
  if (!names.length) return null;
  return (
    <span className="flex max-w-1/4 items-center gap-1 text-xs text-accent">
      <Icon className="size-3.5" />
      <span className="truncate">{names.join(", ")}</span>
    </span>
  );
}

function Queued({ session, message }: { session: string; message: QueuedMessage }) {
  const [edited, setEdited] = useState<string>();
  const titleOf = useAppTitles();
  const { shared, space, nameOf } = useSeat();
  const mine = useUser().id === message.sender_id || !shared;
  const params = { path: { session_id: session, message_id: message.id } };
  const onSettled = () => refreshSession(session);
  const close = () => {
    setEdited(undefined);
    document.getElementById("composer")?.focus();
  };
  const save = useMutation({
    mutationFn: (text: string) => answer(api.PATCH(ROUTE, { params, body: { text } })),
    onSuccess: () => onSettled().then(close),
  });
  const withdraw = useMutation({ mutationFn: () => answer(api.DELETE(ROUTE, { params })), onSettled });

  // If its turn starts in the middle of an edit, the new words go to the composer.
  const unsaved = useRef("");
  unsaved.current = edited && edited !== message.text && !save.isPending ? edited : "";
  useEffect(() => () => void (unsaved.current && restoreDraft(session, unsaved.current)), [session]);

  if (edited === undefined) {
    return (
      <li className="flex min-h-9 items-center gap-2 pr-1 pl-3">
        <CornerDownRight className="text-faint" />
        <span className="flex-1 truncate">{message.text}</span>
        <Named icon={ScrollText} names={message.skills} />
        <Named icon={Blocks} names={message.apps.map(titleOf)} />
        <span className="shrink-0 text-xs text-faint">
          {message.attachments.length > 0 && `${counted(message.attachments.length, "file")} · `}Queued
          {!mine && ` by ${nameOf(message.sender_id)}`}
        </span>
        <div className="flex">
          {mine && (
            <IconButton label="Edit" onClick={() => setEdited(message.text)}>
              <Pencil className="size-3.5" />
            </IconButton>
          )}
          {(mine || space?.role === "owner") && (
            <IconButton label="Withdraw" disabled={withdraw.isPending} onClick={() => withdraw.mutate()}>
              <X className="size-3.5" />
            </IconButton>
          )}
        </div>
      </li>
    );
  }
  return (
    <li className="p-2">
      <TextArea
        aria-label="Queued message"
        autoFocus
        maxRows={6}
        value={edited}
        onFocus={({ target }) => target.setSelectionRange(edited.length, edited.length)}
        onChange={(event) => setEdited(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Escape" && !meansSend(event)) return;
          event.preventDefault();
          if (event.key === "Escape") close();
          else if (edited.trim()) save.mutate(edited);
        }}
        className="mb-1 block w-full resize-none rounded-md border border-edge bg-surface px-2.5 py-1.5"
      />
      <Actions>
        <Button look="quiet" onClick={close}>
          Cancel
        </Button>
        <Button busy={save.isPending} disabled={!edited.trim()} onClick={() => save.mutate(edited)}>
          Save
        </Button>
      </Actions>
    </li>
  );
}

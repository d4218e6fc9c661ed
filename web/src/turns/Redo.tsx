import { useMutation } from "@tanstack/react-query";
import { Redo2 } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { answer, api, hasStatus, inSession } from "@/api/client";
import type { UserRow } from "@/conversation/view";
import { useWorkspace } from "@/output/workspace";
import { Button } from "@/ui/Button";
import { isTouch } from "@/ui/browser";
import { Actions, Dialog } from "@/ui/Dialog";
import { LaterEdits, type Ruling } from "./LaterEdits";
import { withdrawOffer } from "./offering";

export function Redo({ request }: { request: UserRow | undefined }) {
  const { session } = useWorkspace();
  /** A redo has no plan to ask for, so it is its refusal that names the files edited since. */
  const [refusal, setRefusal] = useState<string>();
  const [ruling, setRuling] = useState<Ruling>();
  const redo = useMutation({
    mutationFn: (on_conflict: Ruling | "refuse") =>
      answer(api.POST("/api/sessions/{session_id}/redo", { ...inSession(session), body: { on_conflict } })),
    meta: { inline: true },
    onSuccess() {
      if (request) withdrawOffer(session, request);
      if (!isTouch()) document.getElementById("composer")?.focus();
    },
    onError(error) {
      setRuling(undefined);
      if (hasStatus(error, 409) && error.message.includes("changed again")) setRefusal(error.message);
      else toast.error(error.message);
    },
  });
  const close = () => setRefusal(undefined);
  return (
    <>
      <Button look="quiet" className="-mr-2" busy={redo.isPending} onClick={() => redo.mutate("refuse")}>
        {!redo.isPending && <Redo2 className="size-3.5" />} Redo
      </Button>
      {refusal && (
        <Dialog title="Redo over later edits?" onClose={close}>
          <div className="flex flex-col gap-4">
            <p className="wrap-anywhere text-muted">{refusal}</p>
            <LaterEdits chosen={ruling} onChoose={setRuling} overwriting="The edits are lost." />
            <Actions>
              <Button onClick={close}>Cancel</Button>
              <Button
                look={ruling === "overwrite" ? "danger" : "primary"}
                busy={redo.isPending}
                disabled={!ruling}
                onClick={() => ruling && redo.mutate(ruling)}
              >
                Redo
              </Button>
            </Actions>
          </div>
        </Dialog>
      )}
    </>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { ApiError, answer, api, hasStatus, inSession } from "@/api/client";
import type { Schemas } from "@/api/types";
import type { UserRow } from "@/conversation/view";
import { counted } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { isTouch } from "@/ui/browser";
import { Actions, Dialog } from "@/ui/Dialog";
import { Loaded, Problem } from "@/ui/States";
import { FileName } from "./FileName";
import { LaterEdits, type Ruling } from "./LaterEdits";
import { Listed } from "./Listed";
import { offerBack } from "./offering";
import { planQuery } from "./queries";
import { Request } from "./Request";

const FATES = { added: "Restore", changed: "Revert", removed: "Remove" };

type Props = { session: string; request: UserRow; onClose: () => void };

export function UndoDialog({ session, request, onClose }: Props) {
  const query = useQuery(planQuery(session, request.key));
  const { turns = 1, conflicts = [] } = query.data ?? {};
  const [ruling, setRuling] = useState<Ruling>();
  const undo = useMutation({
    async mutationFn() {
      if (ruling === "overwrite") {
        // The server would also overwrite what was edited while this was being read.
        const { data } = await query.refetch({ throwOnError: true });
        if (data?.conflicts.some((path) => !conflicts.includes(path)))
          throw new ApiError(409, {
            detail: "Nothing was done, since more files have been edited. Choose again.",
          });
      }
      const body = { turn: request.key, on_conflict: ruling ?? "refuse" } as const;
      return answer(api.POST("/api/sessions/{session_id}/undo", { ...inSession(session), body }));
    },
    meta: { inline: true },
    onSuccess() {
      offerBack(session, request);
      onClose();
    },
    async onError(error) {
      if (!hasStatus(error, 409)) return;
      setRuling(undefined);
      await query.refetch();
    },
  });
  return (
    <Dialog
      title={turns > 1 ? `Undo ${turns} turns?` : "Undo this turn?"}
      thenFocus={isTouch() ? undefined : "composer"}
      onClose={onClose}
    >
      <Loaded query={query}>
        {(plan) => (
          <div className="flex flex-col gap-4">
            <div className="flex flex-col gap-2">
              <p className="text-muted">The conversation and the files go back to before this message:</p>
              <Request text={request.text} />
            </div>
            <Files plan={plan} ruling={ruling} />
            <Listed title="Cannot be taken back" items={plan.outside} />
            {conflicts.length > 0 && (
              <div className="flex flex-col gap-2">
                <Listed title="Edited again since" items={conflicts} />
                <LaterEdits
                  chosen={ruling}
                  onChoose={(chosen) => {
                    setRuling(chosen);
                    if (!undo.isPending) undo.reset();
                  }}
                  overwriting="They go back with the rest. Redo brings the edits back."
                />
              </div>
            )}
            <p className="text-xs text-faint">You can redo until you send another message.</p>
            <div className="sticky -bottom-px -mx-5 -mt-2 -mb-5 flex flex-col gap-2 bg-raised px-5 pt-2 pb-5">
              <Problem error={undo.error} />
              <Actions>
                <Button onClick={onClose}>Cancel</Button>
                <Button
                  look={ruling === "overwrite" ? "danger" : "primary"}
                  busy={undo.isPending}
                  disabled={conflicts.length > 0 && !ruling}
                  onClick={() => undo.mutate()}
                >
                  Undo {counted(turns, "turn")}
                </Button>
              </Actions>
            </div>
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

function Files({
  plan: { files, file_count, conflicts },
  ruling,
}: {
  plan: Schemas["UndoPlan"];
  ruling?: Ruling;
}) {
  if (!file_count) return <p className="text-muted">No files need to change.</p>;
  const rest = file_count - files.length;
  return (
    <div>
      <p className="mb-1.5 font-medium">{counted(file_count, "file")}</p>
      <ul aria-label="Files" tabIndex={0} className="max-h-48 overflow-y-auto rounded-lg border py-1">
        {files.map((file) => (
          <li key={file.path} className="flex h-7 items-center gap-2 px-3">
            <FileName file={file} />
            {conflicts.includes(file.path) && ruling !== "overwrite" ? (
              <span className="text-xs text-warn">{ruling ? "Keep" : "Edited since"}</span>
            ) : (
              <span className="text-xs text-faint">{FATES[file.change]}</span>
            )}
          </li>
        ))}
        {rest > 0 && <li className="px-3 py-1 text-faint">and {counted(rest, "more file")}</li>}
      </ul>
    </div>
  );
}

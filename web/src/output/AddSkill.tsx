import { useMutation } from "@tanstack/react-query";
import { Check, Plus } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api, hasStatus } from "@/api/client";
import { useSeat } from "@/spaces/seat";
import { Button } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { useWorkspace } from "./workspace";

export function AddSkill({ path }: { path: string }) {
  const { session } = useWorkspace();
  const [clash, setClash] = useState<string>();
  const add = useMutation({
    mutationFn: (replace: boolean) =>
      answer(
        api.POST("/api/sessions/{session_id}/skills", {
          params: { path: { session_id: session }, query: { path, replace } },
        }),
      ),
    meta: { inline: true },
    onSuccess(skills) {
      setClash(undefined);
      for (const { name, problem } of skills)
        if (problem) toast.error(`${name} was added, but cannot be used yet. ${problem}`);
      refresh("skills");
    },
    onError: (error, replace) =>
      hasStatus(error, 409) && !replace ? setClash(error.message) : void toast.error(error.message),
  });
  if (useSeat().readOnly) return null;
  const Icon = add.isSuccess ? Check : Plus;
  return (
    <>
      <Button look="quiet" busy={add.isPending} disabled={add.isSuccess} onClick={() => add.mutate(false)}>
        {!add.isPending && <Icon className="size-3.5" />} {add.isSuccess ? "Added" : "Add to my Skills"}
      </Button>
      {clash && (
        <Confirm
          title="Replace your Skill?"
          action="Replace"
          busy={add.isPending}
          onConfirm={() => add.mutate(true)}
          onClose={() => setClash(undefined)}
        >
          {clash}
        </Confirm>
      )}
    </>
  );
}

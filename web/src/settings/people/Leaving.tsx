import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { counted } from "@/text/quantities";
import { Confirm, Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Form } from "@/ui/Form";
import { Loaded, Problem } from "@/ui/States";
import { MemberChoices } from "./MemberChoices";
import { type Member, ofUser, refreshPeople } from "./queries";

type Props = { member: Member; onClose: () => void };

const inWords = (held: Schemas["Held"][]) =>
  new Intl.ListFormat("en").format(held.map(({ count, noun }) => counted(count, noun)));

const useHoldings = (member: Member) =>
  useQuery({
    queryKey: ["holdings", member.id],
    queryFn: () => answer(api.GET("/api/admin/users/{user_id}/holdings", ofUser(member))),
    gcTime: 0,
  });

export function Deactivate({ member, onClose, onHolds }: Props & { onHolds: () => void }) {
  const held = useHoldings(member).data ?? [];
  const deactivate = useMutation({
    mutationFn: () => answer(api.POST("/api/admin/users/{user_id}/deactivate", ofUser(member))),
    onSuccess: () => refreshPeople().then(held.length ? onHolds : onClose),
  });
  return (
    <Confirm
      title={`Deactivate ${member.email}?`}
      action="Deactivate"
      busy={deactivate.isPending}
      onConfirm={deactivate.mutate}
      onClose={onClose}
    >
      They are logged out, their API tokens stop working for good, and their running turns and sandboxes end.
      {held.length > 0 && ` Their ${inWords(held)} will be paused until somebody takes over.`} Their sessions
      and files are kept, and you can reactivate them.
    </Confirm>
  );
}

export function Erase({ member, onClose }: Props) {
  const held = useHoldings(member).data ?? [];
  const erase = useMutation({
    mutationFn: () => answer(api.DELETE("/api/admin/users/{user_id}", ofUser(member))),
    onSuccess() {
      onClose();
      refreshPeople();
    },
  });
  return (
    <Confirm
      title={`Erase ${member.email}?`}
      action="Erase"
      busy={erase.isPending}
      onConfirm={erase.mutate}
      onClose={onClose}
    >
      Their account, sessions, files, Skills and knowledge sources are deleted, which cannot be undone.
      {held.length > 0 && ` So are their ${inWords(held)}, unless you hand those over first.`}
    </Confirm>
  );
}

export function HandOver({ member, onClose }: Props) {
  const holdings = useHoldings(member);
  const [heir, setHeir] = useState<string[]>([]);
  const hand = useMutation({
    mutationFn: async (to?: string) => {
      if (!to) throw new Error("Choose who takes over.");
      return answer(api.POST("/api/admin/users/{user_id}/hand-over", { ...ofUser(member), body: { to } }));
    },
    meta: { inline: true },
    onSuccess(moved) {
      toast.success(`Handed over ${inWords(moved) || "nothing"}.`);
      onClose();
    },
  });
  return (
    <Dialog title={`Hand over from ${member.email}`} onClose={onClose}>
      <Loaded query={holdings}>
        {(held) =>
          held.length ? (
            <Form onSubmit={() => hand.mutate(heir[0])}>
              <p className="text-muted">
                Paused: {inWords(held)}. Shared apps run again at the same links. Schedules wait for their new
                owner to resume them. Conversations, grants and App connections stay behind.
              </p>
              <MemberChoices
                legend="Who takes over"
                type="radio"
                among={{ only: "active" }}
                note={(each) => !each.sandbox_on && "Sandbox is off"}
                unfit={(each) => !each.sandbox_on}
                chosen={heir}
                onChange={setHeir}
              />
              <Problem error={hand.error} />
              <SubmitOrCancel action="Hand over" busy={hand.isPending} onClose={onClose} />
            </Form>
          ) : (
            <p className="text-muted">They have no schedules or shared apps to hand over.</p>
          )
        }
      </Loaded>
    </Dialog>
  );
}

import { useMutation } from "@tanstack/react-query";
import { UserRound } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { formatMoment } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { ListRow } from "@/ui/List";
import { Badge, Empty } from "@/ui/States";
import { SearchedList } from "../SearchedList";
import { Section } from "../Section";
import type { Settings } from "./queries";

export function Connected({ app }: { app: Settings }) {
  const path = { app_id: app.id };
  return (
    <Section title="Members" lead="Those who have connected their own account.">
      <SearchedList
        label="Search members"
        queryKey={["apps", "members", app.id]}
        load={(query) => answer(api.GET("/api/admin/apps/{app_id}/connections", { params: { path, query } }))}
        row={(member) => <Row key={member.user_id} app={app} member={member} />}
        empty={<Empty icon={UserRound} title="Nobody has yet" />}
      />
    </Section>
  );
}

function Row({ app, member }: { app: Settings; member: Schemas["ConnectedMember"] }) {
  const { user_id, email, account, expired, connected_at } = member;
  const [asking, setAsking] = useState(false);
  const params = { path: { app_id: app.id, user_id } };
  const disconnect = useMutation({
    mutationFn: () => answer(api.DELETE("/api/admin/apps/{app_id}/connections/{user_id}", { params })),
    onSuccess: () => refresh("apps"),
  });
  return (
    <ListRow
      icon={UserRound}
      title={email}
      detail={`${account && `${account} · `}since ${formatMoment(connected_at)}`}
    >
      {expired && <Badge>Expired</Badge>}
      <Button look="quiet" aria-label={`Disconnect ${email}`} onClick={() => setAsking(true)}>
        Disconnect
      </Button>
      {asking && (
        <Confirm
          title={`Disconnect ${email}?`}
          action="Disconnect"
          busy={disconnect.isPending}
          onConfirm={disconnect.mutate}
          onClose={() => setAsking(false)}
        >
          Quor forgets their credential for {app.title}. They can connect again.
        </Confirm>
      )}
    </ListRow>
  );
}

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Ellipsis, Mail, Plus, Send, Trash2 } from "lucide-react";
import { useState } from "react";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { formatMoment } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { useSettled } from "@/ui/browser";
import { SearchField } from "@/ui/Form";
import { List, ListRow } from "@/ui/List";
import { Menu, MenuItem } from "@/ui/Menu";
import { Badge, Empty, Loaded } from "@/ui/States";
import { Paging } from "../Paging";
import { Section } from "../Section";
import { Invite } from "./Invite";
import { Links } from "./Links";
import { refreshPeople, useOffset } from "./queries";

const PAGE = 50;
const ofInvitation = (id: string) => ({ params: { path: { invitation_id: id } } });

export function Invitations() {
  const [inviting, setInviting] = useState(false);
  const [typed, setTyped] = useState("");
  const search = useSettled(typed.trim(), 200);
  const [offset, onOffset] = useOffset(search);
  const query = useQuery({
    queryKey: ["invitations", search, offset],
    queryFn: () =>
      answer(api.GET("/api/admin/invitations", { params: { query: { search, offset, limit: PAGE + 1 } } })),
    placeholderData: keepPreviousData,
  });
  // Not the row's, since a renewed invitation moves to the first page.
  const resend = useMutation({
    mutationFn: (id: string) =>
      answer(api.POST("/api/admin/invitations/{invitation_id}/resend", ofInvitation(id))),
    onSettled: refreshPeople,
  });
  const found = query.data?.length ?? 0;
  return (
    <Section
      title="Invitations"
      lead="People who have been invited, and have not joined yet."
      action={
        <Button onClick={() => setInviting(true)}>
          <Plus /> Invite people
        </Button>
      }
    >
      {(found > 0 || typed || search) && (
        <SearchField label="Search invitations" maxLength={200} value={typed} onSearch={setTyped} />
      )}
      <Loaded query={query}>
        {(invitations) =>
          found ? (
            <List>
              {invitations.slice(0, PAGE).map((each) => (
                <Row key={each.id} invitation={each} onResend={() => resend.mutate(each.id)} />
              ))}
            </List>
          ) : (
            <div className="rounded-lg border">
              <Empty icon={Mail} title={search ? "No invitation matches" : "No open invitations"}>
                {!search && "Each person gets a link with which to create their own account."}
              </Empty>
            </div>
          )
        }
      </Loaded>
      <Paging {...{ offset, onOffset }} size={PAGE} shown={Math.min(found, PAGE)} more={found > PAGE} />
      {inviting && <Invite onClose={() => setInviting(false)} />}
      {resend.data && (
        <Links title="Invited again" life="7 days" links={[resend.data]} onClose={resend.reset} />
      )}
    </Section>
  );
}

function Row({ invitation, onResend }: { invitation: Schemas["Invitation"]; onResend: () => void }) {
  const { id, email, role, inviter, expires_at } = invitation;
  const expired = new Date(expires_at) < new Date();
  const revoke = useMutation({
    mutationFn: () => answer(api.DELETE("/api/admin/invitations/{invitation_id}", ofInvitation(id))),
    onSettled: refreshPeople,
  });
  const detail = `Invited by ${inviter}${expired ? "" : ` · until ${formatMoment(expires_at)}`}`;
  return (
    <ListRow icon={Mail} title={email} detail={detail}>
      {expired && <Badge>Expired</Badge>}
      {role === "admin" && <Badge>Admin</Badge>}
      <Menu
        align="end"
        trigger={
          <IconButton label={`Manage the invitation to ${email}`}>
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuItem onSelect={onResend}>
          <Send /> Resend with a new link
        </MenuItem>
        <MenuItem danger onSelect={() => revoke.mutate()}>
          <Trash2 /> Revoke
        </MenuItem>
      </Menu>
    </ListRow>
  );
}

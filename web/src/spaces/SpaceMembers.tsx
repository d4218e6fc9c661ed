import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronDown, UserMinus, UserPlus, UserRound } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { useUser } from "@/entry/account";
import { Section } from "@/settings/Section";
import { Button } from "@/ui/Button";
import { Confirm, Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Choice, Field, Form, SearchField } from "@/ui/Form";
import { List, ListRow } from "@/ui/List";
import { Menu, MenuChoice, MenuChoices, MenuItem, MenuSeparator } from "@/ui/Menu";
import { Badge, Loaded, Problem } from "@/ui/States";
import { matches } from "@/ui/search";
import {
  inSeat,
  inSpace,
  MEMBER_ROUTE,
  type Member,
  membersQuery,
  type Role,
  SPACE_ROUTE,
  type Space,
} from "./queries";

const ROLES: Record<Role, { title: string; meaning: string }> = {
  owner: { title: "Owner", meaning: "Also manages the members and settings, and can delete the space." },
  editor: { title: "Editor", meaning: "Starts and continues sessions, with their own Apps and knowledge." },
  viewer: { title: "Viewer", meaning: "Reads sessions and downloads their files." },
};
const EACH_ROLE = Object.keys(ROLES) as Role[];
const SHOWN = 25;

export function SpaceMembers({ space }: { space: Space }) {
  const members = useQuery({ ...membersQuery(space.id), staleTime: 0 });
  const [adding, setAdding] = useState(false);
  const [search, setSearch] = useState("");
  return (
    <Section
      title="Members"
      lead="They all see every session in this space. Each turn has the access of whoever sent it."
      action={
        space.role === "owner" && (
          <Button onClick={() => setAdding(true)}>
            <UserPlus /> Add a member
          </Button>
        )
      }
    >
      <Loaded query={members}>
        {(all) => {
          const found = all.filter(({ name, email }) => matches(search, `${name} ${email}`));
          return (
            <>
              {(all.length > SHOWN || search) && <SearchField label="Search members" onSearch={setSearch} />}
              {found.length > 0 && (
                <List>
                  {found.slice(0, SHOWN).map((member) => (
                    <MemberRow key={member.id} space={space} member={member} />
                  ))}
                </List>
              )}
              {!found.length && <p className="wrap-anywhere text-faint">No member matches “{search}”.</p>}
              {found.length > SHOWN && (
                <p className="text-faint">And {found.length - SHOWN} more. Search to find them.</p>
              )}
            </>
          );
        }}
      </Loaded>
      {adding && <AddMember space={space} onClose={() => setAdding(false)} />}
    </Section>
  );
}

function MemberRow({ space, member }: { space: Space; member: Member }) {
  const me = useUser().id === member.id;
  const [removing, setRemoving] = useState(false);
  const seat = inSeat(space.id, member.id);
  const onSettled = () => refresh("spaces");
  const change = useMutation({
    mutationFn: (role: Role) => answer(api.PATCH(MEMBER_ROUTE, { ...seat, body: { role } })),
    onSettled,
  });
  const remove = useMutation({ mutationFn: () => answer(api.DELETE(MEMBER_ROUTE, seat)), onSettled });
  const { title } = ROLES[member.role];
  return (
    <ListRow icon={UserRound} title={member.name + (me ? " (you)" : "")} detail={member.email}>
      {!member.active && <Badge>Deactivated</Badge>}
      {space.role === "owner" ? (
        <Menu
          align="end"
          trigger={
            <Button look="quiet" busy={change.isPending} aria-label={`Role of ${member.name}: ${title}`}>
              {title} <ChevronDown className="size-3.5" />
            </Button>
          }
        >
          <MenuChoices value={member.role} onValueChange={(role) => change.mutate(role as Role)}>
            {EACH_ROLE.map((role) => (
              <MenuChoice key={role} value={role}>
                <span className="py-1">
                  <span className="block">{ROLES[role].title}</span>
                  <span className="block text-xs text-faint">{ROLES[role].meaning}</span>
                </span>
              </MenuChoice>
            ))}
          </MenuChoices>
          {!me && (
            <>
              <MenuSeparator />
              <MenuItem danger onSelect={() => setRemoving(true)}>
                <UserMinus /> Remove from the space
              </MenuItem>
            </>
          )}
        </Menu>
      ) : (
        <span className="text-muted">{title}</span>
      )}
      {removing && (
        <Confirm
          title={`Remove ${member.name}?`}
          action="Remove"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={() => setRemoving(false)}
        >
          Their turns and terminals here end at once. The sessions that they started stay.
        </Confirm>
      )}
    </ListRow>
  );
}

function AddMember({ space, onClose }: { space: Space; onClose: () => void }) {
  const [role, setRole] = useState<Role>("editor");
  const add = useMutation({
    mutationFn: (email: string) =>
      answer(api.POST(`${SPACE_ROUTE}/members`, { ...inSpace(space.id), body: { email, role } })),
    meta: { inline: true },
    onSuccess: () => refresh("spaces").then(onClose),
  });
  return (
    <Dialog title="Add a member" onClose={onClose}>
      <Form onSubmit={(field) => add.mutate(field("email"))}>
        <Field
          label="Email"
          name="email"
          type="email"
          autoComplete="off"
          hint="Of somebody who has an account here. They will see the earlier sessions too."
          autoFocus
          required
        />
        <fieldset aria-label="Role" className="divide-y rounded-lg border">
          {EACH_ROLE.map((each) => (
            <Choice
              key={each}
              type="radio"
              name="role"
              {...ROLES[each]}
              checked={role === each}
              onChange={() => setRole(each)}
            />
          ))}
        </fieldset>
        <Problem error={add.error} />
        <SubmitOrCancel action="Add" busy={add.isPending} onClose={onClose} />
      </Form>
    </Dialog>
  );
}

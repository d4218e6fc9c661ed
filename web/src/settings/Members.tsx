import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, UserRound } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas, User } from "@/api/types";
import { Button } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Field, Form, NewPasswordField, SearchField, SelectField } from "@/ui/Form";
import { List } from "@/ui/List";
import { Empty, Loaded, Problem } from "@/ui/States";
import { Filter } from "./Filter";
import { Paging } from "./Paging";
import { Invite } from "./people/Invite";
import { Deactivate, Erase, HandOver } from "./people/Leaving";
import { Links } from "./people/Links";
import { type Errand, MemberRow } from "./people/MemberRow";
import { type Member, ofUser, useMembers, type Wanted } from "./people/queries";
import { groupsQuery } from "./queries";
import { Section } from "./Section";

export const usersQuery = { queryKey: ["users"], queryFn: () => answer(api.GET("/api/admin/users")) };

export function Members() {
  const [wanted, setWanted] = useState<Wanted>({});
  const [adding, setAdding] = useState<"invite" | "add">();
  // Kept here, since a change can take its row out of the list.
  const [open, setOpen] = useState<{ member: Member; errand: Errand }>();
  const groups = useQuery(groupsQuery).data ?? [];
  const { query, paging } = useMembers({ ...wanted, limit: 50 });
  const reset = useMutation({
    mutationFn: (member: Member) =>
      answer(api.POST("/api/admin/users/{user_id}/password-reset", ofUser(member))),
  });
  const onClose = () => setOpen(undefined);
  return (
    <Section
      title="Members"
      lead="Each has sessions of their own."
      action={
        <div className="flex gap-2 max-sm:flex-col-reverse">
          {" "}
          <Button onClick={() => setAdding("add")}>Add member</Button>
          <Button onClick={() => setAdding("invite")}>
            <Plus /> Invite people
          </Button>
        </div>
      }
    >
      <div className="flex flex-wrap gap-2">
        <SearchField
          label="Search members"
          className="min-w-40 flex-1 max-sm:basis-full"
          maxLength={200}
          value={wanted.search ?? ""}
          onSearch={(search) => setWanted({ ...wanted, search })}
        />
        <Filter
          label="Show"
          onChange={({ target }) =>
            setWanted({ ...wanted, only: (target.value || undefined) as Wanted["only"] })
          }
        >
          <option value="">Everyone</option>
          <option value="active">Active</option>
          <option value="admins">Admins</option>
          <option value="off">No access</option>
          <option value="deactivated">Deactivated</option>
        </Filter>
        {groups.length > 0 && (
          <Filter
            label="Group"
            onChange={({ target }) => setWanted({ ...wanted, group_id: target.value || undefined })}
          >
            <option value="">Any group</option>
            {groups.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Filter>
        )}
      </div>
      <Loaded query={query}>
        {({ members }) =>
          members.length ? (
            <List>
              {members.map((member) => (
                <MemberRow
                  key={member.id}
                  member={member}
                  onErrand={(errand) =>
                    errand === "link" ? reset.mutate(member) : setOpen({ member, errand })
                  }
                />
              ))}
            </List>
          ) : (
            <div className="rounded-lg border">
              <Empty icon={UserRound} title="Nobody matches" />
            </div>
          )
        }
      </Loaded>
      <Paging {...paging} />
      {adding === "add" && <NewMember onClose={() => setAdding(undefined)} />}
      {adding === "invite" && <Invite onClose={() => setAdding(undefined)} />}
      {reset.data && (
        <Links title="Password reset link" life="24 hours" links={[reset.data]} onClose={reset.reset} />
      )}
      {open?.errand === "password" && <NewPassword user={open.member} onClose={onClose} />}
      {open?.errand === "erase" && <Erase member={open.member} onClose={onClose} />}
      {open?.errand === "hand-over" && <HandOver member={open.member} onClose={onClose} />}
      {open?.errand === "deactivate" && (
        <Deactivate
          member={open.member}
          onClose={onClose}
          onHolds={() => setOpen({ ...open, errand: "hand-over" })}
        />
      )}
    </Section>
  );
}

function NewPassword({ user, onClose }: { user: User; onClose: () => void }) {
  const reset = useMutation({
    mutationFn: (password: string) =>
      answer(api.PATCH("/api/admin/users/{user_id}", { ...ofUser(user), body: { password } })),
    meta: { inline: true },
    onSuccess() {
      toast.success(`${user.email} has a new password.`);
      onClose();
    },
  });
  return (
    <Dialog title="Set a new password" onClose={onClose}>
      <Form onSubmit={(field) => reset.mutate(field("password"))}>
        <NewPasswordField label={`Password for ${user.email}`} />
        <Problem error={reset.error} />
        <Actions>
          <Button type="submit" look="primary" busy={reset.isPending}>
            Set password
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

function NewMember({ onClose }: { onClose: () => void }) {
  const add = useMutation({
    mutationFn: (body: Schemas["NewUser"]) => answer(api.POST("/api/admin/users", { body })),
    meta: { inline: true },
    onSuccess: () => refresh("users").then(onClose),
  });
  return (
    <Dialog title="Add a member" onClose={onClose}>
      <Form
        onSubmit={(field) =>
          add.mutate({
            name: field("name"),
            email: field("email"),
            password: field("password"),
            role: field("role") as User["role"],
          })
        }
      >
        <Field label="Name" name="name" maxLength={100} autoComplete="off" />
        <Field label="Email" name="email" type="email" autoComplete="off" required />
        <NewPasswordField label="First password" />
        <SelectField label="Role" name="role">
          <option value="member">Member</option>
          <option value="admin">Admin</option>
        </SelectField>
        <Problem error={add.error} />
        <Actions>
          <Button type="submit" look="primary" busy={add.isPending}>
            Add
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

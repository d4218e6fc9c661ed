import { useMutation, useQuery } from "@tanstack/react-query";
import { Box, Ellipsis, KeyRound, Shield, UserRound } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas, User } from "@/api/types";
import { MemberSandbox, memberSandboxesQuery } from "@/mysandbox/MemberSandbox";
import { Button, IconButton } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Field, Form, NewPasswordField, SelectField } from "@/ui/Form";
import { ListRow } from "@/ui/List";
import { Menu, MenuItem } from "@/ui/Menu";
import { Badge, Problem } from "@/ui/States";
import { ListSection } from "./ListSection";

const changeUser = (user: User, body: Schemas["UserChange"]) =>
  answer(api.PATCH("/api/admin/users/{user_id}", { params: { path: { user_id: user.id } }, body }));

export const usersQuery = { queryKey: ["users"], queryFn: () => answer(api.GET("/api/admin/users")) };

export function Members() {
  const users = useQuery(usersQuery);
  return (
    <ListSection
      title="Members"
      lead="Each person has sessions of their own. Admins also manage models, members and the network."
      query={users}
      row={(user) => <MemberRow user={user} />}
      addLabel="Add member"
      AddDialog={NewMember}
    />
  );
}

function MemberRow({ user }: { user: User }) {
  const [resetting, setResetting] = useState(false);
  const [limiting, setLimiting] = useState(false);
  const sandbox = useQuery(memberSandboxesQuery).data?.find((each) => each.user_id === user.id);
  const admin = user.role === "admin";
  const switchRole = useMutation({
    mutationFn: () => changeUser(user, { role: admin ? "member" : "admin" }),
    onSuccess: () => refresh("me").then(() => refresh("users")),
  });
  return (
    <ListRow icon={UserRound} title={user.name || user.email} detail={user.name && user.email}>
      {sandbox && sandbox.binding !== "bound" && <Badge>Sandbox {sandbox.binding}</Badge>}
      <Badge>{admin ? "Admin" : "Member"}</Badge>
      <Menu
        align="end"
        trigger={
          <IconButton label={`Manage ${user.email}`}>
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuItem onSelect={() => switchRole.mutate()}>
          <Shield /> {admin ? "Make a member" : "Make an admin"}
        </MenuItem>
        <MenuItem onSelect={() => setResetting(true)}>
          <KeyRound /> Set a new password
        </MenuItem>
        <MenuItem disabled={!sandbox} onSelect={() => setLimiting(true)}>
          <Box /> Sandbox and budget
        </MenuItem>
      </Menu>
      {limiting && sandbox && (
        <MemberSandbox user={user} sandbox={sandbox} onClose={() => setLimiting(false)} />
      )}
      {resetting && <NewPassword user={user} onClose={() => setResetting(false)} />}
    </ListRow>
  );
}

function NewPassword({ user, onClose }: { user: User; onClose: () => void }) {
  const reset = useMutation({
    mutationFn: (password: string) => changeUser(user, { password }),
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

import { useMutation, useQuery } from "@tanstack/react-query";
import { Ellipsis, Pencil, Trash2, UsersRound } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { counted } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Actions, Confirm, Dialog } from "@/ui/Dialog";
import { Choice, Field, Form, SearchField } from "@/ui/Form";
import { ListRow } from "@/ui/List";
import { Menu, MenuItem } from "@/ui/Menu";
import { Empty, Loaded, Problem } from "@/ui/States";
import { matches } from "@/ui/search";
import { ListSection } from "./ListSection";
import { usersQuery } from "./Members";
import { groupsQuery } from "./queries";

type Group = Schemas["Group"];
const ROUTE = "/api/admin/groups/{group_id}";
const inGroup = (group: Group) => ({ params: { path: { group_id: group.id } } });

export function Groups() {
  return (
    <ListSection
      title="Groups"
      lead="Members can share a Skill with a group that they are in."
      query={useQuery(groupsQuery)}
      row={(group) => <GroupRow group={group} />}
      empty={
        <Empty icon={UsersRound} title="No groups yet">
          Add one for each team that has its own ways of working.
        </Empty>
      }
      addLabel="Add group"
      AddDialog={GroupDialog}
    />
  );
}

function GroupRow({ group }: { group: Group }) {
  const [open, setOpen] = useState<"edit" | "delete">();
  const onClose = () => setOpen(undefined);
  const remove = useMutation({
    mutationFn: () => answer(api.DELETE(ROUTE, inGroup(group))),
    onSettled: () => refresh("groups"),
  });
  return (
    <ListRow icon={UsersRound} title={group.name} detail={counted(group.members.length, "member")}>
      <Menu
        align="end"
        trigger={
          <IconButton label={`Manage ${group.name}`}>
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuItem onSelect={() => setOpen("edit")}>
          <Pencil /> Edit name and members
        </MenuItem>
        <MenuItem danger onSelect={() => setOpen("delete")}>
          <Trash2 /> Delete
        </MenuItem>
      </Menu>
      {open === "edit" && <GroupDialog group={group} onClose={onClose} />}
      {open === "delete" && (
        <Confirm
          title="Delete this group?"
          action="Delete"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={onClose}
        >
          What was shared with “{group.name}” becomes its owner’s alone. The members keep their accounts.
        </Confirm>
      )}
    </ListRow>
  );
}

function GroupDialog({ group, onClose }: { group?: Group; onClose: () => void }) {
  const [members, setMembers] = useState(group?.members ?? []);
  const save = useMutation({
    mutationFn: (body: Schemas["GroupDraft"]) =>
      answer(group ? api.PUT(ROUTE, { ...inGroup(group), body }) : api.POST("/api/admin/groups", { body })),
    meta: { inline: true },
    onSuccess: () => refresh("groups").then(onClose),
  });
  return (
    <Dialog title={group ? "Edit the group" : "Add a group"} onClose={onClose}>
      <Form onSubmit={(field) => save.mutate({ name: field("name"), members })}>
        <Field
          label="Name"
          name="name"
          defaultValue={group?.name}
          maxLength={100}
          autoComplete="off"
          required
        />
        <MemberChoices members={members} onChange={setMembers} />
        <Problem error={save.error} />
        <Actions>
          <Button type="submit" look="primary" busy={save.isPending}>
            {group ? "Save" : "Add"}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

function MemberChoices({ members, onChange }: { members: string[]; onChange: (members: string[]) => void }) {
  const users = useQuery(usersQuery);
  const [search, setSearch] = useState("");
  const found = users.data?.filter(({ name, email }) => matches(search, `${name} ${email}`));
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">
        Members <span className="font-normal text-faint">· {members.length} chosen</span>
      </legend>
      <SearchField
        label="Search members"
        value={search}
        onSearch={setSearch}
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      <div className="max-h-60 divide-y overflow-y-auto rounded-lg border">
        <Loaded query={users}>
          {() =>
            found?.map(({ id, name, email }) => (
              <Choice
                key={id}
                type="checkbox"
                name="members"
                title={name || email}
                meaning={name && email}
                checked={members.includes(id)}
                onChange={(on) => onChange(on ? [...members, id] : members.filter((each) => each !== id))}
              />
            ))
          }
        </Loaded>
        {found?.length === 0 && <p className="px-3.5 py-2.5 text-muted">Nobody matches.</p>}
      </div>
    </fieldset>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { Ellipsis, Pencil, Trash2, UsersRound } from "lucide-react";
import { useState } from "react";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { counted } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Actions, Confirm, Dialog } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { ListRow } from "@/ui/List";
import { Menu, MenuItem } from "@/ui/Menu";
import { Badge, Empty, Problem } from "@/ui/States";
import { Filter } from "./Filter";
import { ListSection } from "./ListSection";
import { MemberChoices } from "./people/MemberChoices";
import { refreshPeople } from "./people/queries";
import { groupsQuery } from "./queries";

type Group = Schemas["Group"];
const ROUTE = "/api/admin/groups/{group_id}";
const inGroup = (group: Group) => ({ params: { path: { group_id: group.id } } });

export function Groups() {
  return (
    <ListSection
      title="Groups"
      lead="Skills and knowledge can be shared with a group, and Sandbox turned on or off for it."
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
    onSettled: refreshPeople,
  });
  return (
    <ListRow icon={UsersRound} title={group.name} detail={counted(group.members.length, "member")}>
      {group.sandbox !== null && <Badge>Sandbox {group.sandbox ? "on" : "off"}</Badge>}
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
          {group.sandbox !== null && " Its Sandbox switch no longer applies to them."}
        </Confirm>
      )}
    </ListRow>
  );
}

function GroupDialog({ group, onClose }: { group?: Group; onClose: () => void }) {
  const [members, setMembers] = useState(group?.members ?? []);
  const [among, setAmong] = useState<string>();
  const save = useMutation({
    mutationFn: (body: Schemas["GroupDraft"]) =>
      answer(group ? api.PUT(ROUTE, { ...inGroup(group), body }) : api.POST("/api/admin/groups", { body })),
    meta: { inline: true },
    onSuccess: () => refreshPeople().then(onClose),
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
        <MemberChoices
          legend={
            <>
              Members <span className="font-normal text-faint">· {members.length} chosen</span>
            </>
          }
          type="checkbox"
          among={{ group_id: among }}
          note={({ id }) => group?.claimed.includes(id) && "from single sign-on"}
          chosen={members}
          onChange={setMembers}
        >
          {!!group?.members.length && (
            <Filter label="Show" onChange={({ target }) => setAmong(target.value || undefined)}>
              <option value="">Everyone</option>
              <option value={group.id}>In the group</option>
            </Filter>
          )}
        </MemberChoices>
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

import { useMutation } from "@tanstack/react-query";
import { Copy, Download, Ellipsis, Share2, SquarePen, Trash2 } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { useUser } from "@/entry/account";
import { IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { startWith, useCopy } from "./actions";
import { inSkill, type Skill } from "./queries";
import { ShareDialog } from "./ShareDialog";
import { forgetUnsaved } from "./unsaved";

export function SkillMenu({ skill }: { skill: Skill }) {
  const [Open, setOpen] = useState<typeof Delete>();
  const own = skill.owner_id === useUser().id;
  const copy = useCopy(skill);
  return (
    <>
      <Menu
        align="end"
        trigger={
          <IconButton label={`Manage ${skill.name}`}>
            <Ellipsis />
          </IconButton>
        }
      >
        {skill.active && (
          <MenuItem onSelect={() => startWith(skill)}>
            <SquarePen /> Use in a new session
          </MenuItem>
        )}
        {skill.editable && (
          <MenuItem onSelect={() => setOpen(() => ShareDialog)}>
            <Share2 /> Share
          </MenuItem>
        )}
        {!own && (
          <MenuItem onSelect={() => copy.mutate()}>
            <Copy /> Make my own copy
          </MenuItem>
        )}
        <MenuItem asChild>
          <a href={`/api/skills/${encodeURIComponent(skill.id)}/archive`} download>
            <Download /> Download
          </a>
        </MenuItem>
        {skill.editable && (
          <>
            <MenuSeparator />
            <MenuItem danger onSelect={() => setOpen(() => Delete)}>
              <Trash2 /> Delete
            </MenuItem>
          </>
        )}
      </Menu>
      {Open && <Open skill={skill} onClose={() => setOpen(undefined)} />}
    </>
  );
}

function Delete({ skill, onClose }: { skill: Skill; onClose: () => void }) {
  const remove = useMutation({
    mutationFn: () => answer(api.DELETE("/api/skills/{skill_id}", inSkill(skill.id))),
    onSuccess() {
      forgetUnsaved(skill.id);
      navigate("/skills", { replace: true });
      return refresh("skills");
    },
  });
  return (
    <Confirm
      title="Delete this Skill?"
      action="Delete"
      busy={remove.isPending}
      onConfirm={remove.mutate}
      onClose={onClose}
    >
      “{skill.name}” and its files will be gone for good
      {skill.scope !== "private" && ", for everyone that it is shared with too"}.
    </Confirm>
  );
}

import { useQuery } from "@tanstack/react-query";
import { Paperclip, Plus, ScrollText } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { skillsQuery } from "@/skills/queries";
import { IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { chooseFiles } from "@/ui/files";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { Picker } from "@/ui/Picker";
import { Loaded } from "@/ui/States";
import { pickSkills, usePickedSkills } from "./picked";
import { attach } from "./uploads";

type Props = { target: string; limits?: string; disabled?: boolean };

export function AddMenu({ target, limits, disabled }: Props) {
  const [Open, setOpen] = useState<typeof SkillPicker>();
  const attachFiles = () =>
    chooseFiles((chosen) => {
      for (const { file } of chosen) attach(target, [file]);
      document.getElementById("composer")?.focus();
    });
  return (
    <>
      <Menu
        trigger={
          <IconButton label="Add to the message" disabled={disabled}>
            <Plus />
          </IconButton>
        }
      >
        <MenuItem onSelect={attachFiles}>
          <Paperclip /> Attach files
        </MenuItem>
        <MenuItem onSelect={() => setOpen(() => SkillPicker)}>
          <ScrollText /> Use a Skill
        </MenuItem>
        <MenuSeparator />
        <MenuLabel>{limits}</MenuLabel>
      </Menu>
      {Open && <Open target={target} onClose={() => setOpen(undefined)} />}
    </>
  );
}

function SkillPicker({ target, onClose }: { target: string; onClose: () => void }) {
  const skills = useQuery(skillsQuery);
  const picked = usePickedSkills(target);
  return (
    <Dialog title="Use a Skill" thenFocus="composer" onClose={onClose}>
      <Loaded query={skills}>
        {(all) => (
          <Picker
            label="Search Skills"
            options={all.filter(({ active, name }) => active && !picked.includes(name))}
            onPick={(name) => {
              pickSkills(target, [name]);
              onClose();
            }}
          />
        )}
      </Loaded>
      <p className="mt-2 border-t pt-3 text-xs text-faint">
        Quor follows it for this message.{" "}
        <Link href="/skills" className="underline underline-offset-2 hover:text-ink">
          Manage Skills
        </Link>
      </p>
    </Dialog>
  );
}

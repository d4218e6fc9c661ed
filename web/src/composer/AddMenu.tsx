import { useQuery } from "@tanstack/react-query";
import { Blocks, Paperclip, Plus, ScrollText } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { AppPicker } from "@/apps/AppPicker";
import { skillsQuery } from "@/skills/queries";
import { useSeat } from "@/spaces/seat";
import { IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { chooseFiles } from "@/ui/files";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { Picker } from "@/ui/Picker";
import { Loaded } from "@/ui/States";
import { pick, pickSkills, usePicks } from "./picked";
import { attach } from "./uploads";

type Props = { target: string; limits?: string; disabled?: boolean };

export function AddMenu({ target, limits, disabled }: Props) {
  const [Open, setOpen] = useState<typeof SkillDialog>();
  const attachFiles = () =>
    chooseFiles((chosen) => {
      const files = chosen.map(({ file }) => file);
      attach(target, files);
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
        <MenuItem onSelect={() => setOpen(() => SkillDialog)}>
          <ScrollText /> Use a Skill
        </MenuItem>
        <MenuItem onSelect={() => setOpen(() => AppDialog)}>
          <Blocks /> Use an App
        </MenuItem>
        <MenuSeparator />
        <MenuLabel>{limits}</MenuLabel>
      </Menu>
      {Open && <Open target={target} onClose={() => setOpen(undefined)} />}
    </>
  );
}

type PickerProps = { target: string; onClose: () => void };

function SkillDialog({ target, onClose }: PickerProps) {
  const skills = useQuery(skillsQuery);
  const picked = usePicks(target).skills;
  const chosen = useSeat().space?.skills;
  return (
    <Dialog title="Use a Skill" thenFocus="composer" onClose={onClose}>
      <Loaded query={skills}>
        {(all) => (
          <Picker
            label="Search Skills"
            options={all.filter(
              ({ active, name }) => active && !picked.includes(name) && chosen?.includes(name) !== false,
            )}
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

function AppDialog({ target, onClose }: PickerProps) {
  const picked = usePicks(target).apps;
  const chosen = useSeat().space?.apps;
  return (
    <Dialog title="Use an App" thenFocus="composer" onClose={onClose}>
      <AppPicker
        offers={(id) => !picked.includes(id) && chosen?.includes(id) !== false}
        onPick={(apps) => {
          pick(target, { apps });
          onClose();
        }}
      />
      <p className="mt-2 border-t pt-3 text-xs text-faint">
        Quor uses it for this message.{" "}
        <Link href="/apps" className="underline underline-offset-2 hover:text-ink">
          Manage Apps
        </Link>
      </p>
    </Dialog>
  );
}

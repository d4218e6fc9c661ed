import { useQuery } from "@tanstack/react-query";
import { Blocks, Paperclip, Plus, ScrollText } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { appsQuery, isUsable } from "@/apps/queries";
import { describeStatus } from "@/apps/Status";
import { skillsQuery } from "@/skills/queries";
import { useSeat } from "@/spaces/seat";
import { IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { chooseFiles } from "@/ui/files";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { Picker } from "@/ui/Picker";
import { Empty, Loaded } from "@/ui/States";
import { pick, pickSkills, usePicks } from "./picked";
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
        <MenuItem onSelect={() => setOpen(() => AppPicker)}>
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

function SkillPicker({ target, onClose }: PickerProps) {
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

function AppPicker({ target, onClose }: PickerProps) {
  const apps = useQuery(appsQuery);
  const picked = usePicks(target).apps;
  const chosen = useSeat().space?.apps;
  return (
    <Dialog title="Use an App" thenFocus="composer" onClose={onClose}>
      <Loaded query={apps}>
        {(all) =>
          all.length ? (
            <Picker
              label="Search Apps"
              options={all
                .filter(({ id }) => !picked.includes(id) && chosen?.includes(id) !== false)
                .map((app) => ({
                  name: app.title,
                  description: [!isUsable(app) && describeStatus(app), app.description]
                    .filter(Boolean)
                    .join(" · "),
                }))}
              onPick={(name) => {
                pick(target, { apps: all.filter(({ title }) => title === name).map(({ id }) => id) });
                onClose();
              }}
            />
          ) : (
            <Empty icon={Blocks} title="No Apps are enabled yet">
              An admin enables them in Settings.
            </Empty>
          )
        }
      </Loaded>
      <p className="mt-2 border-t pt-3 text-xs text-faint">
        Quor uses it for this message.{" "}
        <Link href="/apps" className="underline underline-offset-2 hover:text-ink">
          Manage Apps
        </Link>
      </p>
    </Dialog>
  );
}

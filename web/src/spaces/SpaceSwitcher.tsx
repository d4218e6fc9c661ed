import { ChevronsUpDown, Lock, Plus, Settings2, Users } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { closeDrawer } from "@/shell/layout";
import { Menu, MenuChoice, MenuChoices, MenuItem, MenuSeparator } from "@/ui/Menu";
import { NameDialog } from "@/ui/NameDialog";
import { chooseSpace, PERSONAL, useCurrentSpace } from "./queries";

const iconOf = (id: string) =>
  id === PERSONAL ? <Lock className="text-faint" /> : <Users className="text-faint" />;

export function SpaceSwitcher() {
  const { id, space, all = [] } = useCurrentSpace();
  const [, navigate] = useLocation();
  const [naming, setNaming] = useState(false);
  const name = space?.name ?? "Space";

  async function create(name: string) {
    const made = await answer(api.POST("/api/spaces", { body: { name } }));
    await refresh("spaces");
    chooseSpace(made.id);
    navigate(`/spaces/${made.id}`);
    closeDrawer();
  }

  return (
    <>
      <Menu
        trigger={
          <button
            type="button"
            aria-label={`Space: ${name}`}
            className="flex h-8 items-center gap-2 rounded-md px-[9px] hover:bg-hover aria-expanded:bg-hover"
          >
            {iconOf(id)}
            <span className="flex-1 truncate text-left font-medium">{name}</span>
            <ChevronsUpDown className="size-3.5 text-faint" />
          </button>
        }
      >
        <MenuChoices
          aria-label="Spaces"
          value={id}
          onValueChange={(to) => {
            chooseSpace(to);
            if (to !== id) navigate("/");
          }}
        >
          {all.map((each) => (
            <MenuChoice key={each.id} value={each.id}>
              {iconOf(each.id)} <span className="truncate">{each.name}</span>
              {each.role === "viewer" && <span className="shrink-0 text-xs text-faint">Viewer</span>}
            </MenuChoice>
          ))}
        </MenuChoices>
        <MenuSeparator />
        <MenuItem asChild onSelect={closeDrawer}>
          <Link href={`/spaces/${id}`}>
            <Settings2 /> {id === PERSONAL ? "Space settings" : "Members and settings"}
          </Link>
        </MenuItem>
        <MenuItem onSelect={() => setNaming(true)}>
          <Plus /> Create a space
        </MenuItem>
      </Menu>
      {naming && (
        <NameDialog
          title="Create a space"
          action="Create"
          hint="For a team or a project. Its members see all its sessions, and you add them next."
          onName={create}
          onClose={() => setNaming(false)}
        />
      )}
    </>
  );
}

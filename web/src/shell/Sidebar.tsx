import { useMutation } from "@tanstack/react-query";
import { Box, ChevronsUpDown, LogOut, PanelLeft, Search, Settings, SquarePen } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { logOut, useUser } from "@/entry/account";
import { SessionList } from "@/sessions/SessionList";
import { useCurrentSpace } from "@/spaces/queries";
import { SpaceSwitcher } from "@/spaces/SpaceSwitcher";
import { IconButton } from "@/ui/Button";
import { MODIFIER, useSettled } from "@/ui/browser";
import { Menu, MenuChoice, MenuChoices, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { closeDrawer, useSidebar } from "./layout";
import { Places } from "./Places";
import { setTheme, THEMES, useTheme } from "./theme";

export function Sidebar() {
  const { setOpen } = useSidebar();
  const { sandbox_on } = useUser();
  return (
    <nav aria-label="Sessions" className="flex h-full flex-col py-2">
      <div className="flex h-11 shrink-0 items-center gap-2 pr-2 pl-4">
        <img src="/icon.svg" alt="" className="size-5" />
        <span className="flex-1 font-semibold tracking-tight">Quor Sandbox</span>
        <IconButton label="Hide the sidebar" keys={`${MODIFIER} B`} onClick={() => setOpen(false)}>
          <PanelLeft />
        </IconButton>
      </div>
      {sandbox_on ? (
        <Work />
      ) : (
        <div className="flex-1 px-2 pt-1">
          <Link
            href="/settings"
            onClick={closeDrawer}
            className="flex h-8 items-center gap-2 rounded-md px-[9px] text-muted hover:bg-hover"
          >
            <Settings className="text-faint" /> Settings
          </Link>
        </div>
      )}
      <AccountMenu />
    </nav>
  );
}

function Work() {
  const [search, setSearch] = useState("");
  const { id, all } = useCurrentSpace();
  const space = all?.length === 1 ? undefined : id; // with one space, the list of all sessions is its list
  return (
    <>
      <div className="flex flex-col gap-1 px-2 pt-1">
        <SpaceSwitcher />
        <Link
          href="/"
          onClick={closeDrawer}
          className="flex h-8 items-center gap-2 rounded-md border bg-raised px-2 font-medium shadow-card hover:bg-hover"
        >
          <SquarePen className="text-muted" />
          New session
        </Link>
        <div className="relative flex items-center">
          <Search className="pointer-events-none absolute left-[9px] text-faint" />
          <input
            id="search"
            type="search"
            aria-label="Search sessions"
            placeholder="Search"
            maxLength={200}
            autoComplete="off"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
            onKeyDown={(event) => {
              if (event.key !== "Escape") return;
              event.preventDefault(); // or it would stop the turn
              setSearch("");
              event.currentTarget.blur();
            }}
            className="peer h-8 w-full rounded-md pr-2 pl-[33px] hover:bg-hover focus:bg-surface"
          />
          <kbd className="pointer-events-none absolute right-2 hidden font-sans text-xs text-faint peer-focus:invisible md:peer-placeholder-shown:block">
            {MODIFIER} K
          </kbd>
        </div>
        {!search && <Places />}
      </div>
      <SessionList key={id} space={space} search={useSettled(search.trim(), 200)} />
    </>
  );
}

function AccountMenu() {
  const user = useUser();
  const theme = useTheme();
  const leave = useMutation({ mutationFn: logOut });
  const name = user.name || user.email;
  return (
    <Menu
      side="top"
      trigger={
        <button
          type="button"
          aria-label={`Account: ${name}`}
          className="mx-2 flex h-10 shrink-0 items-center gap-2 rounded-md px-2 hover:bg-hover"
        >
          <span
            data-initial={[...name][0]}
            className="grid size-6 shrink-0 place-items-center rounded-full bg-selected text-xs font-semibold text-muted uppercase before:content-[attr(data-initial)]"
          />
          <span className="flex-1 truncate text-left font-medium">{name}</span>
          <ChevronsUpDown className="size-3.5 text-faint" />
        </button>
      }
    >
      <MenuLabel>{user.email}</MenuLabel>
      {user.sandbox_on && (
        <MenuItem asChild onSelect={closeDrawer}>
          <Link href="/my-sandbox">
            <Box /> My Sandbox
          </Link>
        </MenuItem>
      )}
      <MenuItem asChild onSelect={closeDrawer}>
        <Link href="/settings">
          <Settings /> Settings
        </Link>
      </MenuItem>
      <MenuSeparator />
      <MenuChoices aria-label="Theme" value={theme} onValueChange={setTheme}>
        {THEMES.map(({ id, name, icon: Icon }) => (
          <MenuChoice key={id} value={id}>
            <Icon /> {name}
          </MenuChoice>
        ))}
      </MenuChoices>
      <MenuSeparator />
      <MenuItem onSelect={() => leave.mutate()}>
        <LogOut /> Log out
      </MenuItem>
    </Menu>
  );
}

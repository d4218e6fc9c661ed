import { useQuery } from "@tanstack/react-query";
import { ChevronDown, FolderOpen, Settings2 } from "lucide-react";
import { Link } from "wouter";
import { navigate, useSearch } from "wouter/use-browser-location";
import { Button } from "@/ui/Button";
import { Menu, MenuChoice, MenuChoices, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { directoriesQuery, startIn } from "./queries";

/** The directory that the address names, and why a session cannot start there, if it cannot. */
export function useStartingDirectory() {
  const id = new URLSearchParams(useSearch()).get("directory") || undefined;
  const { data, error } = useQuery(directoriesQuery);
  const directory = data?.find((each) => each.id === id);
  let obstacle: string | undefined;
  if (directory?.availability === "deleted") {
    obstacle = `The folder of ${directory.name} was deleted. Ask an admin to restore it, or start elsewhere.`;
  } else if (id && !directory) {
    if (data) obstacle = "There is no such working directory. Pick another, or start without one.";
    else if (error) obstacle = `The working directory could not be loaded. ${error.message}`;
  }
  return { id, directory, obstacle };
}

export function DirectoryPicker() {
  const { id, directory } = useStartingDirectory();
  const directories = useQuery(directoriesQuery).data ?? [];
  if (!directories.length && !id) return null;
  return (
    <Menu
      trigger={
        <Button
          look="quiet"
          aria-label={`Working directory: ${directory?.name ?? "none"}`}
          className="max-w-64"
        >
          <FolderOpen className="size-3.5" />
          <span className="truncate">{directory?.name ?? "Working directory"}</span>
          <ChevronDown className="size-3.5" />
        </Button>
      }
    >
      <MenuLabel>Sessions in a directory share its files and settings</MenuLabel>
      <MenuChoices
        value={id ?? ""}
        onValueChange={(to) => navigate(to ? startIn(to) : "/", { replace: true })}
      >
        <MenuChoice value="">None: a workspace of its own</MenuChoice>
        {directories.map(({ id, name, availability }) => (
          <MenuChoice key={id} value={id} disabled={availability === "deleted"}>
            <span className="truncate">{name}</span>
            {availability === "deleted" && (
              <span className="shrink-0 text-xs text-faint">Folder deleted</span>
            )}
          </MenuChoice>
        ))}
      </MenuChoices>
      <MenuSeparator />
      <MenuItem asChild>
        <Link href="/my-sandbox">
          <Settings2 /> Manage directories
        </Link>
      </MenuItem>
    </Menu>
  );
}

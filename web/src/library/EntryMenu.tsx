import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, Ellipsis, FolderInput, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { folderOf, nameOf } from "@/output/paths";
import { IconButton } from "@/ui/Button";
import { Confirm, Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Form, SelectField } from "@/ui/Form";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { NameDialog } from "@/ui/NameDialog";
import { Problem } from "@/ui/States";
import { libraryQuery, move, named, remove } from "./changes";
import { type Entry, isWithin, join } from "./tree";

export function EntryMenu({ entry }: { entry: Entry }) {
  const [Open, setOpen] = useState<typeof Rename>();
  return (
    <>
      <Menu
        align="end"
        trigger={
          <IconButton label={`Manage ${nameOf(entry.path)}`} className="relative">
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuItem asChild>
          <a href={`/api/library/files/${entry.path.split("/").map(encodeURIComponent).join("/")}`} download>
            <Download /> Download{entry.kind === "folder" && " as a ZIP"}
          </a>
        </MenuItem>
        <MenuItem onSelect={() => setOpen(() => Rename)}>
          <Pencil /> Rename
        </MenuItem>
        <MenuItem onSelect={() => setOpen(() => Move)}>
          <FolderInput /> Move
        </MenuItem>
        <MenuSeparator />
        <MenuItem danger onSelect={() => setOpen(() => Delete)}>
          <Trash2 /> Delete
        </MenuItem>
      </Menu>
      {Open && <Open entry={entry} onClose={() => setOpen(undefined)} />}
    </>
  );
}

type Props = { entry: Entry; onClose: () => void };

function Rename({ entry: { path, kind }, onClose }: Props) {
  return (
    <NameDialog
      title={`Rename ${kind}`}
      action="Rename"
      initial={nameOf(path)}
      onName={async (name) => move(path, named(folderOf(path), name))}
      onClose={onClose}
    />
  );
}

function Move({ entry: { path }, onClose }: Props) {
  const folders = useQuery(libraryQuery).data?.entries.filter(
    (each) => each.kind === "folder" && !isWithin(each.path, path),
  );
  const save = useMutation({
    mutationFn: (folder: string) => move(path, join(folder, nameOf(path))),
    meta: { inline: true },
    onSuccess: onClose,
  });
  return (
    <Dialog title={`Move ${nameOf(path)}`} onClose={onClose}>
      <Form onSubmit={(field) => save.mutate(field("folder"))}>
        <SelectField label="To" name="folder" defaultValue={folderOf(path)}>
          <option value="">Library</option>
          {folders?.map((folder) => (
            <option key={folder.path} value={folder.path}>
              Library / {folder.path.replaceAll("/", " / ")}
            </option>
          ))}
        </SelectField>
        <Problem error={save.error} />
        <SubmitOrCancel action="Move" busy={save.isPending} onClose={onClose} />
      </Form>
    </Dialog>
  );
}

function Delete({ entry: { path, kind }, onClose }: Props) {
  const removal = useMutation({ mutationFn: () => remove(path) });
  return (
    <Confirm
      title={`Delete this ${kind}?`}
      action="Delete"
      busy={removal.isPending}
      onConfirm={removal.mutate}
      onClose={onClose}
    >
      “{nameOf(path)}”{kind === "folder" && " and all that it holds"} will be gone for good.
    </Confirm>
  );
}

import { useMutation } from "@tanstack/react-query";
import { Ellipsis, Pencil, RefreshCw, Trash2, Upload, Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { IconButton } from "@/ui/Button";
import { Confirm, Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { chooseFiles } from "@/ui/files";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { Problem } from "@/ui/States";
import { Audience, audienceIn } from "./Audience";
import { inSource, SOURCE_ROUTE, type Source } from "./queries";
import { upload } from "./uploads";

export const takesFiles = ({ kind, editable }: Source) => kind === "uploads" && editable;

export const useSync = ({ id }: Source) =>
  useMutation({
    mutationFn: () => answer(api.POST(`${SOURCE_ROUTE}/sync`, inSource(id))),
    onSuccess: () => refresh("knowledge", "sources"),
  });

export function SourceMenu({ source }: { source: Source }) {
  const [Open, setOpen] = useState<typeof Remove>();
  const sync = useSync(source);
  if (!source.removable) return <span className="w-1.5" />;
  return (
    <>
      <Menu
        align="end"
        trigger={
          <IconButton label={`Manage ${source.name}`} className="relative">
            <Ellipsis />
          </IconButton>
        }
      >
        {takesFiles(source) && (
          <MenuItem onSelect={() => chooseFiles((files) => upload(source.id, files))}>
            <Upload /> Add files
          </MenuItem>
        )}
        <MenuItem onSelect={() => sync.mutate()}>
          <RefreshCw /> Sync now
        </MenuItem>
        {source.editable && (
          <>
            <MenuItem onSelect={() => setOpen(() => Share)}>
              <Users /> Change who can see it
            </MenuItem>
            <MenuItem onSelect={() => setOpen(() => Rename)}>
              <Pencil /> Rename
            </MenuItem>
          </>
        )}
        <MenuSeparator />
        <MenuItem danger onSelect={() => setOpen(() => Remove)}>
          <Trash2 /> Remove
        </MenuItem>
      </Menu>
      {Open && <Open source={source} onClose={() => setOpen(undefined)} />}
    </>
  );
}

type Props = { source: Source; onClose: () => void };

const Share = (props: Props) => (
  <Change title={`Share ${props.source.name}`} read={audienceIn} {...props}>
    <Audience kind={props.source.kind} initial={props.source} />
  </Change>
);

const Rename = (props: Props) => (
  <Change title="Rename source" read={(data) => ({ name: String(data.get("name")) })} {...props}>
    <Field label="Name" name="name" defaultValue={props.source.name} maxLength={100} required />
  </Change>
);

type Body = Schemas["KnowledgeSourceChange"];
type ChangeProps = Props & { title: string; read: (data: FormData) => Body; children: ReactNode };

function Change({ source, title, read, onClose, children }: ChangeProps) {
  const save = useMutation({
    mutationFn: (body: Body) => answer(api.PATCH(SOURCE_ROUTE, { ...inSource(source.id), body })),
    meta: { inline: true },
    onSuccess: () => refresh("knowledge").then(onClose),
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={(_, form) => save.mutate(read(new FormData(form)))}>
        {children}
        <Problem error={save.error} />
        <SubmitOrCancel action="Save" busy={save.isPending} onClose={onClose} />
      </Form>
    </Dialog>
  );
}

function Remove({ source, onClose }: Props) {
  const removal = useMutation({
    mutationFn: () => answer(api.DELETE(SOURCE_ROUTE, inSource(source.id))),
    onSuccess() {
      navigate("/knowledge", { replace: true });
      return refresh("knowledge");
    },
  });
  return (
    <Confirm
      title="Remove this source?"
      action="Remove"
      busy={removal.isPending}
      onConfirm={removal.mutate}
      onClose={onClose}
    >
      Nobody will find “{source.name}” any more, and citations of it will no longer open.{" "}
      {source.kind === "uploads" ? "Its files will be gone for good." : "The originals stay where they are."}
    </Confirm>
  );
}

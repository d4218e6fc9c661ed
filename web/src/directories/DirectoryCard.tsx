import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { Ellipsis, Files, MessagesSquare, Pencil, Settings2, SquareTerminal, Trash2 } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { useUser } from "@/entry/account";
import { modelName, useModels } from "@/models/queries";
import { counted } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { NameDialog } from "@/ui/NameDialog";
import { Loading, Notice } from "@/ui/States";
import { DirectorySessions } from "./DirectorySessions";
import { DIRECTORY_ROUTE, type Directory, inDirectory } from "./queries";

const FilePanel = lazy(() => import("./FilePanel"));

const AVAILABILITY = {
  available: { words: "Available", dot: "bg-good" },
  deleted: { words: "Folder deleted", dot: "bg-bad" },
  unknown: { words: "Status unknown", dot: "bg-warn" },
};

type Props = {
  directory: Directory;
  current: boolean;
  /** My Sandbox is not running. */
  off: boolean;
  onOpen: () => void;
  onConfigure: () => void;
};

export function DirectoryCard({ directory, current, off, onOpen, onConfigure }: Props) {
  const { name, location, availability } = directory;
  const [wanted, setWanted] = useState<"files" | "sessions">();
  const [Asking, setAsking] = useState<typeof Rename>();
  const closed = off || availability === "deleted";
  const shown = off || (closed && wanted === "files") ? undefined : wanted;
  const toggle = (panel: typeof wanted) => ({
    "aria-expanded": shown === panel,
    onClick: () => setWanted(shown === panel ? undefined : panel),
  });
  return (
    <li
      aria-label={name}
      className={clsx("overflow-hidden rounded-lg border bg-surface", current && "border-accent/60")}
    >
      <div
        className={clsx(
          "relative flex flex-wrap items-center gap-x-3 gap-y-1.5 py-2.5 pr-2 pl-3.5",
          !closed && "hover:bg-sunken",
        )}
      >
        <div className="flex min-w-0 flex-1 basis-72 items-start gap-3">
          <SquareTerminal className={clsx("mt-0.5", current ? "text-accent" : "text-faint")} />
          <div className="min-w-0 flex-1">
            <div className="flex items-center gap-3">
              <button
                type="button"
                aria-label={`Open a terminal in ${name}`}
                disabled={closed}
                onClick={onOpen}
                className="truncate font-medium outline-none after:absolute after:inset-0 after:rounded-lg after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2"
              >
                {name}
              </button>
              <span className="flex shrink-0 items-center gap-1.5 text-xs text-muted">
                <span className={clsx("size-1.5 rounded-full", AVAILABILITY[availability].dot)} />
                {AVAILABILITY[availability].words}
              </span>
            </div>
            <p className="mt-0.5 flex flex-wrap gap-x-3 text-xs/5 text-faint">
              <code className="wrap-anywhere">{location}</code>
              <Model directory={directory} />
            </p>
          </div>
        </div>
        <div className="relative flex items-center gap-0.5 @max-sm:-ml-2 @max-sm:grow @max-sm:justify-between @sm:ml-5">
          <Button look="quiet" disabled={closed} {...toggle("files")}>
            <Files className="size-3.5 @max-xs:hidden" /> Files
          </Button>
          <Button look="quiet" disabled={off} {...toggle("sessions")}>
            <MessagesSquare className="size-3.5 @max-xs:hidden" /> Sessions
          </Button>
          <Button look="quiet" disabled={off} onClick={onConfigure}>
            <Settings2 className="size-3.5 @max-xs:hidden" /> Configure
          </Button>
          <Menu
            align="end"
            trigger={
              <IconButton label={`More for ${name}`} disabled={off}>
                <Ellipsis />
              </IconButton>
            }
          >
            <MenuItem onSelect={() => setAsking(() => Rename)}>
              <Pencil /> Rename
            </MenuItem>
            <MenuItem danger onSelect={() => setAsking(() => Delete)}>
              <Trash2 /> Delete
            </MenuItem>
          </Menu>
        </div>
      </div>
      {availability === "deleted" && <Deleted directory={directory} off={off} />}
      {shown === "files" && (
        <section aria-label={`Files in ${name}`} className="flex h-96 flex-col border-t">
          <Suspense fallback={<Loading />}>
            <FilePanel directory={directory} />
          </Suspense>
        </section>
      )}
      {shown === "sessions" && <DirectorySessions directory={directory} />}
      {Asking && <Asking directory={directory} onClose={() => setAsking(undefined)} />}
    </li>
  );
}

function Model({ directory: { model, model_status } }: { directory: Directory }) {
  const offer = useModels().data?.find(({ id }) => id === model);
  if (model_status === "available") {
    return <span>{model ? offer && `Model: ${modelName(offer)}` : "Default model (inherited)"}</span>;
  }
  return (
    <span className="text-warn">
      {model ? "Its model is unavailable. Configure another." : "There is no default model. Ask an admin."}
    </span>
  );
}

function Deleted({ directory: { id }, off }: { directory: Directory; off: boolean }) {
  const admin = useUser().role === "admin";
  const restore = useMutation({
    mutationFn: () => answer(api.POST("/api/admin/directories/{directory_id}/restore", inDirectory(id))),
    onSettled: () => refresh("directories"),
  });
  const button = (
    <Button disabled={off} busy={restore.isPending} onClick={() => restore.mutate()}>
      Restore
    </Button>
  );
  return (
    <div className="px-2.5 pb-2.5">
      <Notice action={admin && button}>
        This directory’s folder was deleted.{" "}
        {admin ? (
          "You can restore it from its last checkpoint."
        ) : (
          <>
            Ask an admin to restore it from its last checkpoint, and give them its id: <code>{id}</code>
          </>
        )}
      </Notice>
    </div>
  );
}

type AskingProps = { directory: Directory; onClose: () => void };

function Rename({ directory: { id, name, location }, onClose }: AskingProps) {
  async function rename(name: string) {
    if (!name) throw new Error("A name cannot be empty.");
    await answer(api.PATCH(DIRECTORY_ROUTE, { ...inDirectory(id), body: { name } }));
    await refresh("directories");
  }
  return (
    <NameDialog
      title="Rename working directory"
      action="Rename"
      hint={`Only the name that is shown changes. Its path stays ${location}.`}
      initial={name}
      onName={rename}
      onClose={onClose}
    />
  );
}

function Delete({ directory: { id, name, sessions }, onClose }: AskingProps) {
  const removal = useMutation({
    mutationFn: () => answer(api.DELETE(DIRECTORY_ROUTE, inDirectory(id))),
    onSettled: () => Promise.all([refresh("directories"), refresh("sessions")]),
  });
  return (
    <Confirm
      title="Delete this working directory?"
      action="Delete"
      busy={removal.isPending}
      onConfirm={removal.mutate}
      onClose={onClose}
    >
      “{name}” will be gone for good, with all its files
      {sessions > 0 && ` and its ${counted(sessions, "session")}`}. Download what you want to keep first.
    </Confirm>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { FolderOpen, FolderPlus, RefreshCw, Upload } from "lucide-react";
import { Fragment, useState } from "react";
import { answer, api } from "@/api/client";
import { named } from "@/library/changes";
import { TransferRow } from "@/library/Uploads";
import { useSeat } from "@/spaces/seat";
import { counted } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { DropArea } from "@/ui/DropArea";
import { chooseFiles, describeFiles } from "@/ui/files";
import { NameDialog } from "@/ui/NameDialog";
import { Empty, Failed, Loaded } from "@/ui/States";
import { Entries, Zip } from "./Entries";
import { nameOf } from "./paths";
import { folderQuery, refreshFiles, routeOf } from "./queries";
import { Toolbar } from "./Toolbar";
import { useUpload } from "./useUpload";
import { useHolder } from "./workspace";

type Props = {
  /** What the top folder is called. */
  root: string;
  folder: string;
  onFolder: (path: string) => void;
  onFile: (path: string) => void;
};

/** One folder of a session or of a working directory. */
export function FolderBrowser({ root, folder, onFolder, onFile }: Props) {
  const holder = useHolder();
  const { readOnly } = useSeat();
  const listing = useQuery(folderQuery(holder, folder));
  const { upload, transfer, clashing, forgetClashes } = useUpload(holder, folder);
  const [naming, setNaming] = useState(false);
  const [doomed, setDoomed] = useState<{ path: string; kind: string }>();
  const names = folder ? folder.split("/") : [];

  async function makeFolder(name: string) {
    const params = { path: { session_id: holder.id }, query: { path: named(folder, name) } };
    await answer(api.POST(`${routeOf(holder)}/folder`, { params }));
    await refreshFiles(holder);
  }

  return (
    <DropArea title={`Drop to upload to ${nameOf(folder) || root}`} onDrop={upload}>
      <Toolbar>
        <nav aria-label="Folder" className="flex min-w-0 flex-1 items-center">
          {[root, ...names].map((name, depth) => (
            <Fragment key={depth}>
              {depth > 0 && <span className="text-faint">/</span>}
              <button
                type="button"
                aria-current={depth === names.length ? "location" : undefined}
                onClick={() => onFolder(names.slice(0, depth).join("/"))}
                className="h-7 truncate rounded-md px-2 text-muted hover:bg-hover aria-[current]:font-medium aria-[current]:text-ink"
              >
                {name}
              </button>
            </Fragment>
          ))}
        </nav>
        {!!listing.data?.total && (
          <>
            <p className="shrink-0 px-1 text-xs text-faint @max-md:hidden">
              {counted(listing.data.total, "item")}
            </p>
            <Zip folder={folder} />
          </>
        )}
        <IconButton label="Refresh the files" onClick={() => refreshFiles(holder)}>
          <RefreshCw className="size-3.5" />
        </IconButton>
        {!readOnly && (
          <>
            <IconButton label="New folder" disabled={!listing.isSuccess} onClick={() => setNaming(true)}>
              <FolderPlus />
            </IconButton>
            <Button
              look="quiet"
              disabled={!listing.isSuccess || !!transfer}
              onClick={() => chooseFiles(upload)}
            >
              <Upload /> <span className="@max-sm:sr-only">Upload</span>
            </Button>
          </>
        )}
      </Toolbar>
      {transfer && (
        <ul className="border-b">
          <TransferRow {...transfer} />
        </ul>
      )}
      {listing.error ? (
        <Failed error={listing.error} retry={listing.refetch} />
      ) : (
        <Loaded query={listing}>
          {({ total }) =>
            total ? (
              <Entries
                folder={folder}
                total={total}
                onOpen={({ path, kind }) => (kind === "folder" ? onFolder : onFile)(path)}
                onDelete={readOnly ? undefined : setDoomed}
              />
            ) : (
              <Empty icon={FolderOpen} title="This folder is empty">
                {!readOnly && "Drop files or folders here."}
              </Empty>
            )
          }
        </Loaded>
      )}
      {naming && (
        <NameDialog title="New folder" action="Create" onName={makeFolder} onClose={() => setNaming(false)} />
      )}
      {doomed && <Delete {...doomed} onClose={() => setDoomed(undefined)} />}
      {clashing && (
        <Confirm
          title={`Replace ${describeFiles(clashing)}?`}
          action="Replace"
          busy={false}
          onConfirm={() => upload(clashing, true)}
          onClose={forgetClashes}
        >
          This folder already has{" "}
          {clashing
            .slice(0, 5)
            .map(({ path }) => `“${path}”`)
            .join(", ")}
          {clashing.length > 5 && ` and ${clashing.length - 5} more`}. What you replace is gone for good.
        </Confirm>
      )}
    </DropArea>
  );
}

function Delete({ path, kind, onClose }: { path: string; kind: string; onClose: () => void }) {
  const holder = useHolder();
  const params = { path: { session_id: holder.id, path } };
  const removal = useMutation({
    mutationFn: () => answer(api.DELETE(`${routeOf(holder)}/files/{path}`, { params })),
    onSettled: () => refreshFiles(holder).then(onClose),
  });
  return (
    <Confirm
      title={`Delete this ${kind === "other" ? "file" : kind}?`}
      action="Delete"
      busy={removal.isPending}
      onConfirm={removal.mutate}
      onClose={onClose}
    >
      “{nameOf(path)}”{kind === "folder" && " and all that it holds"} will be gone for good.
    </Confirm>
  );
}

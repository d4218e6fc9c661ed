import { useQuery } from "@tanstack/react-query";
import { FolderDown, FolderOpen, Package } from "lucide-react";
import { Fragment } from "react";
import { counted } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/States";
import { Entries } from "./Entries";
import { archiveUrl } from "./paths";
import type { Place } from "./place";
import { artifactsQuery, folderQuery } from "./queries";
import { Toolbar } from "./Toolbar";
import { useWorkspace } from "./workspace";

type Props = { place: Place; go: (place: Place) => void };

export function Artifacts({ place, go }: Props) {
  const { session } = useWorkspace();
  return (
    <Loaded query={useQuery(artifactsQuery(session))}>
      {({ total }) =>
        total ? (
          <>
            <Toolbar>
              <p className="flex-1 px-2 text-muted">{counted(total, "artifact")} in outputs/</p>
              <Zip folder="outputs" />
            </Toolbar>
            <Entries
              folder={null}
              total={total}
              onOpen={({ path, kind }) =>
                go(kind === "app" ? { output: "preview", app: path } : { ...place, file: path })
              }
            />
          </>
        ) : (
          <Empty icon={Package} title="No artifacts yet">
            Finished work that is saved under outputs/ appears here.
          </Empty>
        )
      }
    </Loaded>
  );
}

export function Files({ place, go }: Props) {
  const { session } = useWorkspace();
  const folder = place.folder ?? "";
  const listing = useQuery(folderQuery(session, folder));
  const names = folder ? folder.split("/") : [];
  return (
    <>
      <Toolbar>
        <nav aria-label="Folder" className="flex min-w-0 flex-1 items-center">
          {["Workspace", ...names].map((name, depth) => (
            <Fragment key={depth}>
              {depth > 0 && <span className="text-faint">/</span>}
              <button
                type="button"
                aria-current={depth === names.length ? "location" : undefined}
                onClick={() => go({ ...place, folder: names.slice(0, depth).join("/") })}
                className="h-7 truncate rounded-md px-2 text-muted hover:bg-hover aria-[current]:font-medium aria-[current]:text-ink"
              >
                {name}
              </button>
            </Fragment>
          ))}
        </nav>
        {!!listing.data?.total && (
          <>
            <p className="shrink-0 px-1 text-xs text-faint">{counted(listing.data.total, "item")}</p>
            <Zip folder={folder} />
          </>
        )}
      </Toolbar>
      <Loaded query={listing}>
        {({ total }) =>
          total ? (
            <Entries
              folder={folder}
              total={total}
              onOpen={({ path, kind }) => go({ ...place, [kind === "folder" ? "folder" : "file"]: path })}
            />
          ) : (
            <Empty icon={FolderOpen} title="This folder is empty" />
          )
        }
      </Loaded>
    </>
  );
}

function Zip({ folder }: { folder: string }) {
  return (
    <Button asChild look="quiet">
      <a href={archiveUrl(useWorkspace().session, folder)} download>
        <FolderDown /> Download ZIP
      </a>
    </Button>
  );
}

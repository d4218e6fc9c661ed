import { useQuery } from "@tanstack/react-query";
import { Package } from "lucide-react";
import { counted } from "@/text/quantities";
import { Empty, Loaded } from "@/ui/States";
import { Entries, Zip } from "./Entries";
import { FolderBrowser } from "./FolderBrowser";
import type { Place } from "./place";
import { artifactsQuery } from "./queries";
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
  return (
    <FolderBrowser
      root="Workspace"
      folder={place.folder ?? ""}
      onFolder={(folder) => go({ ...place, folder })}
      onFile={(file) => go({ ...place, file })}
    />
  );
}

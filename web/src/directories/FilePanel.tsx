import { useMemo, useState } from "react";
import { refresh } from "@/api/cache";
import { FolderBrowser } from "@/output/FolderBrowser";
import { Preview } from "@/output/previews/Preview";
import { WorkspaceContext } from "@/output/workspace";
import { Boundary } from "@/ui/Boundary";
import { useKeptFocus } from "@/ui/browser";
import type { Directory } from "./queries";

export default function FilePanel({ directory }: { directory: Directory }) {
  const [folder, setFolder] = useState("");
  const [file, setFile] = useState<string>();
  const workspace = useMemo(
    () => ({
      session: "",
      directory: directory.id,
      folder: "",
      known: new Set<string>(),
      open(path: string) {
        refresh("pages", directory.id); // a terminal changes files with no event to say so
        setFile(path);
      },
    }),
    [directory.id],
  );
  const where = `${folder} ${file}`;
  return (
    <WorkspaceContext value={workspace}>
      <div ref={useKeptFocus(where)} tabIndex={-1} className="flex min-h-0 flex-1 flex-col outline-none">
        <Boundary key={where}>
          {file ? (
            <Preview path={file} onBack={() => setFile(undefined)} />
          ) : (
            <FolderBrowser
              root={directory.folder}
              folder={folder}
              onFolder={setFolder}
              onFile={workspace.open}
            />
          )}
        </Boundary>
      </div>
    </WorkspaceContext>
  );
}

import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FolderOpen, Plus, RefreshCw } from "lucide-react";
import { useId, useState } from "react";
import { refresh } from "@/api/cache";
import { mySandboxQuery } from "@/mysandbox/queries";
import { Button } from "@/ui/Button";
import { Empty, Loaded, Notice } from "@/ui/States";
import { DirectoryCard } from "./DirectoryCard";
import { type Directory, directoriesQuery } from "./queries";
import { Configure, NewDirectory } from "./SettingsDialogs";

type Props = {
  /** The id of the one whose terminal is showing. */
  current?: string;
  onOpen: (directory: Directory) => void;
};

export function DirectoriesPanel({ current, onOpen }: Props) {
  const heading = useId();
  const sandbox = useQuery(mySandboxQuery).data;
  const off = sandbox?.status !== "running";
  const list = useQuery(directoriesQuery);
  const unsure = list.isRefetchError || list.data?.some(({ availability }) => availability === "unknown");
  const [creating, setCreating] = useState(false);
  const [configuring, setConfiguring] = useState<Directory>();
  return (
    <section aria-labelledby={heading} className="@container flex min-w-0 flex-col gap-3">
      <div className="flex items-center gap-2">
        <h2 id={heading} className="flex-1 text-base font-semibold tracking-tight">
          Working directories
        </h2>
        <Button look="quiet" disabled={off} onClick={() => [refresh("directories"), refresh("models")]}>
          <RefreshCw className={clsx("size-3.5", list.isFetching && "animate-spin")} />
          <span className="@max-sm:sr-only">Refresh</span>
        </Button>
        <Button disabled={off} onClick={() => setCreating(true)}>
          <Plus /> New
        </Button>
      </div>
      {off && sandbox && (
        <p role="status" className="rounded-md bg-hover px-3 py-2 text-muted">
          Working directories can be created, refreshed and opened only while My Sandbox is running.
        </p>
      )}
      {!off && unsure && (
        <Notice>
          A folder whose status is unknown could not be checked, and may well be there.{" "}
          {list.error?.message ?? "Refresh to check again."}
        </Notice>
      )}
      <Loaded query={list}>
        {(directories) =>
          directories.length ? (
            <ul className="flex flex-col gap-2">
              {directories.map((each) => (
                <DirectoryCard
                  key={each.id}
                  directory={list.isRefetchError ? { ...each, availability: "unknown" } : each}
                  current={each.id === current}
                  off={off}
                  onOpen={() => onOpen(each)}
                  onConfigure={() => setConfiguring(each)}
                />
              ))}
            </ul>
          ) : (
            <div className="rounded-lg border border-dashed border-edge">
              <Empty icon={FolderOpen} title="No working directories yet">
                Make one for each project. Its sessions and terminals share its files, Skills and model.
              </Empty>
            </div>
          )
        }
      </Loaded>
      {creating && <NewDirectory onConfigure={setConfiguring} onClose={() => setCreating(false)} />}
      {configuring && <Configure directory={configuring} onClose={() => setConfiguring(undefined)} />}
    </section>
  );
}

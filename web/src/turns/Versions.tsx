import { useQuery } from "@tanstack/react-query";
import { Download, FileDiff, History } from "lucide-react";
import { useState } from "react";
import type { Artifact, Schemas } from "@/api/types";
import { kindOf } from "@/output/kinds";
import { nameOf } from "@/output/paths";
import { useWorkspace } from "@/output/workspace";
import { formatMoment, formatSize } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Menu, MenuItem, MenuLabel } from "@/ui/Menu";
import { ChangesSheet } from "./ChangesSheet";
import { versionsQuery, versionUrl } from "./queries";

type Version = Schemas["Version"];

export function VersionsMenu({ artifact }: { artifact: Artifact }) {
  const [compared, setCompared] = useState<Version>();
  return (
    <>
      <Menu
        align="end"
        trigger={
          <Button look="quiet">
            <History className="size-3.5" /> <span className="max-sm:sr-only">Versions</span>
          </Button>
        }
      >
        <Versions artifact={artifact} onCompare={setCompared} />
      </Menu>
      {compared && (
        <ChangesSheet
          title={`Version ${compared.number} of ${nameOf(artifact.path)}`}
          about={compared.request}
          turn={compared.seq}
          only={artifact.path}
          onClose={() => setCompared(undefined)}
        />
      )}
    </>
  );
}

type Props = { artifact: Artifact; onCompare: (version: Version) => void };

/** Mounted, and so fetched, only while the menu is open. */
function Versions({ artifact: { path, kind }, onCompare }: Props) {
  const { session } = useWorkspace();
  const { data, error } = useQuery(versionsQuery(session, path));
  const isText = ["text", "markdown", "table"].includes(kindOf(path, kind).preview);
  if (!data?.length) {
    return (
      <MenuItem disabled>
        <span className="text-muted">
          {error?.message ?? (data ? "No finished turn of this session has changed it." : "Loading…")}
        </span>
      </MenuItem>
    );
  }
  return (
    <>
      <MenuLabel>One for each turn that changed it</MenuLabel>
      {data.toReversed().map((version) => {
        const { number, turn, seq, request, made_at, size } = version;
        const [download, compare] = [`Download version ${number}`, `See what changed in version ${number}`];
        return (
          <div key={seq} className="flex w-88 max-w-full items-center py-1 pl-2">
            <div className="min-w-0 flex-1 pr-2">
              <p className="truncate">
                <span className="pr-1 font-medium">Version {number}</span>{" "}
                <span className="text-xs text-faint">
                  Turn {turn} · {formatMoment(made_at)} · {formatSize(size)}
                </span>
              </p>
              <p title={request} className="truncate text-xs text-muted">
                {request}
              </p>
            </div>
            {isText && (
              <MenuItem aria-label={compare} title={compare} onSelect={() => onCompare(version)}>
                <FileDiff />
              </MenuItem>
            )}
            <MenuItem asChild aria-label={download} title={download}>
              <a href={versionUrl(session, path, seq)} download>
                <Download />
              </a>
            </MenuItem>
          </div>
        );
      })}
    </>
  );
}

import { useInfiniteQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FileDiff, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useWorkspace } from "@/output/workspace";
import { counted } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Overlay } from "@/ui/Dialog";
import { Empty, Failed, Loading, Problem } from "@/ui/States";
import { ChangedFile } from "./ChangedFile";
import { changesQuery } from "./queries";

/** Each open file costs a request. */
const OPEN_AT_FIRST = 8;

/** With no `turn`, the whole session. `only` narrows it to a file or a folder. */
type Scope = { turn?: number; only?: string };
type Props = Scope & { title: string; about: string; onClose: () => void; children?: ReactNode };

export function ChangesSheet({ title, about, onClose, children, ...scope }: Props) {
  return (
    <Overlay title={title} place="right" onClose={onClose}>
      <div className="flex h-12 shrink-0 items-center gap-2 border-b pr-2 pl-4">
        <FileDiff className="text-faint" />
        <p className="max-w-[70%] shrink-0 truncate font-medium">{title}</p>
        <p className={clsx("min-w-0 flex-1 truncate text-faint", children && "max-sm:invisible")}>
          {about.slice(0, 200)}
        </p>
        <div className="flex shrink-0 gap-0.5">{children}</div>
        <IconButton label="Close" onClick={onClose}>
          <X />
        </IconButton>
      </div>
      <Files key={scope.turn} {...scope} />
    </Overlay>
  );
}

function Files({ turn, only }: Scope) {
  const query = useInfiniteQuery(changesQuery(useWorkspace().session, turn));
  const { data, error, hasNextPage, isFetching, fetchNextPage } = query;
  const searching = !!only && hasNextPage && !error;
  useEffect(() => {
    if (searching && !isFetching) fetchNextPage();
  }, [searching, isFetching, fetchNextPage]);
  if (!data || searching) return error ? <Failed error={error} retry={query.refetch} /> : <Loading />;

  const listed = data.pages.flatMap(({ entries }) => entries);
  const files = only ? listed.filter(({ path }) => `${path}/`.startsWith(`${only}/`)) : listed;
  const total = only ? files.length : (data.pages[0]?.total ?? 0);
  if (!total && !hasNextPage) {
    return (
      <Empty icon={FileDiff} title="No files were changed">
        Installed packages, caches and git’s own files are not compared.
      </Empty>
    );
  }
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <div className="flex flex-col gap-3 p-3 sm:p-4">
        <p className="text-xs text-faint">{counted(total, "file")}</p>
        <ul aria-label="Changed files" className="flex flex-col gap-3">
          {files.map((file, index) => (
            <ChangedFile key={file.path} file={file} turn={turn} startsOpen={index < OPEN_AT_FIRST} />
          ))}
        </ul>
        <Problem error={error} />
        {hasNextPage && (
          <Button className="self-center" busy={isFetching} onClick={() => fetchNextPage()}>
            Show more files
          </Button>
        )}
      </div>
    </div>
  );
}

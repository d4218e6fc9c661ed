import { useQuery } from "@tanstack/react-query";
import {
  ChevronRight,
  Files,
  FolderOpen,
  FolderPlus,
  FolderUp,
  Library,
  SearchX,
  Upload,
} from "lucide-react";
import { useMemo, useState } from "react";
import { toast } from "sonner";
import { Link } from "wouter";
import { useSearch } from "wouter/use-browser-location";
import { cache } from "@/api/cache";
import { nameOf } from "@/output/paths";
import { Page } from "@/shell/Page";
import { counted, formatSize } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { DropZone } from "@/ui/DropZone";
import { SearchField } from "@/ui/Form";
import { chooseFiles, type Picked, readDropped } from "@/ui/files";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { NameDialog } from "@/ui/NameDialog";
import { Empty, Loaded } from "@/ui/States";
import { libraryQuery, makeFolder, named } from "./changes";
import { Entries } from "./Entries";
import { upload } from "./transfers";
import { clashes, type Listing, listed, pageOf, refusal, totalsOf } from "./tree";
import { ClashDialog, SecretNotice, Transfers } from "./Uploads";

export default function LibraryPage() {
  return (
    <Page title="Library">
      <Loaded query={useQuery(libraryQuery)}>{(listing) => <Browser listing={listing} />}</Loaded>
    </Page>
  );
}

function Browser({ listing }: { listing: Listing }) {
  const { entries, used, limits } = listing;
  const folder = new URLSearchParams(useSearch()).get("folder") ?? "";
  const [search, setSearch] = useState("");
  const [naming, setNaming] = useState(false);
  const [clashing, setClashing] = useState<Picked[]>();
  const described = `Up to ${formatSize(limits.size)} a file and ${counted(limits.count, "file")} at a time`;
  const endSearch = () => setSearch("");

  async function add(files: Picked[]) {
    // It is judged a second time, since an admin may just have raised a limit.
    const refused =
      refusal(files, listing) && refusal(files, await cache.fetchQuery(libraryQuery).catch(() => listing));
    if (refused) toast.error(refused);
    else if (clashes(files, folder, entries).length) setClashing(files);
    else upload(files, folder, false);
  }

  return (
    <>
      <div className="flex flex-wrap gap-2 max-sm:*:grow">
        <SearchField
          label="Search the Library"
          value={search}
          onSearch={setSearch}
          className="flex-1 max-sm:basis-full"
        />
        <Button onClick={() => setNaming(true)}>
          <FolderPlus /> New folder
        </Button>
        <Menu
          align="end"
          trigger={
            <Button look="primary">
              <Upload /> Upload
            </Button>
          }
        >
          <MenuItem onSelect={() => chooseFiles(add)}>
            <Files /> Files or a ZIP
          </MenuItem>
          <MenuItem onSelect={() => chooseFiles(add, { folder: true })}>
            <FolderUp /> A folder
          </MenuItem>
          <MenuSeparator />
          <MenuLabel>{described}</MenuLabel>
        </Menu>
      </div>
      <p className="text-xs text-faint">
        Your sessions read these files at <code>/library</code>. Once it holds anything, they count as private
        and ask before reaching new sites.
      </p>
      <div className="mt-3 -mb-1 flex items-baseline gap-4">
        <Breadcrumbs folder={search.trim() ? "" : folder} onOpen={endSearch} />
        <p className="shrink-0 text-xs text-faint tabular-nums">
          {formatSize(used)} of {formatSize(limits.total)} used
        </p>
      </div>
      <SecretNotice entries={entries} />
      <Transfers />
      <Contents entries={entries} folder={folder} search={search.trim()} onOpen={endSearch} />
      {naming && (
        <NameDialog
          title="New folder"
          action="Create"
          onName={async (name) => makeFolder(named(folder, name))}
          onClose={() => setNaming(false)}
        />
      )}
      {clashing && (
        <ClashDialog
          names={clashes(clashing, folder, entries)}
          onClose={() => setClashing(undefined)}
          onChoose={(replace) => {
            upload(clashing, folder, replace);
            setClashing(undefined);
          }}
        />
      )}
      <DropZone
        title={`Drop to add to ${nameOf(folder) || "the Library"}`}
        note={described}
        onDrop={async (items) => add(await readDropped(items))}
      />
    </>
  );
}

function Breadcrumbs({ folder, onOpen }: { folder: string; onOpen: () => void }) {
  const names = folder ? folder.split("/") : [];
  return (
    <nav aria-label="Folders" className="min-w-0 flex-1">
      <ol className="-ml-1 flex flex-wrap items-center">
        {["Library", ...names].map((name, depth) => (
          <li key={depth} className="flex min-w-0 items-center">
            {depth > 0 && <ChevronRight className="size-3.5 text-faint" />}
            <Link
              href={pageOf(names.slice(0, depth).join("/"))}
              onClick={onOpen}
              aria-current={depth === names.length ? "page" : undefined}
              className="truncate rounded-md px-1 py-0.5 text-muted hover:bg-hover aria-[current]:font-medium aria-[current]:text-ink"
            >
              {name}
            </Link>
          </li>
        ))}
      </ol>
    </nav>
  );
}

type ContentsProps = { entries: Listing["entries"]; folder: string; search: string; onOpen: () => void };

function Contents({ entries, folder, search, onOpen }: ContentsProps) {
  const totals = useMemo(() => totalsOf(entries), [entries]);
  const shown = useMemo(() => listed(entries, folder, search), [entries, folder, search]);
  if (shown.length) {
    return (
      <Entries key={search || folder} entries={shown} totals={totals} searching={!!search} onOpen={onOpen} />
    );
  }
  const exists = entries.some(({ path, kind }) => path === folder && kind === "folder");
  return (
    <div className="rounded-lg border border-dashed border-edge py-6">
      {search ? (
        <Empty icon={SearchX} title={`No name matches “${search}”`} />
      ) : !folder ? (
        <Empty icon={Library} title="Your Library is empty">
          Drop templates, logos and data that you use again and again. A ZIP is extracted. Leave out passwords
          and tokens: connect an App instead.
        </Empty>
      ) : exists ? (
        <Empty icon={FolderOpen} title="This folder is empty">
          Drop files or folders here.
        </Empty>
      ) : (
        <Empty icon={FolderOpen} title="There is no such folder">
          It may have been moved or deleted.
        </Empty>
      )}
    </div>
  );
}

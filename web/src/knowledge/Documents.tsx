import { useMutation, useQuery } from "@tanstack/react-query";
import { Trash2, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { FileIcon } from "@/output/FileIcon";
import { formatMoment } from "@/text/quantities";
import { IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { List } from "@/ui/List";
import { Loaded, Said } from "@/ui/States";
import { documentPage } from "./links";
import { Pager } from "./Pager";
import { DOCUMENT_ROUTE, inDocument, type Listed, listingQuery, type Source } from "./queries";
import { takesFiles } from "./SourceMenu";

/** A source's documents or, with `problems`, the files that it could not read. */
export function Documents({ source, problems }: { source: Source; problems: boolean }) {
  const [title, limit] = problems ? ["Skipped", 10] : ["Documents", 100];
  const [page, setPage] = useState(0);
  const query = useQuery(listingQuery(source, { problems, offset: page * limit, limit }));
  const pages = Math.ceil((query.data?.total ?? 0) / limit);
  if (query.data && page && page >= pages) setPage(page - 1); // the last of a part has gone
  return (
    <Loaded query={query}>
      {({ documents }) => {
        const shown = documents.filter(({ problem }) => problems || !problem);
        if (!shown.length && pages < 2) return null;
        return (
          <section aria-label={title} className="mt-3">
            <div className="mb-2 flex items-center justify-between">
              <h2 className="font-medium">{title}</h2>
              <Pager label={`Parts of ${title}`} page={page} pages={pages} onPage={setPage} />
            </div>
            <List>
              {shown.map((document) => (
                <Row key={document.id} document={document} removable={takesFiles(source)} />
              ))}
            </List>
          </section>
        );
      }}
    </Loaded>
  );
}

function Row({ document, removable }: { document: Listed; removable: boolean }) {
  const { title, path, problem, modified_at } = document;
  const [removing, setRemoving] = useState(false);
  return (
    <li className="relative flex min-h-10 items-center gap-3 py-1.5 pr-2 pl-3.5 first:rounded-t-lg last:rounded-b-lg has-[a]:hover:bg-sunken">
      {problem ? (
        <>
          <TriangleAlert className="mt-1.5 self-start text-warn" />
          <div className="min-w-0 flex-1 py-1 wrap-anywhere">
            <p>{path}</p>
            <p className="text-xs text-warn">
              <Said text={problem} />
            </p>
          </div>
        </>
      ) : (
        <>
          <FileIcon path={path} />
          <div className="flex min-w-0 flex-1 items-baseline gap-x-2 max-sm:flex-wrap">
            <Link
              href={documentPage(document)}
              className="max-w-full truncate py-0.5 font-medium after:absolute after:inset-0 sm:max-w-2/3 sm:shrink-0"
            >
              {title}
            </Link>
            {path !== title && <span className="truncate text-xs text-faint">{path}</span>}
          </div>
          <span className="text-xs whitespace-nowrap text-faint tabular-nums last:pr-1.5 max-sm:hidden">
            {modified_at && formatMoment(modified_at)}
          </span>
        </>
      )}
      {removable && (
        <IconButton label={`Remove ${path}`} className="relative" onClick={() => setRemoving(true)}>
          <Trash2 />
        </IconButton>
      )}
      {removing && <Remove document={document} onClose={() => setRemoving(false)} />}
    </li>
  );
}

function Remove({ document: { id, path }, onClose }: { document: Listed; onClose: () => void }) {
  const removal = useMutation({
    mutationFn: () => answer(api.DELETE(DOCUMENT_ROUTE, inDocument(id))),
    onSuccess: () => refresh("knowledge"),
  });
  return (
    <Confirm
      title="Remove this file?"
      action="Remove"
      busy={removal.isPending}
      onConfirm={removal.mutate}
      onClose={onClose}
    >
      “{path}” will be gone for good.
    </Confirm>
  );
}

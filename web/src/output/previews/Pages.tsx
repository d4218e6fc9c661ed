import clsx from "clsx";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { IconButton } from "@/ui/Button";
import { Failed, Spinner } from "@/ui/States";
import { nameOf } from "../paths";
import { usePage } from "../queries";

export function Pages({ path }: { path: string }) {
  const [page, setPage] = useState(1);
  const { data, error, refetch, isPlaceholderData } = usePage(path, page);
  if (error) return <Failed error={error} retry={() => (page > 1 ? setPage(1) : refetch())} />;
  if (!data) {
    return (
      <p role="status" className="m-auto flex animate-late items-center gap-2 text-muted">
        <Spinner /> Drawing the first page
      </p>
    );
  }
  return (
    <>
      <div tabIndex={0} className="flex-1 overflow-auto bg-sunken p-4">
        <img
          src={data.image}
          alt={`Page ${page} of ${nameOf(path)}`}
          className={clsx(
            "mx-auto max-w-full rounded-sm border bg-paper shadow-lift transition-opacity",
            isPlaceholderData && "opacity-40",
          )}
        />
        <p className="sr-only">{data.text}</p>
      </div>
      {data.count > 1 && (
        <div className="flex h-10 shrink-0 items-center justify-center gap-2 border-t">
          <IconButton label="Previous page" disabled={page <= 1} onClick={() => setPage(page - 1)}>
            <ChevronLeft />
          </IconButton>
          <p role="status" className="text-muted tabular-nums">
            Page {page} of {data.count}
          </p>
          <IconButton label="Next page" disabled={page >= data.count} onClick={() => setPage(page + 1)}>
            <ChevronRight />
          </IconButton>
        </div>
      )}
    </>
  );
}

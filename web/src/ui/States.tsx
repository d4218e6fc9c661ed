import type { UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import { CircleAlert, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";

export function Spinner({ className }: { className?: string }) {
  return <LoaderCircle className={clsx("animate-spin", className)} />;
}

export function Loading() {
  return (
    <div role="status" className="flex w-full animate-late flex-col gap-3 p-4">
      <span className="sr-only">Loading</span>
      {["w-2/3", "w-5/6", "w-1/2"].map((width) => (
        <div key={width} className={clsx("h-3.5 animate-pulse rounded bg-selected", width)} />
      ))}
    </div>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; children?: ReactNode; action?: ReactNode };

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center px-6 py-10 text-center">
      <div className="mb-3 rounded-xl border bg-sunken p-2.5 text-faint">
        <Icon className="size-5" />
      </div>
      <p className="font-medium wrap-anywhere">{title}</p>
      {children && <p className="mt-1 wrap-anywhere text-muted">{children}</p>}
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}

export function Failed({ error, retry }: { error: Error; retry: () => void }) {
  return (
    <div role="alert" className="m-auto">
      <Empty
        icon={CircleAlert}
        title="This could not be loaded"
        action={<Button onClick={() => retry()}>Try again</Button>}
      >
        {error.message}
      </Empty>
    </div>
  );
}

/** Data that was loaded once stays up while a later fetch fails. */
export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failed error={query.error} retry={query.refetch} /> : <Loading />;
}

export function Problem({ error }: { error: Error | null }) {
  if (!error) return null;
  return (
    <p role="alert" className="flex gap-2 rounded-md bg-bad-soft px-3 py-2 wrap-anywhere text-bad">
      <CircleAlert className="mt-0.5" />
      <Said text={error.message} />
    </p>
  );
}

/** A message from the server, which puts what is to be typed in backticks. */
export function Said({ text }: { text: string }) {
  return (
    <span>
      {text.split(/`([^`]+)`/).map((part, index) =>
        index % 2 ? (
          <code key={index} className="rounded bg-current/5 px-1 text-[0.92em]">
            {part}
          </code>
        ) : (
          part
        ),
      )}
    </span>
  );
}

export function Notice({ action, children }: { action?: ReactNode; children: ReactNode }) {
  return (
    <div role="alert" className="flex items-start gap-2 rounded-md bg-warn-soft px-3 py-2">
      <TriangleAlert className="mt-0.5 text-warn" />
      <p className="min-w-0 flex-1 wrap-anywhere text-warn">{children}</p>
      {action && <div className="-my-1.5 flex shrink-0 gap-2 self-center">{action}</div>}
    </div>
  );
}

export function Badge({ children }: { children: ReactNode }) {
  return (
    <span className="max-w-full shrink-0 truncate rounded-full border px-2 py-px text-xs text-muted">
      {children}
    </span>
  );
}

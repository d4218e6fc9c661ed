import clsx from "clsx";
import { Ellipsis } from "lucide-react";
import { Fragment, memo } from "react";
import { Link, useLocation } from "wouter";
import type { Session } from "@/api/types";
import { closeDrawer } from "@/shell/layout";
import { PERSONAL } from "@/spaces/queries";
import { Button, IconButton } from "@/ui/Button";
import { Failed, Loading } from "@/ui/States";
import { Mark } from "./Mark";
import { titleOf, useSessionList } from "./queries";
import { SessionMenu } from "./SessionMenu";

function periodOf(session: Session) {
  const days = (new Date().setHours(0, 0, 0, 0) - Date.parse(session.updated_at)) / 86_400_000;
  return days <= 0 ? "Today" : days <= 1 ? "Yesterday" : days <= 7 ? "Last 7 days" : "Earlier";
}

export function SessionList({ search, space }: { search: string; space?: string }) {
  const list = useSessionList(search, !!space && !search, space);
  const [place] = useLocation();
  const periods = list.data?.map(periodOf) ?? [];
  return (
    <div className="flex min-h-0 flex-1 flex-col overflow-y-auto px-2 pb-2">
      {!list.data && (list.error ? <Failed error={list.error} retry={list.refetch} /> : <Loading />)}
      {list.data?.length === 0 && (
        <p className="px-2 pt-4 wrap-anywhere text-faint">
          {search
            ? `No title or message matches “${search}”.`
            : `${space && space !== PERSONAL ? "This space’s" : "Your"} sessions will be listed here.`}
        </p>
      )}
      {list.data?.map((session, index) => (
        <Fragment key={session.id}>
          {periods[index] !== periods[index - 1] && (
            <p className="px-2 pt-4 pb-1 text-xs font-medium text-faint">{periods[index]}</p>
          )}
          <SessionRow session={session} current={place === `/sessions/${session.id}`} />
        </Fragment>
      ))}
      {list.hasNextPage && (
        <Button
          look="quiet"
          className="mt-1"
          busy={list.isFetchingNextPage}
          onClick={() => list.fetchNextPage()}
        >
          Show more
        </Button>
      )}
    </div>
  );
}

const SessionRow = memo(function SessionRow({ session, current }: { session: Session; current: boolean }) {
  const title = titleOf(session);
  return (
    <div
      className={clsx(
        "group mb-px flex shrink-0 items-center rounded-md",
        current ? "bg-selected" : "hover:bg-hover",
      )}
    >
      <Link
        href={`/sessions/${session.id}`}
        aria-current={current ? "page" : undefined}
        onClick={closeDrawer}
        title={title}
        className={clsx(
          "flex h-8 min-w-0 flex-1 items-center gap-2 rounded-md px-2 pointer-coarse:h-10",
          session.attention ? "font-medium" : !current && "text-muted",
        )}
      >
        <span className="flex-1 truncate">{title}</span>
        <Mark session={session} />
      </Link>
      <SessionMenu
        session={session}
        trigger={
          <IconButton
            label="Rename or delete"
            className="mr-0.5 not-pointer-coarse:not-group-focus-within:not-group-hover:aria-[expanded=false]:sr-only"
          >
            <Ellipsis />
          </IconButton>
        }
      />
    </div>
  );
});

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Check, CheckCheck, Inbox, Settings, TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Page } from "@/shell/Page";
import { formatMoment } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { List } from "@/ui/List";
import { Empty, Loaded } from "@/ui/States";
import { Steps, useSteps } from "@/ui/Steps";
import { markRead, POLL_MS, unreadQuery } from "./queries";

export default function InboxPage() {
  const steps = useSteps(50);
  const unread = useQuery(unreadQuery).data?.count;
  const notices = useQuery({
    queryKey: ["notices", "list", steps.query],
    queryFn: () => answer(api.GET("/api/notices", { params: { query: steps.query } })),
    placeholderData: keepPreviousData,
    refetchInterval: POLL_MS,
  });
  const readAll = useMutation({ mutationFn: () => markRead({}) });
  return (
    <Page title="Inbox">
      <div className="flex items-center gap-1">
        <p role="status" className="flex-1 text-muted">
          {unread ? `${unread.toLocaleString("en")} unread` : unread === 0 && "Nothing unread"}
        </p>
        <Button look="quiet" disabled={!unread} onClick={() => readAll.mutate()}>
          <CheckCheck /> Mark all as read
        </Button>
        <IconButton asChild label="Email and webhook">
          <Link href="/settings/notices">
            <Settings />
          </Link>
        </IconButton>
      </div>
      <Loaded query={notices}>
        {(all) =>
          all.length ? (
            <List>
              {all.slice(0, steps.size).map((notice) => (
                <Row key={notice.id} notice={notice} />
              ))}
            </List>
          ) : (
            <Empty icon={Inbox} title="No notices yet">
              Results of schedules, work that waits for you, and news of your budget come here.
            </Empty>
          )
        }
      </Loaded>
      <Steps label="Pages of notices" steps={steps} found={notices.data?.length} />
    </Page>
  );
}

function Row({ notice }: { notice: Schemas["InboxNotice"] }) {
  const { id, title, text, link, read, created_at, failures } = notice;
  const mark = useMutation({ mutationFn: () => markRead({ ids: [id] }) });
  return (
    <li className="relative flex items-start gap-2.5 py-2.5 pr-2 pl-3.5 first:rounded-t-lg last:rounded-b-lg hover:bg-sunken">
      <span className={clsx("mt-1.5 size-2 shrink-0 rounded-full", !read && "bg-fill")} />
      <div className="min-w-0 flex-1">
        <div className="flex items-baseline gap-3">
          <Link
            href={link}
            onClick={() => read || mark.mutate()}
            className={clsx("flex-1 wrap-anywhere after:absolute after:inset-0", !read && "font-semibold")}
          >
            {!read && <span className="sr-only">Unread: </span>}
            {title}
          </Link>
          <time dateTime={created_at} className="shrink-0 text-xs text-faint">
            {formatMoment(created_at)}
          </time>
        </div>
        <p className="line-clamp-4 wrap-anywhere whitespace-pre-line text-muted">{text}</p>
        {failures.map(({ channel, problem, due_at }) => (
          <p key={channel} className="mt-1 flex gap-1.5 text-xs wrap-anywhere text-warn">
            <TriangleAlert className="mt-px size-3.5" />
            Not sent by {channel}. {problem}{" "}
            {due_at ? `Next try: ${formatMoment(due_at)}.` : "It will not be tried again."}
          </p>
        ))}
      </div>
      <IconButton
        label="Mark as read"
        className={clsx("relative -my-1", read && "invisible")}
        onClick={() => mark.mutate()}
      >
        <Check />
      </IconButton>
    </li>
  );
}

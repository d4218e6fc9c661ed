import { MessageSquare, MessageSquareOff } from "lucide-react";
import { lazy, Suspense, useMemo, useState } from "react";
import { hasStatus } from "@/api/client";
import type { SessionDetail } from "@/api/types";
import { PendingApprovals } from "@/approvals/ApprovalCard";
import { Reminder } from "@/approvals/Reminder";
import { Queue } from "@/composer/Queue";
import { SessionComposer } from "@/composer/SessionComposer";
import { send, useOutgoing } from "@/composer/sending";
import { useOutputPlace } from "@/output/place";
import { useClosingUndone } from "@/output/useClosingUndone";
import { WorkspaceContext } from "@/output/workspace";
import { useNewApp } from "@/previews/useNewApp";
import { useMarkSeen } from "@/sessions/notifications";
import { useSession } from "@/sessions/queries";
import { MissingPage, PageHeader } from "@/shell/Page";
import { Audience, ViewOnly } from "@/spaces/Audience";
import { SeatContext, useSeat, useSeatIn } from "@/spaces/seat";
import { type TurnAction, TurnDialog } from "@/turns/TurnDialog";
import { useWiderThan } from "@/ui/browser";
import { Empty, Failed, Loading } from "@/ui/States";
import { ConversationContext } from "./context";
import { SessionHeader } from "./SessionHeader";
import { SubagentSheet } from "./Subagents";
import { TaskBar } from "./Tasks";
import { Transcript } from "./Transcript";
import { useView } from "./useView";
import { EMPTY_VIEW, type View } from "./view";

const OutputPanel = lazy(() => import("@/output/OutputPanel"));

export function SessionPage({ id }: { id: string }) {
  const session = useSession(id);
  const { view, connected } = useView(id);
  if (hasStatus(session.error, 404))
    return <MissingPage icon={MessageSquareOff} title="There is no such session" />;
  if (session.data) return <SeatedSession session={session.data} loaded={view} connected={connected} />;
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title="Session" />
      {session.error && <Failed error={session.error} retry={session.refetch} />}
    </div>
  );
}

type Props = { session: SessionDetail; loaded: View | undefined; connected: boolean };

function SeatedSession(props: Props) {
  return (
    <SeatContext value={useSeatIn(props.session)}>
      <OpenSession {...props} />
    </SeatContext>
  );
}

function OpenSession({ session, loaded, connected }: Props) {
  const { space, shared, readOnly, other } = useSeat();
  const { id, approvals } = session;
  const blocked = session.status === "blocked" && approvals.length > 0;
  const view = loaded ?? EMPTY_VIEW;
  const output = useOutputPlace();
  const roomForBoth = useWiderThan(1100);
  const [subagent, setSubagent] = useState<string>();
  const [action, setAction] = useState<TurnAction>();
  const [expanded] = useState(() => new Map<number, boolean>());
  const { outgoing, queue } = useOutgoing(session, view);
  useMarkSeen(session);
  // Not where it would cover the conversation, or a file that is being read.
  useNewApp(
    id,
    loaded,
    (app) => roomForBoth && !other && !output.place?.file && output.go({ output: "preview", app }),
  );
  useClosingUndone(id, view.main.rows.findLast(({ kind }) => kind === "undone")?.key, output.go);

  const { openFile } = output;
  const workspace = useMemo(
    () => ({
      session: id,
      folder: "",
      known: view.files,
      open(path: string, at?: string) {
        setSubagent(undefined);
        openFile(path, at);
      },
    }),
    [id, view.files, openFile],
  );
  const underWay = !!view.began;
  const hasRepository = !!session.repository;
  const forkedAt = session.forked_from && session.created_at;
  const conversation = useMemo(
    () => ({
      send: (text: string) => send(id, text),
      openSubagent: setSubagent,
      actOnTurn: setAction,
      underWay,
      hasRepository,
      forkedAt,
      approvals,
      blocked,
      expanded,
    }),
    [id, underWay, hasRepository, forkedAt, approvals, blocked, expanded],
  );
  const thread = useMemo(
    () => (outgoing ? { ...view.main, rows: [...view.main.rows, outgoing] } : view.main),
    [view.main, outgoing],
  );
  const asking = view.main.rows.at(-1)?.kind === "question" && !outgoing;
  const working = !!outgoing || (!!view.began && !asking);
  const covered = !!output.place && (output.wide || !roomForBoth);

  return (
    <WorkspaceContext value={workspace}>
      <ConversationContext value={conversation}>
        <div inert={covered} className="flex min-w-0 flex-1 flex-col">
          <SessionHeader session={session} subagents={view.subagents} connected={connected} output={output} />
          {thread.rows.length ? (
            <Transcript label="Conversation" thread={thread} working={working} />
          ) : (
            <div className="column flex flex-1 items-start">
              {!loaded && <Loading />}
              {loaded && !queue.length && (
                <Empty icon={MessageSquare} title="Nothing has been said yet">
                  {!readOnly && "Describe the result that you want."}
                </Empty>
              )}
            </div>
          )}
          <div className="column pb-3 sm:pb-4">
            <PendingApprovals approvals={approvals} schedule={session.schedule_id} />
            <div className="mx-2.5 max-h-[35dvh] divide-y overflow-y-auto rounded-t-lg border border-b-0 bg-sunken empty:hidden">
              {view.began && <TaskBar tasks={view.main.tasks} working={working && !blocked} />}
              {loaded && <Queue session={session} messages={queue} />}
            </div>
            {space && readOnly ? (
              <ViewOnly space={space} />
            ) : (
              <>
                <SessionComposer session={session} underWay={underWay} asking={asking && !other} />
                {shared && <Audience space={space} />}
              </>
            )}
          </div>
        </div>
        {output.place && (
          <section
            aria-label="Output"
            className={`flex min-w-0 animate-appear flex-col bg-surface ${covered ? "absolute inset-0 z-10" : "w-[47%] border-l"}`}
          >
            <Suspense>
              <OutputPanel output={output} place={output.place} working={working} resizable={roomForBoth} />
            </Suspense>
            {covered && <Reminder approvals={approvals} onReview={() => output.go(null)} />}
          </section>
        )}
        {subagent && <SubagentSheet view={view} id={subagent} onClose={() => setSubagent(undefined)} />}
        {action && <TurnDialog session={session} action={action} onClose={() => setAction(undefined)} />}
      </ConversationContext>
    </WorkspaceContext>
  );
}

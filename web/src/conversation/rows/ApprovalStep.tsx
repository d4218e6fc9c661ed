import { useQuery } from "@tanstack/react-query";
import { Shield, ShieldCheck, ShieldQuestion, ShieldX } from "lucide-react";
import { answer, api, inSession } from "@/api/client";
import type { Approval } from "@/api/types";
import { Detail } from "@/approvals/Detail";
import { OUTCOMES } from "@/approvals/wording";
import { useWorkspace } from "@/output/workspace";
import { useSeat } from "@/spaces/seat";
import { useConversation, useExpanded } from "../context";
import type { ApprovalRow } from "../view";
import { Step } from "./Step";

const RETRY_MS = 1000;

export function ApprovalStep({ row: { key, event } }: { row: ApprovalRow }) {
  const { approvals, forkedAt } = useConversation();
  const { shared } = useSeat();
  const waiting = approvals.some(({ id }) => id === event.approval_id);
  // Its record stayed with the session that asked.
  const inherited = !!forkedAt && Date.parse(event.at) < Date.parse(forkedAt);
  const { decision, reason } = useRecord(event.approval_id, !waiting && !inherited) ?? {};
  const Icon = waiting ? ShieldQuestion : !decision || decision === "expired" ? Shield : ShieldCheck;
  return (
    <Step
      icon={decision === "reject" ? <ShieldX /> : <Icon />}
      title="Asked"
      subject={event.title}
      aside={
        decision ? (
          <span className={decision === "reject" ? "text-bad" : undefined}>{OUTCOMES[decision]}</span>
        ) : inherited ? (
          "Before the fork"
        ) : (
          waiting && <span className="text-warn">Waiting</span>
        )
      }
      expansion={useExpanded(key)}
    >
      <div className="flex flex-col gap-2 text-muted">
        <p>{event.why}</p>
        <Detail text={event.detail} />
        {reason && (
          <p className="wrap-anywhere">
            {shared ? "The" : "Your"} reason: {reason}
          </p>
        )}
      </div>
    </Step>
  );
}

/** A decision has no event and never changes, so it is fetched once the request has stopped waiting. */
function useRecord(id: string, answered: boolean) {
  const { session } = useWorkspace();
  const find = (all?: Approval[]) => all?.find((each) => each.id === id);
  return useQuery({
    queryKey: ["approvals", session],
    queryFn: () => answer(api.GET("/api/sessions/{session_id}/approvals", inSession(session))),
    select: find,
    enabled: ({ state }) => answered && !find(state.data)?.decision,
    refetchInterval: RETRY_MS,
  }).data;
}

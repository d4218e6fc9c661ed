import clsx from "clsx";
import { Ellipsis, PanelRight } from "lucide-react";
import type { SessionDetail } from "@/api/types";
import { Whereabouts } from "@/directories/Whereabouts";
import { PrivateSign } from "@/modes/PrivateSign";
import type { Output } from "@/output/place";
import { titleOf } from "@/sessions/queries";
import { SessionMenu } from "@/sessions/SessionMenu";
import { PageHeader } from "@/shell/Page";
import { Button, IconButton } from "@/ui/Button";
import { useSettled, useShortcut } from "@/ui/browser";
import { SubagentMenu } from "./Subagents";
import type { Subagent } from "./view";

const BUSY = "animate-pulse bg-warn";
const SANDBOX = {
  stopped: ["Sandbox asleep", "bg-edge"],
  initializing: ["Sandbox initializing", BUSY],
  restoring: ["Sandbox restoring", BUSY],
  running: ["Sandbox running", "bg-good"],
};

type Props = { session: SessionDetail; subagents: Subagent[]; connected: boolean; output: Output };

export function SessionHeader({ session, subagents, connected, output }: Props) {
  const lost = !useSettled(connected, 800) && !connected;
  const [status, dot] = lost ? ["Reconnecting…", BUSY] : SANDBOX[session.sandbox];
  useShortcut("mod+.", output.toggle);
  return (
    <>
      <PageHeader title={titleOf(session)}>
        <SessionMenu
          session={session}
          trigger={
            <IconButton label="Session menu">
              <Ellipsis />
            </IconButton>
          }
        />
        <p
          role="status"
          title={status}
          className="ml-auto flex shrink-0 items-center gap-1.5 px-2 text-xs text-faint"
        >
          <span className={clsx("size-1.5 rounded-full", dot)} />
          <span className={clsx(dot !== BUSY && "max-sm:sr-only")}>{status}</span>
        </p>
        {session.private && <PrivateSign />}
        <SubagentMenu subagents={subagents} />
        <Button id="output-button" look="quiet" aria-expanded={!!output.place} onClick={output.toggle}>
          <PanelRight />
          <span className={output.place ? "sr-only" : "max-sm:sr-only"}>Output</span>
        </Button>
      </PageHeader>
      <Whereabouts session={session} />
    </>
  );
}

import { Bot, CircleAlert, CircleCheck, CircleSlash, X } from "lucide-react";
import { Reminder } from "@/approvals/Reminder";
import { Button, IconButton } from "@/ui/Button";
import { Overlay } from "@/ui/Dialog";
import { Menu, MenuItem, MenuLabel } from "@/ui/Menu";
import { Badge, Empty, Spinner } from "@/ui/States";
import { useConversation } from "./context";
import { Transcript } from "./Transcript";
import type { Subagent, View } from "./view";

const STATES = {
  running: { label: "Working", icon: <Spinner className="text-faint" /> },
  ok: { label: "Done", icon: <CircleCheck className="text-good" /> },
  error: { label: "Failed", icon: <CircleAlert className="text-bad" /> },
  interrupted: { label: "Stopped", icon: <CircleSlash className="text-faint" /> },
};

export function SubagentMenu({ subagents }: { subagents: Subagent[] }) {
  const { openSubagent } = useConversation();
  if (!subagents.length) return null;
  return (
    <Menu
      align="end"
      trigger={
        <Button look="quiet">
          <Bot />
          <span className="max-xl:sr-only">Subagents</span>
          <span className="text-faint tabular-nums">{subagents.length}</span>
        </Button>
      }
    >
      <MenuLabel>Read a subagent’s transcript</MenuLabel>
      {subagents.map(({ id, title, status }) => (
        <MenuItem key={id} onSelect={() => openSubagent(id)}>
          {STATES[status].icon}
          <span className="flex-1 truncate">{title}</span>
          <span className="pl-4 text-xs text-faint">{STATES[status].label}</span>
        </MenuItem>
      ))}
    </Menu>
  );
}

export function SubagentSheet({ view, id, onClose }: { view: View; id: string; onClose: () => void }) {
  const subagent = view.subagents.find((each) => each.id === id);
  const { approvals } = useConversation();
  const thread = view.threads[id];
  const title = subagent?.title ?? "Subagent";
  return (
    <Overlay title={title} place="right" onClose={onClose}>
      <div className="flex h-12 shrink-0 items-center gap-2 border-b pr-2 pl-4">
        <Bot className="text-faint" />
        <p className="truncate font-medium">{title}</p>
        {subagent && <Badge>{STATES[subagent.status].label}</Badge>}
        <IconButton label="Close" className="ml-auto" onClick={onClose}>
          <X />
        </IconButton>
      </div>
      {thread ? (
        <Transcript label="Subagent’s transcript" thread={thread} working={subagent?.status === "running"} />
      ) : (
        <Empty icon={Bot} title="This subagent has not started" />
      )}
      <Reminder approvals={approvals} onReview={onClose} />
      <p className="border-t px-4 py-2.5 text-xs text-faint">Your messages go to the main session.</p>
    </Overlay>
  );
}

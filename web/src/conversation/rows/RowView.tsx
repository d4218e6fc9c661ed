import { Brain, History, Info } from "lucide-react";
import { memo } from "react";
import { Markdown } from "@/markdown/Markdown";
import { Undone } from "@/turns/Undone";
import { Boundary } from "@/ui/Boundary";
import { Call } from "../calls/Call";
import { useExpanded } from "../context";
import { TaskCard } from "../Tasks";
import type { Row } from "../view";
import { ApprovalStep } from "./ApprovalStep";
import { Checks } from "./Checks";
import { Connect } from "./Connect";
import { Ending } from "./Ending";
import { Prepared } from "./Prepared";
import { Question } from "./Question";
import { Step } from "./Step";
import { UserMessage } from "./UserMessage";

/** Rows are spaced with padding, because the list cannot measure margins. */
export const RowView = memo(function RowView({ row, last }: { row: Row; last: boolean }) {
  return (
    <div className="column min-h-px" data-row={row.kind}>
      <Boundary>{content(row, last)}</Boundary>
    </div>
  );
});

function content(row: Row, last: boolean) {
  switch (row.kind) {
    case "user":
      return <UserMessage row={row} />;
    case "reply":
      return (
        <div className="py-2">
          <Markdown text={row.text} />
          {row.cut && (
            <p className="mt-1 text-xs text-faint">This reply reached the model’s limit on length.</p>
          )}
        </div>
      );
    case "thinking":
      return <Aside id={row.key} icon={Brain} title="Thinking" text={row.text} />;
    case "note":
      return <Aside id={row.key} icon={Info} title={row.title} text={row.text} />;
    case "superseded":
      return <Aside id={row.key} icon={History} title="Answer before the repair" text={row.text} />;
    case "checks":
      return <Checks row={row} />;
    case "call":
      return <Call row={row} />;
    case "tasks":
      return <TaskCard tasks={row.tasks} open={row.open} />;
    case "question":
      return <Question row={row} last={last} />;
    case "approval":
      return <ApprovalStep row={row} />;
    case "connect":
      return <Connect row={row} />;
    case "prepared":
      return <Prepared row={row} />;
    case "undone":
      return <Undone row={row} last={last} />;
    case "ending":
      return <Ending row={row} last={last} />;
  }
}

function Aside({
  id,
  icon: Icon,
  title,
  text,
}: {
  id: number;
  icon: typeof Info;
  title: string;
  text: string;
}) {
  const expansion = useExpanded(id);
  return (
    <Step
      icon={<Icon />}
      title={title}
      subject={expansion.open ? "" : text.slice(0, 200)}
      expansion={expansion}
    >
      <p className="border-l-2 pl-3 wrap-anywhere whitespace-pre-wrap text-muted">{text.trim()}</p>
    </Step>
  );
}

import { MessageCircleQuestion } from "lucide-react";
import { Markdown } from "@/markdown/Markdown";
import { useSeat } from "@/spaces/seat";
import { useConversation } from "../context";
import type { QuestionRow } from "../view";
import { Card } from "./Card";

export function Question({ row, last }: { row: QuestionRow; last: boolean }) {
  const { send } = useConversation();
  const { other } = useSeat();
  const { question, options } = row.event;
  const open = row.open && last;
  const choices = options.map((option, index) => (
    <button
      key={index}
      type="button"
      onClick={() => send(option)}
      className="rounded-md border border-edge bg-raised px-3 py-1.5 text-left font-medium wrap-anywhere shadow-card hover:border-accent"
    >
      {option}
    </button>
  ));
  return (
    <Card
      tone={open ? "ask" : "plain"}
      icon={MessageCircleQuestion}
      title={open ? (other ? `Waiting for ${other} to answer` : "Needs your answer") : "Question"}
      actions={open && !other && choices.length > 0 && choices}
    >
      <Markdown text={question} />
    </Card>
  );
}

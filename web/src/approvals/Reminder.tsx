import { ShieldQuestion } from "lucide-react";
import type { Approval } from "@/api/types";
import { Button } from "@/ui/Button";

/** For a panel that covers the card. */
export function Reminder({ approvals: [first], onReview }: { approvals: Approval[]; onReview: () => void }) {
  if (!first) return null;
  return (
    <div
      role="status"
      className="flex shrink-0 items-center gap-2 border-t border-warn/35 bg-warn-soft py-2 pr-2 pl-4"
    >
      <ShieldQuestion className="text-warn" />
      <p className="min-w-0 flex-1 truncate">Approval needed: {first.title}</p>
      <Button onClick={onReview}>Review</Button>
    </div>
  );
}

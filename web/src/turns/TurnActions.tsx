import { FileDiff, GitBranch, GitCompareArrows, Undo2 } from "lucide-react";
import { useConversation } from "@/conversation/context";
import type { UserRow } from "@/conversation/view";
import { useSeat } from "@/spaces/seat";
import { Button } from "@/ui/Button";

const SMALL =
  "h-7! gap-1! px-1.5! font-normal! text-faint! hover:text-ink! pointer-coarse:h-9! [&>svg]:size-3.5";

type Props = { request: UserRow; last: boolean; saved: boolean };

/** Nothing is fetched until one is pressed. */
export function TurnActions({ request, last, saved }: Props) {
  const { actOnTurn, underWay, hasRepository } = useConversation();
  const { readOnly } = useSeat();
  const does = (kind: "changes" | "overall" | "undo" | "fork") =>
    ({ look: "quiet", className: SMALL, onClick: () => actOnTurn({ kind, request }) }) as const;
  return (
    <div className="-mx-1.5 flex">
      <Button {...does("changes")}>
        <FileDiff /> Changes
      </Button>
      {hasRepository && last && (
        <Button {...does("overall")}>
          <GitCompareArrows /> All changes
        </Button>
      )}
      {!readOnly && (
        <>
          <Button {...does("undo")} disabled={underWay || !saved}>
            <Undo2 /> Undo
          </Button>
          <Button {...does("fork")}>
            <GitBranch /> Fork
          </Button>
        </>
      )}
    </div>
  );
}

import { ArrowDown } from "lucide-react";
import { useEffect, useState } from "react";
import { Virtuoso } from "react-virtuoso";
import { IconButton } from "@/ui/Button";
import { Live } from "./rows/Live";
import { RowView } from "./rows/RowView";
import { useFollowing } from "./useFollowing";
import type { Thread } from "./view";

type Props = { label: string; thread: Thread; working: boolean };

const PARTS = {
  Header: () => <div className="h-3" />,
  Footer: ({ context }: { context: Omit<Props, "label"> }) => (
    <div className="column min-h-6 pb-6">{context.working && <Live thread={context.thread} />}</div>
  ),
};

/** Only the rows near the window are in the document, so a long session costs what a short one does. */
export function Transcript({ label, thread, working }: Props) {
  const { rows } = thread;
  const { attach, following, keepUp, resume } = useFollowing();
  const [start] = useState(rows.length - 1);
  const [margin, setMargin] = useState(0);
  useEffect(() => {
    const timer = setTimeout(setMargin, 600, 700); // what is in sight is drawn first, and settles
    return () => clearTimeout(timer);
  }, []);
  const lastSaid = rows.findLast((row) => row.kind === "user")?.key;
  useEffect(() => {
    if (lastSaid === Number.POSITIVE_INFINITY) resume(); // the user has just sent a message
  }, [lastSaid, resume]);
  const undone = rows.at(-1)?.kind === "undone" && rows.at(-1);
  useEffect(() => {
    if (undone) resume(); // what was being read may be gone
  }, [undone, resume]);
  return (
    <div className="relative min-h-0 flex-1">
      <Virtuoso
        role="region"
        aria-label={label}
        // Left alone, the list stays hidden for a fifth of a second after it has reached its place.
        className="[&_[data-testid=virtuoso-item-list]]:visible! overflow-x-hidden [scrollbar-gutter:stable_both-edges] *:inset-x-0"
        data={rows}
        context={{ thread, working }}
        components={PARTS}
        computeItemKey={(_, row) => row.key}
        itemContent={(index, row) => <RowView row={row} last={index === rows.length - 1} />}
        initialTopMostItemIndex={{ index: start, align: "end" }}
        defaultItemHeight={64}
        increaseViewportBy={margin}
        scrollerRef={attach}
        totalListHeightChanged={keepUp}
      />
      {!following && (
        <IconButton
          label="Go to the latest"
          look="plain"
          className="absolute bottom-3 left-1/2 -translate-x-1/2 animate-late rounded-full! shadow-lift!"
          onClick={resume}
        >
          <ArrowDown />
        </IconButton>
      )}
    </div>
  );
}

import clsx from "clsx";
import { CircleCheck, CircleDashed, CircleHelp, TriangleAlert, Wrench } from "lucide-react";
import { useState } from "react";
import type { Artifact, Finding } from "@/api/types";
import { useConversation } from "@/conversation/context";
import { useSeat } from "@/spaces/seat";
import { counted } from "@/text/quantities";
import { VersionsMenu } from "@/turns/Versions";
import { Button } from "@/ui/Button";
import { ReceiptButton } from "./Receipt";
import { spotOf } from "./spots";

const CHECKS = {
  passed: { icon: CircleCheck, colour: "text-good", name: "Checked" },
  problems: { icon: TriangleAlert, colour: "text-warn", name: "" },
  skipped: { icon: CircleHelp, colour: "text-faint", name: "Not fully checked" },
  pending: { icon: CircleDashed, colour: "text-faint", name: "Not checked yet" },
};
const REMARKS = {
  passed: "Opened as its reader would open it, with no problems found.",
  pending: "This version is opened when a turn ends.",
  problems: "",
  skipped: "",
  none: "There is no check for this kind of artifact.",
};

/** `brief` leaves the words out where there is little room. */
export function CheckMark({ artifact: { check, findings }, brief }: { artifact: Artifact; brief?: boolean }) {
  if (check === "none") return null;
  const { icon: Icon, colour, name } = CHECKS[check];
  return (
    <span className={clsx("flex shrink-0 items-center gap-1.5 text-xs", colour)}>
      <Icon className="size-3.5" />
      <span className={clsx(brief && "@max-md:sr-only")}>{name || counted(findings.length, "problem")}</span>
    </span>
  );
}

type GoTo = (place: string) => void;

/** Above an artifact: what its check found, and the way to its versions and its receipt. */
export function CheckBar({ artifact, onGoTo }: { artifact: Artifact; onGoTo?: GoTo }) {
  const { path, check, findings, skipped, digest } = artifact;
  const listed = findings.map(({ place, problem }) => `- ${place && `${place}: `}${problem}`).join("\n");
  return (
    <section aria-label="Check" className={clsx("shrink-0 border-b", findings.length && "bg-warn-soft/60")}>
      <div className="flex h-9 items-center gap-2 pr-2 pl-4">
        <CheckMark artifact={artifact} />
        <p className="min-w-0 flex-1 truncate text-xs text-faint max-sm:invisible">{REMARKS[check]}</p>
        {findings.length > 0 && (
          <AskToFix
            key={digest}
            look="quiet"
            message={`Please fix these problems in ${path}:\n\n${listed}`}
          />
        )}
        <VersionsMenu artifact={artifact} />
        <ReceiptButton artifact={artifact} />
      </div>
      {(findings.length > 0 || skipped) && (
        <div tabIndex={0} className="max-h-32 overflow-y-auto px-4 pb-2.5">
          <Findings findings={findings} skipped={skipped} onGoTo={onGoTo} />
        </div>
      )}
    </section>
  );
}

export function Findings({
  findings,
  skipped,
  onGoTo,
}: {
  findings: Finding[];
  skipped: string;
  onGoTo?: GoTo;
}) {
  return (
    <ul className="flex flex-col gap-1 wrap-anywhere whitespace-pre-line text-muted empty:hidden">
      {findings.map(({ place, problem }, index) => (
        <li key={index}>
          {onGoTo && spotOf(place) ? (
            <button
              type="button"
              onClick={() => onGoTo(place)}
              className="font-medium text-accent underline underline-offset-2"
            >
              {place}
            </button>
          ) : (
            <span className="font-medium text-ink">{place}</span>
          )}
          {place && ": "}
          {problem}
        </li>
      ))}
      {skipped && <li className="text-faint">{skipped}</li>}
    </ul>
  );
}

export function AskToFix({ message, look }: { message: string; look: "primary" | "quiet" }) {
  const { send } = useConversation();
  const [asked, setAsked] = useState<string>();
  if (useSeat().readOnly) return null;
  return (
    <Button
      look={look}
      disabled={asked === message}
      onClick={() => {
        setAsked(message);
        send(message);
      }}
    >
      <Wrench className="size-3.5" /> {asked === message ? "Asked to fix" : "Ask to fix"}
    </Button>
  );
}

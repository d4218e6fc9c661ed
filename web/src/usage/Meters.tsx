import clsx from "clsx";
import type { Schemas } from "@/api/types";
import { formatCost, formatCount } from "@/text/quantities";
import { describeUse, tokensOf } from "./figures";

export type Budget = Schemas["MonthlyBudget-Output"];

export const hasLimit = ({ dollars, tokens }: Budget) => !!(dollars || tokens);

export function describeBudget({ dollars, tokens }: Budget) {
  const limits = [dollars && formatCost(dollars), tokens && `${formatCount(tokens)} tokens`].filter(Boolean);
  return limits.length ? `${limits.join(" or ")} a month` : "No limit";
}

type Props = { whose: string; use: Schemas["BudgetUse"]; className?: string };

/** This month's use, against each limit that is set. */
export function Meters({ whose, use: { budget, used }, className }: Props) {
  const { dollars, tokens } = budget;
  const spent =
    used.cost === null
      ? "An unknown part"
      : `${used.unpriced_requests ? "At least " : ""}${formatCost(used.cost)}`;
  return (
    <div className={clsx("flex flex-col gap-2 text-xs text-muted tabular-nums", className)}>
      {!!dollars && (
        <Meter
          label={`${whose} budget in dollars`}
          share={(used.cost ?? 0) / dollars}
          text={`${spent} of ${formatCost(dollars)}`}
        />
      )}
      {!!tokens && (
        <Meter
          label={`${whose} budget in tokens`}
          share={tokensOf(used) / tokens}
          text={`${formatCount(tokensOf(used))} of ${formatCount(tokens)} tokens`}
        />
      )}
      {!hasLimit(budget) && <p>{used.requests ? describeUse(used) : "No use"} this month</p>}
    </div>
  );
}

function Meter({ label, share, text }: { label: string; share: number; text: string }) {
  const percent = Math.min(Math.floor(100 * share), 100);
  return (
    <div className="flex flex-col gap-1">
      <p className="flex justify-between gap-2">
        {text}
        {share >= 1 ? <span className="font-medium text-bad">Used up</span> : <span>{percent}%</span>}
      </p>
      {/* biome-ignore lint/a11y/useSemanticElements: <meter> cannot be styled alike across browsers */}
      <div
        role="meter"
        aria-label={label}
        aria-valuenow={percent}
        className="h-1.5 overflow-hidden rounded-full bg-selected"
      >
        <div
          className={clsx("h-full", share >= 1 ? "bg-bad-fill" : share >= 0.8 ? "bg-warn" : "bg-fill")}
          style={{ width: `${percent}%` }}
        />
      </div>
    </div>
  );
}

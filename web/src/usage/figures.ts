import type { Schemas } from "@/api/types";
import { formatCost, formatCount } from "@/text/quantities";

export type Figures = Schemas["Figures"];
export type Report = Schemas["UsageReport"];
export type Metric = "cost" | "tokens";

const DAY = 86_400_000;
const NOTHING: Figures = {
  requests: 0,
  input_tokens: 0,
  cached_tokens: 0,
  output_tokens: 0,
  cost: 0,
  unpriced_requests: 0,
};

export const tokensOf = (used: Figures) => used.input_tokens + used.output_tokens;
export const amountOf = (used: Figures, metric: Metric) =>
  metric === "cost" ? (used.cost ?? 0) : tokensOf(used);

/** An unknown price never shows as $0, nor a part of the cost as the whole. */
export function describeCost({ cost, unpriced_requests }: Figures) {
  if (cost === null) return "Price unknown";
  return formatCost(cost) + (unpriced_requests ? " + unknown" : "");
}

export const describeUse = (used: Figures) => `${describeCost(used)}, ${formatCount(tokensOf(used))} tokens`;

export function total(parts: Figures[]): Figures {
  const sum = { ...NOTHING, cost: 0 };
  for (const part of parts)
    for (const name of Object.keys(sum) as (keyof Figures)[]) sum[name] += part[name] ?? 0;
  return { ...sum, cost: sum.requests && sum.requests === sum.unpriced_requests ? null : sum.cost };
}

/** Each day of the report, those with no use included. */
export function daysOf({ first_day, last_day, days }: Report) {
  const first = Date.parse(first_day);
  const all = Array.from({ length: (Date.parse(last_day) - first) / DAY + 1 }, (_, index) => ({
    day: new Date(first + index * DAY).toISOString().slice(0, 10),
    parts: [] as Report["days"],
  }));
  for (const part of days) all[(Date.parse(part.day) - first) / DAY]?.parts.push(part);
  return all;
}

export const formatDay = (day: string, options: Intl.DateTimeFormatOptions = { dateStyle: "medium" }) =>
  new Date(day).toLocaleDateString(undefined, { ...options, timeZone: "UTC" });

/** As 2026-09, by UTC. */
export function monthsAgo(count: number) {
  const now = new Date();
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - count)).toISOString().slice(0, 7);
}

/** The top of an axis: round, and with a round half. */
export function ceiling(most: number) {
  const power = 10 ** Math.floor(Math.log10(most));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= most) ?? 10) * power;
}

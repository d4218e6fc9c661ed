import { type KeyboardEvent, type PointerEvent, useMemo, useState } from "react";
import { formatCost, formatCount } from "@/text/quantities";
import {
  amountOf,
  ceiling,
  daysOf,
  describeUse,
  formatDay,
  type Metric,
  type Report,
  total,
} from "./figures";

const SERIES = [1, 2, 3, 4].map((number) => `var(--color-series-${number})`);
const HEIGHT = 100;
const SHORT = { month: "short", day: "numeric" } as const;

/** By a model's place in the report. Those past the first few share one. */
export const colourOf = (place: number) => SERIES[place] ?? "var(--color-faint)";

export function Swatch({ place }: { place: number }) {
  return <span className="inline-block size-2 shrink-0 rounded-xs" style={{ background: colourOf(place) }} />;
}

/** A bar for each day, stacked by model. To the keyboard and to a screen reader it is a slider over the days. */
export function Chart({ report, metric }: { report: Report; metric: Metric }) {
  const days = useMemo(() => daysOf(report), [report]);
  const { top, paths } = useMemo(() => draw(days, report, metric), [days, report, metric]);
  const [chosen, choose] = useState<number>();
  const latest = days.findLastIndex(({ parts }) => parts.length);
  const index = Math.min(Math.max(chosen ?? latest, 0), days.length - 1);
  const { day, parts } = days[index] as (typeof days)[number];
  const reading = `${formatDay(day)}: ${parts.length ? describeUse(total(parts)) : "no use"}`;
  const format = metric === "cost" ? formatCost : formatCount;
  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    choose(Math.floor(((clientX - left) / width) * days.length));
  }
  function step(event: KeyboardEvent) {
    const moves = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -1e4, End: 1e4 };
    if (!(event.key in moves)) return;
    event.preventDefault();
    choose(index + moves[event.key as keyof typeof moves]);
  }
  return (
    <div className="grid grid-cols-[auto_1fr] gap-x-2 gap-y-1.5 text-xs text-faint tabular-nums">
      <div aria-hidden className="-my-2 flex flex-col justify-between text-right">
        <span>{format(top)}</span>
        <span>{format(top / 2)}</span>
        <span>0</span>
      </div>
      <div
        role="slider"
        tabIndex={0}
        aria-label={`${metric === "cost" ? "Cost" : "Tokens"} by day`}
        aria-valuemin={1}
        aria-valuemax={days.length}
        aria-valuenow={index + 1}
        aria-valuetext={reading}
        onPointerMove={point}
        onPointerDown={point}
        onKeyDown={step}
        className="outline-offset-2"
      >
        <svg
          aria-hidden
          viewBox={`0 0 ${days.length} ${HEIGHT}`}
          preserveAspectRatio="none"
          className="h-44 w-full overflow-visible"
        >
          <rect x={index} width={1} height={HEIGHT} className="fill-hover" />
          <path
            d={[0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${days.length}`).join("")}
            vectorEffect="non-scaling-stroke"
            className="stroke-line"
          />
          {paths.map((path, place) => (
            <path key={place} d={path} style={{ fill: colourOf(place) }} />
          ))}
        </svg>
      </div>
      <div aria-hidden className="col-start-2 flex justify-between">
        {[days[0], days[days.length >> 1], days.at(-1)].map(
          (each) => each && <span key={each.day}>{formatDay(each.day, SHORT)}</span>,
        )}
      </div>
      <div className="col-span-2 mt-1 flex min-h-9 flex-wrap content-start gap-x-4 gap-y-0.5 text-muted normal-nums">
        <p className="basis-full font-medium text-ink">{reading}</p>
        {parts.map((part) => (
          <p key={part.model} className="flex items-center gap-1.5 wrap-anywhere">
            <Swatch place={report.models.findIndex(({ model }) => model === part.model)} />
            {part.model}: {describeUse(part)}
          </p>
        ))}
      </div>
    </div>
  );
}

/** One path for each model, so that a year is a handful of elements. */
function draw(days: ReturnType<typeof daysOf>, { models }: Report, metric: Metric) {
  const most = Math.max(...days.map(({ parts }) => amountOf(total(parts), metric)));
  const top = ceiling(Math.max(most, metric === "cost" ? 0.02 : 2));
  const gap = days.length > 100 ? 0 : 0.15;
  const floors = days.map(() => HEIGHT);
  const paths = models.map(({ model }) =>
    days
      .map(({ parts }, x) => {
        const part = parts.find((each) => each.model === model);
        if (!part) return "";
        const [floor, height] = [floors[x] ?? HEIGHT, (HEIGHT * amountOf(part, metric)) / top];
        floors[x] = floor - height;
        return `M${x + gap} ${floor}v${-height}h${1 - 2 * gap}v${height}z`;
      })
      .join(""),
  );
  return { top, paths };
}

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { useState } from "react";
import { answer, api } from "@/api/client";
import { Button } from "@/ui/Button";
import { useSettled } from "@/ui/browser";
import { Field, SelectField } from "@/ui/Form";
import { Problem } from "@/ui/States";
import type { Plan } from "./queries";
import { fromCron, type Recurrence, toCron } from "./recurrence";
import { formatTime } from "./wording";

const KINDS = {
  hourly: "Every hour",
  daily: "Every day",
  weekdays: "Every weekday",
  weekly: "Every week",
  monthly: "Every month",
  cron: "Custom (cron)",
};
const DAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const numbers = (count: number) => Array.from({ length: count }, (_, number) => number);
const padded = (number: number) => String(number).padStart(2, "0");

type Timing = Pick<Plan, "cron" | "timezone">;

export function When({ cron, timezone, onChange }: Timing & { onChange: (change: Partial<Timing>) => void }) {
  const [recurrence, setRecurrence] = useState(() => fromCron(cron));
  const [zones] = useState(() =>
    [...new Set([timezone, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort(),
  );
  const { kind, hour, minute, days, date } = recurrence;
  function set(change: Partial<Recurrence>) {
    const next = { ...recurrence, cron, ...change };
    setRecurrence(next);
    onChange({ cron: toCron(next) });
  }
  function toggle(day: number) {
    const next = days.includes(day) ? days.filter((each) => each !== day) : [...days, day];
    if (next.length) set({ days: next });
  }
  return (
    <>
      <div className="grid items-start gap-3 sm:auto-cols-fr sm:grid-flow-col">
        <SelectField
          label="Repeat"
          value={kind}
          onChange={({ target }) => set({ kind: target.value as Recurrence["kind"] })}
        >
          {Object.entries(KINDS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </SelectField>
        {kind === "monthly" && (
          <SelectField label="On day" value={date} onChange={({ target }) => set({ date: target.value })}>
            {numbers(28).map((number) => (
              <option key={number}>{number + 1}</option>
            ))}
            <option value="L">The last</option>
          </SelectField>
        )}
        {kind === "cron" ? (
          <Field
            label="Cron expression"
            hint="Minute, hour, day, month, weekday."
            value={cron}
            onChange={({ target }) => set({ cron: target.value })}
            spellCheck={false}
            autoComplete="off"
            required
          />
        ) : kind === "hourly" ? (
          <SelectField
            label="At minute"
            value={minute}
            onChange={({ target }) => set({ minute: +target.value })}
          >
            {numbers(60).map((number) => (
              <option key={number} value={number}>
                {padded(number)}
              </option>
            ))}
          </SelectField>
        ) : (
          <Field
            label="At"
            type="time"
            defaultValue={`${padded(hour)}:${padded(minute)}`}
            onChange={({ target: { value } }) =>
              value && set({ hour: +value.slice(0, 2), minute: +value.slice(3, 5) })
            }
            required
          />
        )}
        <SelectField
          label="Time zone"
          value={timezone}
          onChange={({ target }) => onChange({ timezone: target.value })}
        >
          {zones.map((zone) => (
            <option key={zone} value={zone}>
              {zone.replaceAll("_", " ")}
            </option>
          ))}
        </SelectField>
      </div>
      {kind === "weekly" && (
        <fieldset aria-label="Days" className="flex flex-wrap gap-1.5">
          {[1, 2, 3, 4, 5, 6, 0].map((day) => (
            <Button
              key={day}
              look={days.includes(day) ? "primary" : "plain"}
              aria-pressed={days.includes(day)}
              className="w-12"
              onClick={() => toggle(day)}
            >
              {DAYS[day]}
            </Button>
          ))}
        </fieldset>
      )}
      <NextRuns cron={useSettled(cron, 250)} timezone={timezone} />
    </>
  );
}

function NextRuns(query: Timing) {
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["schedule-times", query],
    queryFn: async () => ({
      ...(await answer(api.GET("/api/schedule-times", { params: { query } }))),
      ...query,
    }),
    placeholderData: keepPreviousData,
  });
  if (error) return <Problem error={error} />;
  return (
    <div
      role="status"
      className={clsx("min-h-14 rounded-lg bg-sunken px-3.5 py-2.5", isPlaceholderData && "text-muted")}
    >
      <p className="font-medium">{data?.in_words}</p>
      <ul aria-label="Next runs" className="mt-0.5 flex flex-wrap gap-x-4 text-xs text-muted tabular-nums">
        {data?.times.map((time) => (
          <li key={time}>{formatTime(time, data.timezone)}</li>
        ))}
      </ul>
    </div>
  );
}

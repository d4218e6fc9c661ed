/** The picker's settings. All are kept, so that going from one kind to another and back loses none. */
export type Recurrence = {
  kind: "hourly" | "daily" | "weekdays" | "weekly" | "monthly" | "cron";
  hour: number;
  minute: number;
  /** 0 is Sunday. */
  days: number[];
  /** 1 to 28, which every month has, or L for its last. */
  date: string;
  cron: string;
};

export function toCron({ kind, hour, minute, days, date, cron }: Recurrence) {
  const at = `${minute} ${hour}`;
  return {
    hourly: `${minute} * * * *`,
    daily: `${at} * * *`,
    weekdays: `${at} * * 1-5`,
    weekly: `${at} * * ${[...days].sort().join(",")}`,
    monthly: `${at} ${date} * *`,
    cron,
  }[kind];
}

/** An expression that the picker could not have written stays as cron. */
export function fromCron(cron: string): Recurrence {
  const [minute = "", hour = "", date = "", , days = ""] = cron.split(" ");
  const below = (text: string, limit: number, otherwise: number) =>
    /^\d+$/.test(text) && Number(text) < limit ? Number(text) : otherwise;
  const read = {
    minute: below(minute, 60, 0),
    hour: below(hour, 24, 9),
    days: /^[0-6](,[0-6])*$/.test(days) ? [...new Set(days.split(",").map(Number))] : [1],
    date: date === "L" ? date : String(below(date, 29, 1) || 1),
    cron,
  };
  const kinds = ["hourly", "daily", "weekdays", "weekly", "monthly"] as const;
  return { ...read, kind: kinds.find((kind) => toCron({ ...read, kind }) === cron) ?? "cron" };
}

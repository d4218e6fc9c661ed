const UNITS = ["B", "KB", "MB", "GB", "TB"];

/** In powers of 1,024, as the server names its limits. */
export function formatSize(bytes: number) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}

export function formatDuration(milliseconds: number) {
  const seconds = Math.round(milliseconds / 1000);
  if (milliseconds < 9950) return `${(Math.max(milliseconds, 100) / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
}

export const formatCost = (dollars: number) =>
  dollars > 0 && dollars < 0.01 ? "<$0.01" : `$${dollars.toFixed(2)}`;

/** Without Intl, whose first use would delay the opening of a session. */
export function formatCount(count: number) {
  const [unit, letter] = count >= 999_950 ? [1e6, "M"] : count >= 1000 ? [1e3, "K"] : [1, ""];
  return `${Number((count / unit).toFixed(1))}${letter}`;
}

export const counted = (count: number, noun: string) =>
  `${count < 1000 ? count : count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The time for today, and otherwise the date. */
export function formatMoment(moment: string | number) {
  const date = new Date(moment);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, today ? { timeStyle: "short" } : { dateStyle: "medium" });
}

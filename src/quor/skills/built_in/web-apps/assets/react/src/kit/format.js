// Numbers and dates follow the page's language (in index.html), so that they match the text around them.
const locale = document.documentElement.lang;
const MISSING = "–";

/** Makes a formatter from the options of Intl.NumberFormat. */
export function numberFormat(options) {
  const { format } = new Intl.NumberFormat(locale, { signDisplay: "negative", ...options });
  return (value) => (Number.isFinite(value) ? format(value).replace("-", "−") : MISSING);
}

/** Makes a formatter of ISO dates from the options of Intl.DateTimeFormat. */
export function dateFormat(options) {
  // In the reader's own time zone, 2024-01-01 could show as the last day of 2023.
  const { format } = new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options });
  return (value) => (value ? format(new Date(String(value).slice(0, 10))) : MISSING);
}

export const number = numberFormat({ maximumFractionDigits: 2 });
export const whole = numberFormat({ maximumFractionDigits: 0 });
export const compact = numberFormat({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = numberFormat({ style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 });
export const money = (currency, options) =>
  numberFormat({ style: "currency", currency, maximumFractionDigits: 0, ...options });
export const signed = (format) => (value) => (value > 0 ? "+" : "") + format(value);
export const day = dateFormat({ day: "numeric", month: "short", year: "numeric" });
export const month = dateFormat({ month: "short", year: "numeric" });

import { percent, signed } from "./format";

export function Stats({ children }) {
  return <dl className="grid grid-cols-2 gap-4 md:auto-cols-fr md:grid-flow-col md:grid-cols-none">{children}</dl>;
}

/** `change` is a fraction. It is coloured only if `good` says which way is better: "up" or "down". */
export function Stat({ label, value, unit, change, good, note }) {
  const tone = !good || !change ? "text-ink" : change > 0 === (good === "up") ? "text-good" : "text-bad";
  return (
    <div className="card max-md:odd:last:col-span-2">
      <dt className="text-sm text-muted">{label}</dt>
      <dd className="mt-1 text-2xl font-semibold tracking-tight wrap-anywhere lg:text-3xl">
        {value} {unit && <span className="text-sm font-normal tracking-normal text-muted">{unit}</span>}
      </dd>
      <dd className="mt-1 text-sm text-muted">
        {Number.isFinite(change) && <span className={`font-medium ${tone}`}>{signed(percent)(change)} </span>}
        {note}
      </dd>
    </div>
  );
}

import { useState } from "react";

const FIRST = 5;

/** A few names or acts under a heading, or nothing if there are none. */
export function Listed({ title, items }: { title: string; items: string[] }) {
  const [all, setAll] = useState(false);
  if (!items.length) return null;
  return (
    <div>
      <p className="font-medium">{title}</p>
      <ul aria-label={title} className="mt-0.5 list-disc pl-4.5 wrap-anywhere text-muted marker:text-edge">
        {items.slice(0, all ? undefined : FIRST).map((item, index) => (
          <li key={index}>{item}</li>
        ))}
      </ul>
      {items.length > FIRST && (
        <button
          type="button"
          aria-expanded={all}
          onClick={() => setAll(!all)}
          className="py-1 font-medium text-muted hover:text-ink"
        >
          {all ? "Show fewer" : `Show ${items.length - FIRST} more`}
        </button>
      )}
    </div>
  );
}

import type { ReactNode } from "react";
import { formatCount } from "@/text/quantities";
import { describeCost, type Figures } from "./figures";

const CELL = "px-3 py-2 text-right whitespace-nowrap";

type Props<T> = { of: string; rows: T[]; name: (row: T, place: number) => ReactNode };

/** `of` heads the first column, and names the table. */
export function Table<T extends Figures>({ of, rows, name }: Props<T>) {
  return (
    <div className="rounded-lg border">
      <table aria-label={`By ${of.toLowerCase()}`} className="w-full tabular-nums">
        <thead className="text-xs text-faint [&_th]:font-medium">
          <tr>
            <th className="w-full px-3 py-2 text-left">{of}</th>
            <th className={`${CELL} max-sm:hidden`}>Requests</th>
            <th className={CELL}>Tokens in</th>
            <th className={`${CELL} max-sm:hidden`}>Cached</th>
            <th className={`${CELL} max-sm:hidden`}>Out</th>
            <th className={`${CELL} sm:min-w-40`}>Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            <tr key={place} className="border-t text-muted">
              <th scope="row" className="px-3 py-2 text-left font-normal normal-nums wrap-anywhere text-ink">
                {name(row, place)}
              </th>
              <td className={`${CELL} max-sm:hidden`}>{row.requests.toLocaleString("en")}</td>
              <td className={CELL}>{formatCount(row.input_tokens)}</td>
              <td className={`${CELL} max-sm:hidden`}>{formatCount(row.cached_tokens)}</td>
              <td className={`${CELL} max-sm:hidden`}>{formatCount(row.output_tokens)}</td>
              <td className="px-3 py-2 text-right text-ink sm:whitespace-nowrap">{describeCost(row)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

import clsx from "clsx";
import { useMemo } from "react";
import { TableVirtuoso } from "react-virtuoso";
import { counted } from "@/text/quantities";
import { readSheet, type Sheet } from "./csv";

const MOST_COLUMNS = 200;
const CELL = "truncate border-r border-b px-3 py-1.5 last:border-r-0";

/** Widths are fixed from the first rows, or they would change as other rows scroll in. */
function columnsOf({ header, rows }: Sheet) {
  const count = rows.reduce((most, row) => Math.max(most, row.length), header.length);
  const sample = rows.slice(0, 200);
  const columns = Array.from({ length: Math.min(count, MOST_COLUMNS) }, (_, index) => {
    const name = header[index] ?? "";
    const cells = sample.map((row) => row[index]?.trim() ?? "").filter(Boolean);
    const longest = Math.max(name.length * 0.9, 3, ...cells.map((cell) => cell.length));
    const numeric =
      cells.length > 0 && cells.every((cell) => /^[-+−$€£]?[\d.,\s]+(e[-+]?\d+)?%?$/i.test(cell));
    return { name, numeric, width: Math.min(longest, 44) * 8.6 + 26 };
  });
  return { columns, count };
}

export function Table({ text }: { text: string }) {
  const sheet = useMemo(() => readSheet(text), [text]);
  const { columns, count } = useMemo(() => columnsOf(sheet), [sheet]);
  return (
    <>
      {sheet.notes.length > 0 && (
        <p className="line-clamp-6 border-b px-3 py-2 font-medium whitespace-pre-line">
          {sheet.notes.join("\n")}
        </p>
      )}
      <TableVirtuoso
        className="flex-1 tabular-nums [&_table]:w-full [&_table]:table-fixed [&_table]:border-separate"
        data={sheet.rows}
        increaseViewportBy={300}
        fixedHeaderContent={() => (
          <tr>
            {columns.map(({ name, numeric, width }, index) => (
              <th
                key={index}
                title={name}
                style={{ width }}
                className={clsx(
                  CELL,
                  "bg-sunken font-medium text-muted",
                  numeric ? "text-right" : "text-left",
                )}
              >
                {name || <span className="sr-only">Column {index + 1}</span>}
              </th>
            ))}
          </tr>
        )}
        itemContent={(_, row) =>
          columns.map(({ numeric }, index) => (
            <td key={index} title={row[index]} className={clsx(CELL, numeric && "text-right")}>
              {row[index]}
            </td>
          ))
        }
      />
      <p className="border-t px-3 py-2 text-xs text-faint">
        {counted(sheet.rows.length, "row")}, {count > columns.length && `the first ${columns.length} of `}
        {counted(count, "column")}
      </p>
    </>
  );
}

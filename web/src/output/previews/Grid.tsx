import clsx from "clsx";
import { type KeyboardEvent, memo, useEffect, useMemo, useRef, useState } from "react";
import type { Schemas } from "@/api/types";
import { columnName } from "../spots";

type Sheet = Schemas["Sheet"];
/** Both count from 1. */
type Address = { row: number; column: number };

const GUTTER = 44;
const HEADER = "border-r border-b bg-sunken text-xs font-normal text-faint";
const STEPS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-20, 0],
  PageDown: [20, 0],
};

/** Cells are on white in both themes, because a workbook's own colours were chosen for that. */
export function Grid({ name, sheet, start }: { name: string; sheet: Sheet; start?: Address }) {
  const table = useRef<HTMLTableElement>(null);
  const [at, setAt] = useState<Address>({ row: 1, column: 1 });
  const widths = useMemo(() => sheet.widths.map((width) => width && Math.round(width * 7.5 + 12)), [sheet]);
  const cell = sheet.rows[at.row - 1]?.[at.column - 1];
  useEffect(() => {
    if (start) table.current?.querySelector<HTMLElement>(`[data-at="${start.row} ${start.column}"]`)?.focus();
  }, [start]);

  function move(event: KeyboardEvent) {
    const [down, across] = STEPS[event.key] ?? [];
    if (down === undefined || across === undefined) return;
    event.preventDefault();
    const row = table.current?.rows[Math.min(Math.max(at.row + down, 1), sheet.rows.length)];
    row?.cells[(event.target as HTMLTableCellElement).cellIndex + across]?.focus();
  }

  return (
    <>
      <div role="status" className="flex min-h-8 shrink-0 border-b text-xs/5 *:py-1.5">
        <span style={{ width: GUTTER }} className="shrink-0 border-r text-center font-medium text-muted">
          {columnName(at.column) + at.row}
        </span>
        <span className={clsx("min-w-0 px-3 wrap-anywhere", cell?.formula && "font-mono")}>
          {cell?.formula ?? cell?.text}
        </span>
      </div>
      <div className="isolate flex-1 scroll-pt-7 scroll-pl-12 overflow-auto bg-sunken">
        <table
          ref={table}
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: a table is how ARIA's grid is made
          role="grid"
          aria-label={name}
          aria-readonly
          onKeyDown={move}
          style={{ width: widths.reduce((sum, width) => sum + width, GUTTER) }}
          className="table-fixed border-separate border-spacing-0 bg-paper tabular-nums"
        >
          <thead className="sticky top-0 z-20">
            <tr className="h-6">
              <th style={{ width: GUTTER }} className={clsx(HEADER, "sticky left-0")}>
                <span className="sr-only">Row</span>
              </th>
              {widths.map(
                (width, index) =>
                  width > 0 && (
                    <th key={index} scope="col" style={{ width }} className={HEADER}>
                      {columnName(index + 1)}
                    </th>
                  ),
              )}
            </tr>
          </thead>
          <tbody>
            {sheet.rows.map((cells, index) => (
              <Row
                key={index}
                row={index + 1}
                cells={cells}
                widths={widths}
                current={at.row === index + 1 ? at.column : 0}
                onEnter={setAt}
              />
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

type RowProps = {
  row: number;
  cells: Sheet["rows"][number];
  widths: number[];
  current: number;
  onEnter: (address: Address) => void;
};

const Row = memo(function Row({ row, cells, widths, current, onEnter }: RowProps) {
  /** As in Excel, text runs on over the empty cells to its right. */
  function room(index: number) {
    const end = cells.findIndex((cell, other) => other > index && cell.text);
    return widths.slice(index, end < 0 ? undefined : end).reduce((sum, width) => sum + width, -1);
  }
  const tabStop = current && widths.findIndex((width, index) => width && index + 1 >= current) + 1;
  return (
    <tr className="h-6.5">
      <th scope="row" className={clsx(HEADER, "sticky left-0 z-10")}>
        {row}
      </th>
      {cells.map(
        ({ text, formula, bold, numeric, fill, color }, index) =>
          !!widths[index] && (
            <td
              key={index}
              data-at={`${row} ${index + 1}`}
              title={formula ?? text}
              tabIndex={tabStop === index + 1 ? 0 : -1}
              onFocus={() => onEnter({ row, column: index + 1 })}
              style={{ background: fill ?? undefined, color: color ?? "black" }}
              className={clsx(
                "border-r border-b border-[#e7e7ea] p-0 -outline-offset-2 outline-fill",
                bold && "font-semibold",
                current === index + 1 && "outline-2",
              )}
            >
              {text && (
                <div
                  style={numeric ? undefined : { maxWidth: room(index) }}
                  className={clsx(
                    "pointer-events-none relative truncate px-1.5",
                    numeric ? "text-right" : "w-max",
                  )}
                >
                  {text}
                </div>
              )}
            </td>
          ),
      )}
    </tr>
  );
});

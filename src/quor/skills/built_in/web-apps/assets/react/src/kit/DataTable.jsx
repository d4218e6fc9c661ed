import { ArrowDown, ArrowUp, ChevronsUpDown } from "lucide-react";
import { useMemo, useState } from "react";
import { number, whole } from "./format";
import { Empty } from "./States";

const collator = new Intl.Collator(undefined, { numeric: true });

function sorted(rows, { key, descending }) {
  return rows.toSorted(({ [key]: a }, { [key]: b }) => {
    if (a == null || b == null) return (a == null) - (b == null); // gaps go last, either way
    return (descending ? -1 : 1) * (typeof a === "number" ? a - b : collator.compare(a, b));
  });
}

/** A column is {key, label, format}, where format(value, row) returns text or elements. */
export function DataTable({ label, rows, columns, sort: firstSort, pageSize = 15 }) {
  const [sort, setSort] = useState(firstSort);
  const [wantedPage, setPage] = useState(0);
  const ordered = useMemo(() => (sort ? sorted(rows, sort) : rows), [rows, sort]);
  if (!rows.length) return <Empty />;

  const lastPage = Math.ceil(rows.length / pageSize) - 1;
  const page = Math.min(wantedPage, lastPage);
  const start = page * pageSize;
  const shown = ordered.slice(start, start + pageSize);
  const numeric = new Set(
    columns.map(({ key }) => key).filter((key) => rows.some((row) => typeof row[key] === "number")),
  );

  function sortBy(key) {
    setSort({ key, descending: sort?.key === key ? !sort.descending : numeric.has(key) });
    setPage(0);
  }

  return (
    <>
      <div role="region" aria-label={label} tabIndex={0} className="overflow-x-auto">
        <table className="w-full text-sm">
          <thead>
            <tr>
              {columns.map((column) => (
                <Heading
                  key={column.key}
                  label={column.label ?? column.key}
                  right={numeric.has(column.key)}
                  order={sort?.key === column.key ? (sort.descending ? "descending" : "ascending") : undefined}
                  onClick={() => sortBy(column.key)}
                />
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, index) => (
              <tr key={index} className="border-t border-rule hover:bg-tint">
                {columns.map(({ key, format = numeric.has(key) ? number : (value) => value ?? "–" }) => (
                  <td
                    key={key}
                    className={`px-2 py-2.5 ${numeric.has(key) ? "text-right whitespace-nowrap tabular-nums" : "min-w-20"}`}
                  >
                    {format(row[key], row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {lastPage > 0 && (
        <div className="mt-3 flex items-center gap-2">
          <p aria-live="polite" className="mr-auto px-2 text-sm text-muted">
            {whole(start + 1)}–{whole(start + shown.length)} of {whole(rows.length)}
          </p>
          <button type="button" className="button" disabled={page === 0} onClick={() => setPage(page - 1)}>
            Previous
          </button>
          <button type="button" className="button" disabled={page === lastPage} onClick={() => setPage(page + 1)}>
            Next
          </button>
        </div>
      )}
    </>
  );
}

function Heading({ label, right, order, onClick }) {
  const Icon = { ascending: ArrowUp, descending: ArrowDown }[order] ?? ChevronsUpDown;
  return (
    <th scope="col" aria-sort={order} className="p-0">
      <button
        type="button"
        onClick={onClick}
        className={`flex w-full items-center gap-1 p-2 text-xs font-medium whitespace-nowrap -outline-offset-2 hover:text-ink ${right ? "flex-row-reverse" : ""} ${order ? "text-ink" : "text-muted"}`}
      >
        {label}
        <Icon size={13} className={order ? "" : "opacity-50"} />
      </button>
    </th>
  );
}

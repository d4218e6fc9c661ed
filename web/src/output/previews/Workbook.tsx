import { ChartColumn, FileQuestion } from "lucide-react";
import { useState } from "react";
import { counted } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Empty, Failed, Loading } from "@/ui/States";
import { useSheet } from "../queries";
import type { Spot } from "../spots";
import { Grid } from "./Grid";

type Props = { path: string; spot?: Spot; onShowPages: () => void };

export function Workbook({ path, spot, onShowPages }: Props) {
  const [number, setNumber] = useState(1);
  const [visited, setVisited] = useState<Spot>();
  const { data: sheet, error, refetch, isPlaceholderData } = useSheet(path, number);
  if (error) return <Failed error={error} retry={() => (number > 1 ? setNumber(1) : refetch())} />;
  if (!sheet) return <Loading />;

  const { names, rows, widths, charts } = sheet;
  const wanted = names.indexOf(spot?.cell?.sheet ?? "") + 1;
  if (spot !== visited) {
    setVisited(spot);
    if (wanted) setNumber(wanted);
  }
  const name = names[number - 1] ?? "";
  const cut = [
    sheet.row_count > rows.length && `${rows.length} of ${counted(sheet.row_count, "row")}`,
    sheet.column_count > widths.length && `${widths.length} of ${counted(sheet.column_count, "column")}`,
  ].filter(Boolean);
  return (
    <>
      <div className="flex min-h-0 flex-1 flex-col">
        {isPlaceholderData ? (
          <Loading />
        ) : rows.length ? (
          <Grid key={number} name={name} sheet={sheet} start={wanted === number ? spot?.cell : undefined} />
        ) : (
          <Empty icon={FileQuestion} title="This sheet has no cells" />
        )}
      </div>
      {!isPlaceholderData && cut.length > 0 && (
        <p className="border-t bg-warn-soft px-4 py-2 text-xs text-warn">
          These are the first {cut.join(" and ")}. Download the workbook for the rest.
        </p>
      )}
      <div className="flex h-10 shrink-0 items-center gap-2 border-t px-2">
        <fieldset aria-label="Sheets" className="flex min-w-0 flex-1 gap-0.5 overflow-x-auto p-0.5">
          {names.map((each, index) => (
            <Button
              key={each}
              look="quiet"
              aria-pressed={index + 1 === number}
              className="h-7! aria-pressed:text-ink"
              onClick={() => setNumber(index + 1)}
            >
              {each}
            </Button>
          ))}
        </fieldset>
        {!isPlaceholderData && charts > 0 && (
          <Button look="quiet" onClick={onShowPages}>
            <ChartColumn /> See {counted(charts, "chart")}
          </Button>
        )}
      </div>
    </>
  );
}

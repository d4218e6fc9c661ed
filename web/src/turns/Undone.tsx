import { Undo2 } from "lucide-react";
import type { UndoneRow } from "@/conversation/view";
import { useSeat } from "@/spaces/seat";
import { counted, formatMoment } from "@/text/quantities";
import { Listed } from "./Listed";
import { Redo } from "./Redo";
import { Request } from "./Request";

/** It can be redone for as long as it is the `last` row, as on the server. */
export function Undone({ row: { event, hidden }, last }: { row: UndoneRow; last: boolean }) {
  const turns = hidden.rows.filter(({ kind }) => kind === "ending").length;
  const request = hidden.rows.find((row) => row.kind === "user");
  const files = event.files ? `${counted(event.files, "file")} put back` : "No files changed";
  const { readOnly } = useSeat();
  return (
    <div className="py-2">
      <div className="flex flex-col gap-2 rounded-xl border border-dashed border-edge px-4 pt-2 pb-3.5">
        <div className="flex min-h-8 items-center gap-2">
          <Undo2 className="text-faint" />
          <p className="shrink-0 font-medium">Undid {counted(turns, "turn")}</p>
          <p className="min-w-0 flex-1 truncate text-xs text-faint">
            {files} <span className="max-sm:hidden">· {formatMoment(event.at)}</span>
          </p>
          {last && !readOnly && <Redo request={request} />}
        </div>
        {request && <Request text={request.text} />}
        <Listed title="Later edits kept" items={event.kept} />
        <Listed title="Later edits overwritten" items={event.overwritten} />
        <Listed title="Stays done" items={event.outside} />
      </div>
    </div>
  );
}

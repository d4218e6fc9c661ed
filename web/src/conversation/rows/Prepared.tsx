import { PackageCheck, PackageX } from "lucide-react";
import { Printed } from "../calls/Pane";
import { useExpanded } from "../context";
import type { PreparedRow } from "../view";
import { Step } from "./Step";

export function Prepared({ row: { key, event } }: { row: PreparedRow }) {
  const { title, status, output } = event;
  return (
    <Step
      icon={status ? <PackageX /> : <PackageCheck />}
      title={title}
      aside={status ? <span className="text-bad">Failed with status {status}</span> : "Succeeded"}
      expansion={useExpanded(key, status !== 0)}
    >
      <div className="overflow-hidden rounded-lg border bg-sunken">
        {output ? (
          <Printed text={output} live />
        ) : (
          <p className="px-3 py-2 text-faint">It printed nothing.</p>
        )}
      </div>
    </Step>
  );
}

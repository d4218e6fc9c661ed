import { Toggle } from "@/ui/Toggle";
import { type Managed, useChange } from "./queries";

export function Enabled({ app }: { app: Managed }) {
  const change = useChange(app.id);
  const on = change.isPending ? !!change.variables.enabled : app.enabled;
  return (
    <div className="flex items-center gap-2 text-xs text-muted">
      <span className="max-sm:hidden">{on ? "Enabled" : "Off"}</span>
      <Toggle
        label={`Enable ${app.title}`}
        on={on}
        onChange={(enabled) => change.isPending || change.mutate({ enabled })}
      />
    </div>
  );
}

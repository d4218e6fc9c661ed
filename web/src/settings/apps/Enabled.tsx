import { Switch } from "radix-ui";
import { type Managed, useChange } from "./queries";

export function Enabled({ app }: { app: Managed }) {
  const change = useChange(app.id);
  const on = change.isPending ? !!change.variables.enabled : app.enabled;
  return (
    <div className="flex items-center gap-2 text-xs text-muted">
      <span className="max-sm:hidden">{on ? "Enabled" : "Off"}</span>
      <Switch.Root
        aria-label={`Enable ${app.title}`}
        checked={on}
        onCheckedChange={(enabled) => change.isPending || change.mutate({ enabled })}
        className="h-5 w-9 rounded-full bg-edge p-0.5 outline-offset-2 transition-colors aria-checked:bg-fill"
      >
        <Switch.Thumb className="block size-4 rounded-full bg-on-fill shadow-card transition-transform data-[state=checked]:translate-x-4" />
      </Switch.Root>
    </div>
  );
}

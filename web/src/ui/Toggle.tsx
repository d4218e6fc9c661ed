import { Switch } from "radix-ui";

type Props = { label: string; on: boolean; onChange: (on: boolean) => void };

export function Toggle({ label, on, onChange }: Props) {
  return (
    <Switch.Root
      aria-label={label}
      checked={on}
      onCheckedChange={onChange}
      className="h-5 w-9 shrink-0 rounded-full bg-edge p-0.5 outline-offset-2 transition-colors aria-checked:bg-fill"
    >
      <Switch.Thumb className="block size-4 rounded-full bg-on-fill shadow-card transition-transform data-[state=checked]:translate-x-4" />
    </Switch.Root>
  );
}

import { ScrollText, X } from "lucide-react";

export function SkillChip({ name, onRemove }: { name: string; onRemove?: () => void }) {
  return (
    <li className="flex h-8 max-w-72 items-center gap-1.5 rounded-lg bg-accent-soft px-2.5 font-medium text-accent">
      <ScrollText />
      <span className="truncate">{name}</span>
      {onRemove && (
        <button
          type="button"
          aria-label={`Remove the Skill ${name}`}
          onClick={onRemove}
          className="-mr-1.5 grid size-6 shrink-0 place-items-center rounded-md hover:bg-accent/15"
        >
          <X className="size-3.5" />
        </button>
      )}
    </li>
  );
}

import { useQuery } from "@tanstack/react-query";
import { Blocks, type LucideIcon, ScrollText, X } from "lucide-react";
import type { ReactNode } from "react";
import { ConnectButton } from "@/apps/ConnectDialog";
import { appsQuery } from "@/apps/queries";
import type { Picks } from "./picked";

/** Items for a list. With `onRemove`, the message has yet to be sent. */
export function PickChips({
  skills,
  apps,
  onRemove,
}: Partial<Picks> & { onRemove?: (gone: Partial<Picks>) => void }) {
  const known = useQuery({ ...appsQuery, enabled: !!apps?.length }).data;
  return (
    <>
      {skills?.map((name) => (
        <PickChip
          key={name}
          icon={ScrollText}
          noun="Skill"
          name={name}
          onRemove={onRemove && (() => onRemove({ skills: [name] }))}
        />
      ))}
      {apps?.map((id) => {
        const app = known?.find((each) => each.id === id);
        return (
          <PickChip
            key={id}
            icon={Blocks}
            noun="App"
            name={app?.title ?? id}
            onRemove={onRemove && (() => onRemove({ apps: [id] }))}
          >
            {onRemove && app && (
              <ConnectButton app={app} thenFocus="composer" className="ml-1 h-6! px-2! text-xs text-ink" />
            )}
          </PickChip>
        );
      })}
    </>
  );
}

type Props = { icon: LucideIcon; noun: string; name: string; onRemove?: () => void; children?: ReactNode };

function PickChip({ icon: Icon, noun, name, onRemove, children }: Props) {
  return (
    <li className="flex h-8 max-w-72 items-center gap-1.5 rounded-lg bg-accent-soft px-2.5 font-medium text-accent">
      <Icon />
      <span className="truncate">{name}</span>
      {children}
      {onRemove && (
        <button
          type="button"
          aria-label={`Remove the ${noun} ${name}`}
          onClick={onRemove}
          className="-mr-1.5 grid size-6 shrink-0 place-items-center rounded-md hover:bg-accent/15"
        >
          <X className="size-3.5" />
        </button>
      )}
    </li>
  );
}

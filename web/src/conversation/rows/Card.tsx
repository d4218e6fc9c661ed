import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

const TONES = {
  plain: ["", "text-muted"],
  ask: ["border-accent/35 bg-accent-soft/50", "text-accent"],
  warn: ["border-warn/25 bg-warn-soft/60", "text-warn"],
  bad: ["border-bad/25 bg-bad-soft/60", "text-bad"],
};

type Props = {
  tone: keyof typeof TONES;
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  children: ReactNode;
};

/** For a moment at which the user has something to decide. */
export function Card({ tone, icon: Icon, title, actions, children }: Props) {
  const [frame, heading] = TONES[tone];
  return (
    <div className="py-2">
      <div className={clsx("flex flex-col gap-2 rounded-xl border px-4 py-3.5", frame)}>
        <p className={clsx("flex items-center gap-2 font-medium", heading)}>
          <Icon /> {title}
        </p>
        {children}
        {actions && <div className="flex flex-wrap gap-2 pt-1">{actions}</div>}
      </div>
    </div>
  );
}

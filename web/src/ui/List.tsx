import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export function List({ children }: { children: ReactNode }) {
  return <ul className="divide-y rounded-lg border">{children}</ul>;
}

type RowProps = { icon: LucideIcon; title: string; detail: string; children?: ReactNode };

export function ListRow({ icon: Icon, title, detail, children }: RowProps) {
  return (
    <li className="flex items-center gap-3 px-3.5 py-2.5">
      <Icon className="text-faint" />
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium" title={title}>
          {title}
        </p>
        <p className="text-xs wrap-anywhere text-faint">{detail}</p>
      </div>
      {children}
    </li>
  );
}

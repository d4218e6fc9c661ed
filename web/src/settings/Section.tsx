import type { ReactNode } from "react";

type Props = { title: string; lead: ReactNode; action?: ReactNode; children?: ReactNode };

export function Section({ title, lead, action, children }: Props) {
  return (
    <section className="flex flex-col gap-4">
      <div className="flex items-start gap-4">
        <div className="min-w-0 flex-1">
          <h2 className="text-base font-semibold tracking-tight">{title}</h2>
          <p className="wrap-break-word text-muted">{lead}</p>
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

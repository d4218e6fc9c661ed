import type { ReactNode } from "react";

type Props = { title: string; lead: string; children: ReactNode; footer?: ReactNode };

export function EntryFrame({ title, lead, children, footer }: Props) {
  return (
    <main className="flex min-h-dvh px-4 py-10">
      <div className="m-auto w-full max-w-[26rem]">
        <img src="/icon.svg" alt="" className="mx-auto size-10" />
        <h1 className="mt-5 text-center text-xl font-semibold tracking-tight">{title}</h1>
        <p className="mt-1.5 text-center text-balance text-muted">{lead}</p>
        <div className="mt-6 rounded-xl border bg-surface p-6 shadow-lift">{children}</div>
        {footer && <div className="mt-4 text-center text-xs text-faint">{footer}</div>}
      </div>
    </main>
  );
}

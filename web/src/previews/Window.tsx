import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";

type Props = { title: string; detail?: string; actions?: ReactNode; children: ReactNode };

/** The whole window for an app. The bar is ours, so a viewer can always tell whose code is beneath it. */
export function Window({ title, detail, actions, children }: Props) {
  useEffect(() => {
    document.title = `${title} · Quor Sandbox`;
  }, [title]);
  return (
    <div className="flex h-dvh flex-col bg-surface">
      <header className="flex h-10 shrink-0 items-center gap-2 border-b px-2">
        <Link href="/" className="shrink-0 rounded-md p-1 hover:bg-hover">
          <img src="/icon.svg" alt="Quor Sandbox" className="size-5" />
        </Link>
        <h1 className="truncate font-medium">{title}</h1>
        <p className="min-w-24 flex-1 truncate text-faint">{detail}</p>
        {actions}
      </header>
      <main className="flex min-h-0 flex-1 flex-col">{children}</main>
    </div>
  );
}

import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { Monogram } from "./Monogram";
import type { App } from "./queries";

type Props = { app: App; href: string; standing: ReactNode; children: ReactNode };

export function AppRow({ app, href, standing, children }: Props) {
  return (
    <li className="relative flex items-center gap-3 px-3.5 py-2.5 first:rounded-t-lg last:rounded-b-lg hover:bg-sunken">
      <Monogram title={app.title} />
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2.5">
          <Link href={href} className="truncate font-medium after:absolute after:inset-0">
            {app.title}
          </Link>
          {standing}
        </div>
        <p className="mt-0.5 line-clamp-2 text-xs wrap-anywhere text-faint sm:line-clamp-1">
          {app.description}
        </p>
      </div>
      <div className="relative flex items-center gap-1">{children}</div>
      <ChevronRight className="-mx-1 text-faint max-sm:hidden" />
    </li>
  );
}

export function AppHeading({ app, children }: { app: App; children?: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center gap-3">
      <Monogram title={app.title} large />
      <div className="min-w-0 flex-1 basis-48 wrap-anywhere">
        <h2 className="text-base font-semibold tracking-tight">{app.title}</h2>
        <p className="text-muted">{app.description}</p>
      </div>
      {children}
    </div>
  );
}

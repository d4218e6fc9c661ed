import clsx from "clsx";
import { ChevronRight, type LucideIcon, PanelLeft } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { useSessionList } from "@/sessions/queries";
import { Button, IconButton } from "@/ui/Button";
import { MODIFIER } from "@/ui/browser";
import { Empty } from "@/ui/States";
import { useSidebar } from "./layout";

type HeaderProps = { title: string; under?: { title: string; href: string }; children?: ReactNode };

/** The bar across the top of a page. It also names the browser's tab. */
export function PageHeader({ title, under, children }: HeaderProps) {
  const { open, wide, setOpen } = useSidebar();
  const unseen = useSessionList("").data?.filter((session) => session.attention).length;
  useEffect(() => {
    document.title = `${unseen ? `(${unseen}) ` : ""}${title} · Quor Sandbox`;
  }, [title, unseen]);
  return (
    <header className="flex h-11 shrink-0 items-center gap-1 border-b px-2">
      {!(open && wide) && (
        <IconButton
          label="Show the sidebar"
          keys={`${MODIFIER} B`}
          className="relative"
          onClick={() => setOpen(true)}
        >
          <PanelLeft />
          {!!unseen && <span className="absolute top-1 right-1 size-2 rounded-full bg-fill" />}
        </IconButton>
      )}
      {under && (
        <>
          <Link href={under.href} className="rounded-md px-2 py-1 text-muted hover:bg-hover hover:text-ink">
            {under.title}
          </Link>
          <ChevronRight className="-mx-1.5 size-3.5 text-faint" />
        </>
      )}
      <h1 className="truncate pl-2 font-medium">{title}</h1>
      {children}
    </header>
  );
}

/** A page that is one scrolling column. */
export function Page({ wide, children, ...header }: HeaderProps & { wide?: boolean }) {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader {...header} />
      <div className="flex-1 scroll-pb-24 overflow-y-auto">
        <div className={clsx("mx-auto flex flex-col gap-3 p-4 sm:p-8", wide ? "max-w-6xl" : "max-w-4xl")}>
          {children}
        </div>
      </div>
    </div>
  );
}

export function MissingPage({ icon, title }: { icon: LucideIcon; title: string }) {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title="Not found" />
      <Empty
        icon={icon}
        title={title}
        action={
          <Button asChild>
            <Link href="/">Start a session</Link>
          </Button>
        }
      >
        It may have been deleted, or the link may be wrong.
      </Empty>
    </div>
  );
}

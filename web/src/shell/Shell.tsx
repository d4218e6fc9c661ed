import clsx from "clsx";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { useInbox } from "@/notices/queries";
import { useNotifications } from "@/sessions/notifications";
import { Boundary } from "@/ui/Boundary";
import { useShortcut } from "@/ui/browser";
import { Overlay } from "@/ui/Dialog";
import { useSidebar } from "./layout";
import { Sidebar } from "./Sidebar";

export function Shell({ children }: { children: ReactNode }) {
  const [place, navigate] = useLocation();
  const { wide, open, setOpen } = useSidebar();
  useNotifications();
  useInbox();
  useShortcut("mod+shift+o", () => navigate("/"));
  useShortcut("mod+b", () => setOpen(!open));
  useShortcut("mod+k", () => {
    setOpen(true);
    requestAnimationFrame(() => document.getElementById("search")?.focus());
  });
  return (
    <div className="flex h-dvh overflow-hidden">
      <a href="#main" className="fixed -top-20 left-2 z-50 rounded-md bg-raised px-3 py-2 focus:top-2">
        Skip to the content
      </a>
      {open && wide && (
        <div className="w-62 shrink-0">
          <Sidebar />
        </div>
      )}
      {open && !wide && (
        <Overlay title="Sessions" place="left" onClose={() => setOpen(false)}>
          <Sidebar />
        </Overlay>
      )}
      <main
        id="main"
        tabIndex={-1}
        className={clsx(
          "relative flex min-w-0 flex-1 overflow-hidden bg-surface outline-none md:m-2 md:rounded-xl md:border md:shadow-card",
          open && "md:ml-0",
        )}
      >
        <Boundary key={place}>{children}</Boundary>
      </main>
    </div>
  );
}

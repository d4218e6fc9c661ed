import clsx from "clsx";
import { AppWindow, Blocks, BookOpen, CalendarClock, Inbox, Library, ScrollText } from "lucide-react";
import { Link, useLocation } from "wouter";
import { UnreadCount } from "@/notices/UnreadCount";
import { closeDrawer } from "./layout";

const PLACES = [
  { href: "/inbox", name: "Inbox", icon: Inbox },
  { href: "/schedules", name: "Schedules", icon: CalendarClock },
  { href: "/skills", name: "Skills", icon: ScrollText },
  { href: "/library", name: "Library", icon: Library },
  { href: "/knowledge", name: "Knowledge", icon: BookOpen },
  { href: "/apps", name: "Apps", icon: Blocks },
  { href: "/shared", name: "Shared apps", icon: AppWindow },
];

export function Places() {
  const [place] = useLocation();
  return (
    <div className="-mt-1 flex flex-col">
      {PLACES.map(({ href, name, icon: Icon }) => {
        const current = `${place}/`.startsWith(`${href}/`);
        return (
          <Link
            key={href}
            href={href}
            onClick={closeDrawer}
            aria-current={current ? "page" : undefined}
            className={clsx(
              "flex h-8 items-center gap-2 rounded-md px-[9px]",
              current ? "bg-selected font-medium" : "text-muted hover:bg-hover",
            )}
          >
            <Icon className="text-faint" /> {name} {href === "/inbox" && <UnreadCount />}
          </Link>
        );
      })}
    </div>
  );
}

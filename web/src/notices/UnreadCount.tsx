import { useQuery } from "@tanstack/react-query";
import { unreadQuery } from "./queries";

export function UnreadCount() {
  const count = useQuery(unreadQuery).data?.count;
  if (!count) return null;
  return (
    <span className="ml-auto min-w-5 rounded-full bg-fill px-1.5 text-center text-xs/5 font-medium text-on-fill tabular-nums">
      {count > 99 ? "99+" : count} <span className="sr-only">unread</span>
    </span>
  );
}

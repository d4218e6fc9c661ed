import clsx from "clsx";
import type { App } from "./queries";

const STATUSES = {
  connected: { words: "Connected", dot: "bg-good" },
  shared: { words: "Shared: needs no sign-in", dot: "bg-good" },
  expired: { words: "Connection expired", dot: "bg-warn" },
  disconnected: { words: "Not connected", dot: "bg-edge" },
};

export const describeStatus = ({ status, account }: App) =>
  STATUSES[status].words + (status === "connected" && account ? ` as ${account}` : "");

export function Status({ app, className }: { app: App; className?: string }) {
  return (
    <span className={clsx("flex min-w-0 items-center gap-1.5", className)}>
      <span className={clsx("size-1.5 shrink-0 rounded-full", STATUSES[app.status].dot)} />
      <span className={clsx("truncate", app.status === "expired" && "text-warn")}>{describeStatus(app)}</span>
    </span>
  );
}

import { useMutation } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { useUser } from "@/entry/account";
import { Button } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Problem } from "@/ui/States";
import { ConnectButton } from "./ConnectDialog";
import { type App, inApp, isUsable } from "./queries";
import { Status } from "./Status";

/** The user's own connection to an App. */
export function Connection({ app }: { app: App }) {
  const admin = useUser().role === "admin";
  const [asking, setAsking] = useState(false);
  const test = useMutation({
    mutationFn: () => answer(api.POST("/api/apps/{app_id}/test", inApp(app.id))),
    meta: { inline: true },
    onSettled: () => refresh("apps"), // it can find that a connection has expired, or that there are new tools
  });
  const disconnect = useMutation({
    mutationFn: () => answer(api.DELETE("/api/apps/{app_id}/connection", inApp(app.id))),
    onSuccess: test.reset,
    onSettled: () => refresh("apps").then(() => setAsking(false)),
  });
  const mcp = app.kind === "mcp";
  return (
    <div className="flex flex-col gap-2">
      <div className="flex min-h-13 flex-wrap items-center gap-2 rounded-lg border py-2 pr-2.5 pl-3.5">
        <Status app={app} className="mr-auto font-medium" />
        {(app.status === "connected" || app.status === "expired") && (
          <Button look="quiet" onClick={() => setAsking(true)}>
            Disconnect
          </Button>
        )}
        {isUsable(app) && app.testable && (admin || !mcp) && (
          <Button busy={test.isPending} onClick={() => test.mutate()}>
            {mcp ? "Test and update tools" : "Test"}
          </Button>
        )}
        <ConnectButton app={app} look="primary" onFocus={test.reset} />
      </div>
      <div role="status" className="wrap-anywhere empty:hidden">
        {test.isPending && mcp && <p className="text-muted">Listing its tools. This can take a minute.</p>}
        {test.data && (
          <p className="flex gap-2 rounded-md bg-good-soft px-3 py-2 text-good">
            <CircleCheck className="mt-0.5" /> {test.data.message}
          </p>
        )}
      </div>
      <Problem error={test.error} />
      {asking && (
        <Confirm
          title={`Disconnect ${app.title}?`}
          action="Disconnect"
          busy={disconnect.isPending}
          onConfirm={disconnect.mutate}
          onClose={() => setAsking(false)}
        >
          Quor forgets your credential, and your sessions lose the use of it at once. To revoke it too, do so
          in {app.title}.
        </Confirm>
      )}
    </div>
  );
}

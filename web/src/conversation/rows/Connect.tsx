import { useQuery } from "@tanstack/react-query";
import { CircleCheck, Plug, Unplug } from "lucide-react";
import { useState } from "react";
import { ConnectButton } from "@/apps/ConnectDialog";
import { appsQuery, isUsable } from "@/apps/queries";
import { useSeat } from "@/spaces/seat";
import { Button } from "@/ui/Button";
import { useConversation } from "../context";
import type { ConnectRow } from "../view";
import { Card } from "./Card";

export function Connect({ row }: { row: ConnectRow }) {
  const { send } = useConversation();
  const { data: apps, isFetchedAfterMount } = useQuery(appsQuery);
  const [continued, setContinued] = useState(false);
  const { other, readOnly } = useSeat();
  if (!apps || other || readOnly) return null; // the connection that it lacked is its sender's
  const app = apps.find(({ id }) => id === row.app);
  if (!app) return <Settled icon={Unplug} text={`${row.app} is no longer enabled`} />;
  const { title } = app;
  if (!isUsable(app)) {
    return (
      <Card
        tone={row.open ? "ask" : "plain"}
        icon={Plug}
        title={`Quor needs ${title}`}
        actions={<ConnectButton app={app} thenFocus="composer" look={row.open ? "primary" : "plain"} />}
      >
        <p className="wrap-anywhere text-muted">
          {app.status === "expired"
            ? `Your connection to ${title} has expired. Renew it, and Quor can carry on.`
            : `Connect your ${title} account, and Quor can carry on with it.`}
        </p>
      </Card>
    );
  }
  if (!row.open || continued) return <Settled icon={CircleCheck} text={`${title} is connected`} />;
  if (!isFetchedAfterMount) return null; // what was known before may be what the call has just disproved
  function carryOn() {
    setContinued(true);
    send(`${title} is connected now. Continue.`);
  }
  return (
    <Card
      tone="ask"
      icon={CircleCheck}
      title={`${title} is connected`}
      actions={
        <Button look="primary" onClick={carryOn}>
          Continue
        </Button>
      }
    >
      <p className="text-muted">Quor can now do the part that needed it.</p>
    </Card>
  );
}

function Settled({ icon: Icon, text }: { icon: typeof Plug; text: string }) {
  return (
    <p className="flex h-7 items-center gap-2 font-medium text-muted">
      <Icon className="size-3.5 text-faint" /> <span className="truncate">{text}</span>
    </p>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Box, Play, RefreshCw, RotateCw, Square, Wrench } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { useUser } from "@/entry/account";
import { counted } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Loaded, Notice, Problem } from "@/ui/States";
import { ConfirmHalt, type Halt } from "./ConfirmHalt";
import { mySandboxQuery } from "./queries";
import { Tools } from "./Tools";

const STATUSES = {
  running: { label: "Running", look: "bg-good-soft text-good" },
  stopped: { label: "Stopped", look: "bg-hover text-muted" },
  unbound: { label: "Not bound", look: "bg-warn-soft text-warn" },
  disabled: { label: "Disabled", look: "bg-warn-soft text-warn" },
};

export function Status() {
  const query = useQuery({ ...mySandboxQuery, refetchInterval: 5000 });
  const status = query.data?.status;
  useEffect(() => {
    if (status) refresh("directories"); // their availability depends on it
  }, [status]);
  return (
    <section aria-label="Status" className="flex flex-col gap-3">
      <Loaded query={query}>{(sandbox) => <Summary sandbox={sandbox} />}</Loaded>
      {query.isRefetchError && <Notice>This status may be out of date. {query.error.message}</Notice>}
      {status === "unbound" && <Withheld remedy="bind one">No sandbox is bound to your account.</Withheld>}
      {status === "disabled" && <Withheld remedy="enable it">Your sandbox is disabled.</Withheld>}
    </section>
  );
}

function Withheld({ remedy, children }: { remedy: string; children: string }) {
  const admin = useUser().role === "admin";
  if (!admin)
    return (
      <Notice>
        {children} Ask an admin to {remedy}, in Settings → Sandboxes.
      </Notice>
    );
  return (
    <Notice>
      {children} You can {remedy} in{" "}
      <Link href="/settings/sandboxes" className="underline">
        Settings → Sandboxes
      </Link>
      .
    </Notice>
  );
}

function Summary({ sandbox }: { sandbox: Schemas["MySandbox"] }) {
  const [dialog, setDialog] = useState<Halt | "tools">();
  const close = () => setDialog(undefined);
  const again = useMutation({ mutationFn: () => refresh("my-sandbox") });
  const start = useMutation({
    mutationFn: () => answer(api.POST("/api/my-sandbox/start")),
    meta: { inline: true },
    onSettled: () => refresh("my-sandbox"),
  });
  const { label, look } = STATUSES[sandbox.status];
  const running = sandbox.status === "running";
  const accessed =
    sandbox.last_access &&
    new Date(sandbox.last_access).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (
    <>
      <div className="flex flex-wrap items-center gap-3">
        <div className="flex min-w-0 flex-1 basis-72 items-center gap-3">
          <div className="rounded-xl border bg-sunken p-2.5 text-faint">
            <Box className="size-5" />
          </div>
          <div className="min-w-0">
            <div className="flex items-center gap-2">
              <h2 className="truncate text-base font-semibold tracking-tight">{sandbox.name}</h2>
              <span
                role="status"
                className={clsx("shrink-0 rounded-full px-2 py-px text-xs font-medium", look)}
              >
                {label}
              </span>
              <IconButton label="Refresh the status" onClick={() => again.mutate()}>
                <RefreshCw className={clsx("size-3.5", again.isPending && "animate-spin")} />
              </IconButton>
            </div>
            <p className="text-xs text-faint">
              {accessed ? `Last access ${accessed}` : "Not used yet"}
              {running && sandbox.awake > 0 && ` · ${counted(sandbox.awake, "workspace")} awake`}
            </p>
          </div>
        </div>
        <div className="flex gap-2">
          <Button disabled={!running} onClick={() => setDialog("tools")}>
            <Wrench className="size-3.5" /> Tools
          </Button>
          {running && (
            <Button onClick={() => setDialog("restart")}>
              <RotateCw className="size-3.5" /> Restart
            </Button>
          )}
          {/* One button for both, so that the focus stays on it. */}
          {(running || sandbox.status === "stopped") && (
            <Button
              look={running ? "plain" : "primary"}
              busy={start.isPending}
              onClick={() => (running ? setDialog("stop") : start.mutate())}
            >
              {running ? <Square className="size-3.5" /> : <Play className="size-3.5" />}
              {running ? "Stop" : "Start"}
            </Button>
          )}
        </div>
      </div>
      <Problem error={start.error} />
      {dialog === "tools" ? (
        <Tools onClose={close} />
      ) : (
        dialog && <ConfirmHalt halt={dialog} onClose={close} />
      )}
    </>
  );
}

import { useQuery } from "@tanstack/react-query";
import type { Terminal } from "@xterm/xterm";
import { RotateCw, X } from "lucide-react";
import { use, useEffect, useRef, useState } from "react";
import { refresh } from "@/api/cache";
import { mySandboxQuery } from "@/mysandbox/queries";
import { Button, IconButton } from "@/ui/Button";
import { Spinner } from "@/ui/States";
import { Connection, type Status } from "./connection";
import { fontLoaded, openScreen } from "./emulator";
import { type Tab, updateTab } from "./tabs";

/** `focus` takes the keyboard each time that it changes to something other than null. */
type Props = { tab: Tab; focus: string | null; spoken: boolean };

export default function Screen({ tab, focus, spoken }: Props) {
  use(fontLoaded);
  const element = useRef<HTMLDivElement>(null);
  const [first] = useState(tab);
  const [parts, setParts] = useState<{ screen: Terminal; connection: Connection }>();
  const [status, setStatus] = useState<Status>({ state: "connecting" });

  useEffect(() => {
    const { screen, close } = openScreen(element.current as HTMLElement);
    const connection = new Connection(screen, first.place, first.terminal, {
      onStatus: setStatus,
      onCreated(terminal) {
        updateTab(first, { terminal });
        refresh("my-sandbox");
      },
    });
    connection.connect({ replace: false });
    setParts({ screen, connection });
    return () => {
      connection.dispose();
      close();
    };
  }, [first]);

  useEffect(() => {
    // Not from somebody who is only passing through a row of tabs with the arrow keys.
    if (focus !== null && !document.activeElement?.matches("[role=tab]:focus-visible")) parts?.screen.focus();
  }, [focus, parts]);

  useEffect(() => {
    if (parts) parts.screen.options.screenReaderMode = spoken;
  }, [spoken, parts]);

  useEffect(() => {
    if (status.refused) refresh("directories"); // its folder may have gone
  }, [status]);

  // "My Sandbox is stopped" must not outlast Start.
  const running = useQuery(mySandboxQuery).data?.status === "running";
  useEffect(() => {
    if (running && status.refused) parts?.connection.connect({ replace: false });
  }, [running]);

  function reconnect() {
    parts?.connection.connect({ replace: true });
    parts?.screen.focus();
  }

  function dismiss() {
    setStatus({ state: "live" });
    parts?.screen.focus();
  }

  return (
    <>
      <div className="relative min-h-0 flex-1">
        <div ref={element} className="absolute inset-y-2 right-0 left-3 isolate overflow-hidden" />
        {status.state === "connecting" && (
          <p role="status" className="absolute top-2 right-4 flex animate-late items-center gap-2 text-muted">
            <Spinner /> Connecting
          </p>
        )}
      </div>
      {status.message && (
        <div role="alert" className="flex min-h-11 items-center gap-3 border-t bg-sunken px-3 py-1.5">
          <p className="min-w-0 flex-1 wrap-anywhere text-muted">{status.message}</p>
          {status.state === "down" ? (
            <Button onClick={reconnect}>
              <RotateCw className="size-3.5" /> Reconnect
            </Button>
          ) : (
            <IconButton label="Dismiss" onClick={dismiss}>
              <X />
            </IconButton>
          )}
        </div>
      )}
    </>
  );
}

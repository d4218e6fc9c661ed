import { CircleAlert, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/ui/Button";
import { Problem } from "@/ui/States";
import { Frame } from "./Frame";
import type { Live } from "./useLiveApp";

type Props = { title: string; live: Live /** Another way on, if it has failed. */; remedy?: ReactNode };

export function LiveApp({ title, live, remedy }: Props) {
  const { state, error, restart } = live;
  const failed = state?.status === "failed";
  return (
    <>
      {error && (
        <div className="p-2">
          <Problem error={error} />
        </div>
      )}
      {failed && (
        <div role="alert" className="m-auto flex min-h-0 w-full max-w-xl flex-col gap-3 p-5">
          <p className="flex items-center gap-2 font-medium text-bad">
            <CircleAlert /> The app is not running
          </p>
          <pre
            tabIndex={0}
            className="max-h-80 overflow-auto rounded-lg border bg-surface px-3 py-2 font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap text-muted"
          >
            {state.problem}
          </pre>
          <div className="flex gap-2">
            {remedy}
            <Button busy={restart.isPending} onClick={() => restart.mutate()}>
              <RotateCcw className="size-3.5" /> Restart
            </Button>
          </div>
        </div>
      )}
      <div hidden={failed || (!state && !!error)} className="flex min-h-0 flex-1">
        <Frame title={title} version={live.version} getTicket={live.getTicket} />
      </div>
    </>
  );
}

import clsx from "clsx";
import { GlobeLock } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { hasStatus } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Empty, Failed, Spinner } from "@/ui/States";

/** A page that is still loading after this long is shown as far as it has come. */
const PATIENCE_MS = 5000;

type Ticket = Schemas["Ticket"];
type Props = {
  title: string;
  /** The app is loaded again whenever this changes. Null leaves things as they are. */
  version: string | null;
  getTicket: (again: boolean) => Promise<Ticket>;
};

/** An app, on its own origin. A new version loads out of sight and then takes the old one's place. */
export function Frame({ title, version, getTicket }: Props) {
  const [shown, setShown] = useState<Ticket>();
  const [next, setNext] = useState<Ticket>();
  const [error, setError] = useState<Error>();
  const [attempt, setAttempt] = useState(0);
  const ask = useEffectEvent(() => getTicket(!!shown));

  const wanted = version && `${version} ${attempt}`;
  useEffect(() => {
    if (!wanted) return;
    let current = true;
    setError(undefined);
    ask().then(
      (ticket) => current && setNext(ticket),
      (problem) => current && setError(problem),
    );
    return () => {
      current = false;
    };
  }, [wanted]);
  useEffect(() => {
    const timer = setTimeout(setShown, PATIENCE_MS, next);
    return () => clearTimeout(timer);
  }, [next]);

  return (
    <div className="relative flex min-h-0 flex-1">
      {/* A ticket works once, so its frame must never be moved or mounted a second time. */}
      {[...new Set([shown, next])].map(
        (ticket) =>
          ticket && (
            <iframe
              key={ticket.url}
              title={title}
              src={ticket.url}
              sandbox={ticket.sandbox}
              inert={ticket !== shown || !!error}
              onLoad={() => ticket === next && setShown(ticket)}
              className={clsx("absolute inset-0 size-full bg-paper", ticket !== shown && "opacity-0")}
            />
          ),
      )}
      {error ? (
        <div className="relative flex flex-1 bg-surface">
          {hasStatus(error, 409) ? (
            <Empty icon={GlobeLock} title="Apps cannot be shown at this address">
              {error.message}
            </Empty>
          ) : (
            <Failed error={error} retry={() => setAttempt(attempt + 1)} />
          )}
        </div>
      ) : (
        !shown && (
          <p role="status" className="m-auto flex animate-late items-center gap-2 text-muted">
            <Spinner /> Starting the app
          </p>
        )
      )}
    </div>
  );
}

import { useMutation } from "@tanstack/react-query";
import { Check, Share2, X } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Artifact } from "@/api/types";
import { useWorkspace } from "@/output/workspace";
import { formatMoment } from "@/text/quantities";
import { Button, CopyButton } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Loaded, Problem, Spinner } from "@/ui/States";
import { StopSharing } from "./StopSharing";
import { linkTo, SCOPES, type Scope, useChangeScope, useShares } from "./shares";

/** Publishing belongs to the button, so it goes on while the dialog is closed. */
export function ShareButton({ app }: { app: Artifact }) {
  const { session } = useWorkspace();
  const [showing, setShowing] = useState<"sharing" | "stopping">();
  const [chosen, setChosen] = useState<Scope>("private");
  const shares = useShares(session);
  const share = shares.data?.find(({ path }) => path === app.path);
  const change = useChangeScope();
  const scope = !share || change.isPending ? chosen : share.scope;
  const publish = useMutation({
    mutationFn: () =>
      answer(
        api.POST("/api/sessions/{session_id}/shares", {
          params: { path: { session_id: session }, query: { path: app.path } },
          body: { scope },
        }),
      ),
    meta: { inline: showing === "sharing" },
    onSuccess: () => Promise.all([refresh("shares"), refresh("workspace", session)]),
  });
  const outdated = !!share && share.digest !== app.digest;
  const close = () => setShowing(undefined);
  function choose(scope: Scope) {
    setChosen(scope);
    if (share) change.mutate({ id: share.id, scope });
  }

  return (
    <>
      <Button className="ml-1 h-7! px-2.5!" onClick={() => setShowing("sharing")}>
        {publish.isPending ? <Spinner className="size-3.5" /> : <Share2 className="size-3.5" />}
        Share
        {outdated && (
          <span title="Changed since it was published" className="size-1.5 rounded-full bg-warn" />
        )}
      </Button>
      {showing === "stopping" && share && <StopSharing share={share} onClose={close} />}
      {showing === "sharing" && (
        <Dialog title="Share this app" onClose={close}>
          <Loaded query={shares}>
            {() => (
              <div className="flex flex-col gap-4">
                <Scopes value={scope} disabled={publish.isPending} onChange={choose} />
                <Contents />
                {share && (
                  <div className="flex flex-col gap-1.5">
                    <div className="flex items-center gap-2 rounded-md border bg-sunken py-1.5 pr-1.5 pl-3">
                      <a
                        href={linkTo(share)}
                        target="_blank"
                        rel="noreferrer"
                        className="flex-1 truncate text-accent"
                      >
                        {linkTo(share)}
                      </a>
                      <CopyButton text={linkTo(share)} label="Copy the link" />
                    </div>
                    <p className={`text-xs ${outdated ? "text-warn" : "text-faint"}`}>
                      {outdated
                        ? "The app has changed since it was published. An update keeps the link, and discards what viewers have saved in the app."
                        : `Up to date. Published: ${formatMoment(share.published_at)}`}
                    </p>
                  </div>
                )}
                <Problem error={publish.error} />
                {publish.isPending && (
                  <p role="status" className="text-muted">
                    Copying the app and checking that it runs by itself. This can take a minute.
                  </p>
                )}
                <Actions>
                  {share && (
                    <Button
                      look="quiet"
                      className="mr-auto -ml-2"
                      disabled={publish.isPending}
                      onClick={() => setShowing("stopping")}
                    >
                      Stop sharing
                    </Button>
                  )}
                  {share && !outdated ? (
                    <Button look="primary" onClick={close}>
                      Done
                    </Button>
                  ) : (
                    <Button look="primary" busy={publish.isPending} onClick={() => publish.mutate()}>
                      {share ? "Update" : "Publish"}
                    </Button>
                  )}
                </Actions>
              </div>
            )}
          </Loaded>
        </Dialog>
      )}
    </>
  );
}

type ScopesProps = { value: Scope; disabled: boolean; onChange: (scope: Scope) => void };

function Scopes({ value, disabled, onChange }: ScopesProps) {
  return (
    <fieldset disabled={disabled} aria-label="Who can open it" className="divide-y rounded-lg border">
      {Object.entries(SCOPES).map(([id, { name, icon: Icon, detail }]) => (
        <label key={id} className="flex cursor-pointer items-center gap-3 px-3.5 py-2.5">
          <Icon className="text-faint" />
          <span className="flex-1">
            <span className="block font-medium">{name}</span>
            <span className="block text-xs text-faint">{detail}</span>
          </span>
          <input
            type="radio"
            name="scope"
            checked={id === value}
            onChange={() => onChange(id as Scope)}
            className="size-4 accent-fill outline-offset-2"
          />
        </label>
      ))}
    </fieldset>
  );
}

function Contents() {
  return (
    <ul className="flex flex-col gap-1.5 text-muted *:flex *:gap-2">
      <li>
        <Check className="mt-0.5 text-good" /> Shared: a copy of the app as it is now, with any data among its
        files.
      </li>
      <li>
        <X className="mt-0.5 text-faint" /> Not shared: the conversation, the session’s other files, your
        Library and your credentials.
      </li>
    </ul>
  );
}

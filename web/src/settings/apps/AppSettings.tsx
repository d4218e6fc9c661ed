import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronLeft } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { cache, refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { AppHeading } from "@/apps/AppRow";
import { Connection } from "@/apps/Connection";
import { inApp } from "@/apps/queries";
import { Button } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Loaded } from "@/ui/States";
import { Section } from "../Section";
import { Connected } from "./Connected";
import { Enabled } from "./Enabled";
import { Policies } from "./Policies";
import { ROUTE, type Settings, settingsQuery } from "./queries";
import { SharedSecret, SignInSetUp } from "./Secrets";

export function AppSettings({ id }: { id: string }) {
  return (
    <>
      <Button asChild look="quiet" className="-mb-7 -ml-2 self-start">
        <Link href="/settings/apps">
          <ChevronLeft /> All Apps
        </Link>
      </Button>
      <Loaded query={useQuery(settingsQuery(id))}>
        {(app) => (
          <>
            <div className="flex flex-col gap-3">
              <AppHeading app={app}>
                <Enabled app={app} />
              </AppHeading>
              <p className="text-xs/5 wrap-anywhere text-faint">
                {app.command ? "Runs in each session’s sandbox: " : "Reached at "}
                <code>{app.command || app.hosts.join(", ")}</code>
              </p>
            </div>
            {app.set_up && <SignInSetUp app={app} setUp={app.set_up} />}
            {app.status === "shared" && app.takes_secret && <SharedSecret app={app} />}
            <OwnConnection app={app} />
            <Policies app={app} />
            {app.status !== "shared" && <Connected app={app} />}
            <Removal app={app} />
          </>
        )}
      </Loaded>
    </>
  );
}

function OwnConnection({ app }: { app: Settings }) {
  const lead =
    app.status === "shared"
      ? "Every member’s sessions can use it."
      : "This is your own. Each member connects their account under Apps in the sidebar.";
  return (
    <Section
      title="Connection"
      lead={app.enabled ? lead : `Enable ${app.title} to connect to it and test it.`}
    >
      {app.enabled && <Connection app={app} />}
    </Section>
  );
}

function Removal({ app }: { app: Settings }) {
  const [, navigate] = useLocation();
  const [asking, setAsking] = useState(false);
  const remove = useMutation({
    mutationFn: () => answer(api.DELETE(ROUTE, inApp(app.id))),
    onSuccess() {
      navigate("/settings/apps");
      cache.removeQueries(settingsQuery(app.id));
      refresh("apps");
    },
  });
  const [verb, after] =
    app.kind === "catalogue"
      ? ["Reset", "It stays in the catalogue, as it came."]
      : ["Remove", "To keep them, turn it off instead."];
  const consequence = `Its settings and every member’s connection are deleted. ${after}`;
  return (
    <Section
      title={`${verb} this App`}
      lead={consequence}
      action={<Button onClick={() => setAsking(true)}>{verb}…</Button>}
    >
      {asking && (
        <Confirm
          title={`${verb} ${app.title}?`}
          action={verb}
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={() => setAsking(false)}
        >
          {consequence}
        </Confirm>
      )}
    </Section>
  );
}

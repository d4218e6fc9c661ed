import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Blocks, Settings2 } from "lucide-react";
import { Link, useLocation } from "wouter";
import { hasStatus } from "@/api/client";
import { NEW_SESSION } from "@/composer/drafts";
import { pick } from "@/composer/picked";
import { useUser } from "@/entry/account";
import { Section } from "@/settings/Section";
import { MissingPage, Page } from "@/shell/Page";
import { Button, IconButton } from "@/ui/Button";
import { Loaded } from "@/ui/States";
import { ActionList } from "./ActionList";
import { AppHeading } from "./AppRow";
import { Connection } from "./Connection";
import { type Action, appQuery, isUsable, settingsOf } from "./queries";
import { RULINGS } from "./rulings";

export default function AppPage({ id }: { id: string }) {
  const query = useQuery(appQuery(id));
  const admin = useUser().role === "admin";
  const [, navigate] = useLocation();
  if (hasStatus(query.error, 404)) return <MissingPage icon={Blocks} title="No such App is enabled" />;
  function start() {
    pick(NEW_SESSION, { apps: [id] });
    navigate("/");
  }
  return (
    <Page title={query.data?.title ?? "App"} under={{ title: "Apps", href: "/apps" }}>
      <Loaded query={query}>
        {(app) => (
          <>
            <AppHeading app={app}>
              {isUsable(app) && <Button onClick={start}>Use in a new session</Button>}
              {admin && (
                <IconButton asChild label="Its settings">
                  <Link href={settingsOf(app)}>
                    <Settings2 />
                  </Link>
                </IconButton>
              )}
            </AppHeading>
            <div className="mt-2 mb-5">
              <Connection app={app} />
            </div>
            <Section
              title="What Quor can do"
              lead="An admin decides which actions are allowed, and which ask you first."
            >
              <ActionList actions={app.actions} forOne={policyOf} />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function policyOf({ policy }: Action) {
  const { fact, tone } = RULINGS[policy];
  return <span className={clsx("shrink-0 rounded-full px-2 text-xs/5 font-medium", tone)}>{fact}</span>;
}

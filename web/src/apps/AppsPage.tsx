import { useQuery } from "@tanstack/react-query";
import { Blocks, Settings2 } from "lucide-react";
import { Link } from "wouter";
import { useUser } from "@/entry/account";
import { Page } from "@/shell/Page";
import { Button } from "@/ui/Button";
import { List } from "@/ui/List";
import { Empty, Loaded } from "@/ui/States";
import { AppRow } from "./AppRow";
import { ConnectButton } from "./ConnectDialog";
import { type App, appsQuery } from "./queries";
import { Status } from "./Status";

export default function AppsPage() {
  const admin = useUser().role === "admin";
  const setUp = (label: string, look: "plain" | "primary") =>
    admin && (
      <Button asChild look={look}>
        <Link href="/settings/apps">
          <Settings2 /> {label}
        </Link>
      </Button>
    );
  return (
    <Page title="Apps">
      <Loaded query={useQuery(appsQuery)}>
        {(apps) =>
          apps.length ? (
            <>
              <div className="mb-1 flex items-center gap-4">
                <p className="flex-1 text-muted">
                  Quor reads from your Apps and does work in them when a job calls for it, or when you pick
                  one with + in a message.
                </p>
                {setUp("Manage", "plain")}
              </div>
              <List>
                {apps.map((app) => (
                  <Row key={app.id} app={app} />
                ))}
              </List>
            </>
          ) : (
            <Empty icon={Blocks} title="No Apps are enabled yet" action={setUp("Set up Apps", "primary")}>
              Apps let Quor read from and work in your other tools, such as Slack, Gmail and GitHub.
              {!admin && " Ask an admin to enable the ones that you use."}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Row({ app }: { app: App }) {
  return (
    <AppRow app={app} href={`/apps/${app.id}`} standing={<Status app={app} className="text-xs text-muted" />}>
      <ConnectButton app={app} />
    </AppRow>
  );
}

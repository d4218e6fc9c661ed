import { PowerOff } from "lucide-react";
import { lazy, Suspense } from "react";
import { Link, Route, Switch } from "wouter";
import { PageHeader } from "@/shell/Page";
import { Shell } from "@/shell/Shell";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/States";
import { useUser } from "./account";

const SettingsPage = lazy(() => import("@/settings/SettingsPage"));

/** The whole app, for somebody whom Sandbox is off for. */
export function SandboxOff() {
  const admin = useUser().role === "admin";
  const turnOn = (
    <Button asChild>
      <Link href="/settings/access">Choose who has access</Link>
    </Button>
  );
  return (
    <Shell>
      <Suspense>
        <Switch>
          <Route path="/settings/:section?/:item?">
            {({ section }) => <SettingsPage section={section} />}
          </Route>
          <Route>
            <div className="flex min-w-0 flex-1 flex-col">
              <PageHeader title="No access" />
              <Empty icon={PowerOff} title="Sandbox is not turned on for you" action={admin && turnOn}>
                {admin ? "You can still administer it." : "Ask an admin to turn it on."} Any sessions and
                files of yours are kept.
              </Empty>
            </div>
          </Route>
        </Switch>
      </Suspense>
    </Shell>
  );
}

import { Compass } from "lucide-react";
import { lazy, Suspense } from "react";
import { Route, Switch } from "wouter";
import { SessionPage } from "./conversation/SessionPage";
import { Gate } from "./entry/Gate";
import { MissingPage } from "./shell/Page";
import { Shell } from "./shell/Shell";
import { StartPage } from "./start/StartPage";

const SettingsPage = lazy(() => import("./settings/SettingsPage"));

export function App() {
  return (
    <Gate>
      <Shell>
        <Switch>
          <Route path="/" component={StartPage} />
          <Route path="/sessions/:id">{({ id }) => <SessionPage key={id} id={id} />}</Route>
          <Route path="/settings/:section?">
            {({ section }) => (
              <Suspense>
                <SettingsPage section={section} />
              </Suspense>
            )}
          </Route>
          <Route>
            <MissingPage icon={Compass} title="There is no such page" />
          </Route>
        </Switch>
      </Shell>
    </Gate>
  );
}

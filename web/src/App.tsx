import { Compass } from "lucide-react";
import { Route, Switch } from "wouter";
import { SessionPage } from "./conversation/SessionPage";
import { Gate } from "./entry/Gate";
import { SettingsPage } from "./settings/SettingsPage";
import { MissingPage } from "./shell/Page";
import { Shell } from "./shell/Shell";
import { StartPage } from "./start/StartPage";

export function App() {
  return (
    <Gate>
      <Shell>
        <Switch>
          <Route path="/" component={StartPage} />
          <Route path="/sessions/:id">{({ id }) => <SessionPage key={id} id={id} />}</Route>
          <Route path="/settings/:section?">{({ section }) => <SettingsPage section={section} />}</Route>
          <Route>
            <MissingPage icon={Compass} title="There is no such page" />
          </Route>
        </Switch>
      </Shell>
    </Gate>
  );
}

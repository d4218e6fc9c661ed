import { Compass } from "lucide-react";
import { lazy, Suspense } from "react";
import { Route, Switch } from "wouter";
import { SessionPage } from "./conversation/SessionPage";
import { Gate } from "./entry/Gate";
import { SharesPage } from "./previews/SharesPage";
import { Windows } from "./previews/Windows";
import { MissingPage } from "./shell/Page";
import { Shell } from "./shell/Shell";
import { StartPage } from "./start/StartPage";

const SkillsPage = lazy(() => import("./skills/SkillsPage"));
const SkillPage = lazy(() => import("./skills/SkillPage"));
const LibraryPage = lazy(() => import("./library/LibraryPage"));
const SettingsPage = lazy(() => import("./settings/SettingsPage"));

export function App() {
  return (
    <Gate>
      <Windows>
        <Shell>
          <Suspense>
            <Switch>
              <Route path="/" component={StartPage} />
              <Route path="/sessions/:id">{({ id }) => <SessionPage key={id} id={id} />}</Route>
              <Route path="/shared" component={SharesPage} />
              <Route path="/skills" component={SkillsPage} />
              <Route path="/skills/:id">{({ id }) => <SkillPage id={id} />}</Route>
              <Route path="/library" component={LibraryPage} />
              <Route path="/settings/:section?">{({ section }) => <SettingsPage section={section} />}</Route>
              <Route>
                <MissingPage icon={Compass} title="There is no such page" />
              </Route>
            </Switch>
          </Suspense>
        </Shell>
      </Windows>
    </Gate>
  );
}

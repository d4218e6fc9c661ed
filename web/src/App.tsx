import { Compass } from "lucide-react";
import { lazy, Suspense } from "react";
import { Route, Switch } from "wouter";
import { ConnectDialog } from "./apps/ConnectDialog";
import { SessionPage } from "./conversation/SessionPage";
import { Gate } from "./entry/Gate";
import { CitedSheet } from "./knowledge/Citation";
import { SharesPage } from "./previews/SharesPage";
import { Windows } from "./previews/Windows";
import { MissingPage } from "./shell/Page";
import { Shell } from "./shell/Shell";
import { StartPage } from "./start/StartPage";

const SkillsPage = lazy(() => import("./skills/SkillsPage"));
const SkillPage = lazy(() => import("./skills/SkillPage"));
const LibraryPage = lazy(() => import("./library/LibraryPage"));
const AppsPage = lazy(() => import("./apps/AppsPage"));
const AppPage = lazy(() => import("./apps/AppPage"));
const CallbackPage = lazy(() => import("./apps/CallbackPage"));
const KnowledgePage = lazy(() => import("./knowledge/KnowledgePage"));
const SourcePage = lazy(() => import("./knowledge/SourcePage"));
const DocumentPage = lazy(() => import("./knowledge/DocumentPage"));
const SchedulesPage = lazy(() => import("./schedules/SchedulesPage"));
const SchedulePage = lazy(() => import("./schedules/SchedulePage"));
const ScheduleEditor = lazy(() => import("./schedules/EditorPage"));
const MySandboxPage = lazy(() => import("./mysandbox/MySandboxPage"));
const InboxPage = lazy(() => import("./notices/InboxPage"));
const SpacePage = lazy(() => import("./spaces/SpacePage"));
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
              <Route path="/inbox" component={InboxPage} />
              <Route path="/spaces/:id">{({ id }) => <SpacePage key={id} id={id} />}</Route>
              <Route path="/shared" component={SharesPage} />
              <Route path="/schedules" component={SchedulesPage} />
              <Route path="/schedules/new">{() => <ScheduleEditor />}</Route>
              <Route path="/schedules/:id">{({ id }) => <SchedulePage key={id} id={id} />}</Route>
              <Route path="/schedules/:id/edit">{({ id }) => <ScheduleEditor key={id} id={id} />}</Route>
              <Route path="/skills" component={SkillsPage} />
              <Route path="/skills/:id">{({ id }) => <SkillPage id={id} />}</Route>
              <Route path="/my-sandbox" component={MySandboxPage} />
              <Route path="/library" component={LibraryPage} />
              <Route path="/knowledge" component={KnowledgePage} />
              <Route path="/knowledge/sources/:id">{({ id }) => <SourcePage key={id} id={id} />}</Route>
              <Route path="/knowledge/documents/:id">{({ id }) => <DocumentPage id={id} />}</Route>
              <Route path="/apps" component={AppsPage} />
              <Route path="/apps/callback" component={CallbackPage} />
              <Route path="/apps/:id">{({ id }) => <AppPage key={id} id={id} />}</Route>
              <Route path="/settings/:section?/:item?">
                {({ section }) => <SettingsPage section={section} />}
              </Route>
              <Route>
                <MissingPage icon={Compass} title="There is no such page" />
              </Route>
            </Switch>
          </Suspense>
          <CitedSheet />
          <ConnectDialog />
        </Shell>
      </Windows>
    </Gate>
  );
}

import { lazy, type ReactNode, Suspense } from "react";
import { Route, Switch } from "wouter";

const SharedPage = lazy(() => import("./SharedPage"));
const AppPage = lazy(() => import("./AppPage"));

/** The addresses at which an app has the whole window. At any other, the children show. */
export function Windows({ children }: { children: ReactNode }) {
  return (
    <Suspense>
      <Switch>
        <Route path="/shared/:id">{({ id }) => <SharedPage key={id} id={id} />}</Route>
        <Route path="/sessions/:id/app">{({ id }) => <AppPage key={id} session={id} />}</Route>
        <Route>{children}</Route>
      </Switch>
    </Suspense>
  );
}

import { useQuery } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense } from "react";
import { Redirect, Route, Switch, useRoute } from "wouter";
import { answer, api, hasStatus } from "@/api/client";
import { Failed } from "@/ui/States";
import { UserContext } from "./account";
import { FirstModelPage } from "./FirstModelPage";
import { LoginPage } from "./LoginPage";
import { SandboxOff } from "./SandboxOff";
import { SetupPage } from "./SetupPage";

const JoinPage = lazy(() => import("./JoinPage"));
const ResetPage = lazy(() => import("./ResetPage"));
const SignOnCallback = lazy(() => import("./SignOnCallback"));

const WAITING_MS = 10_000;

async function whoAmI() {
  try {
    return await answer(api.GET("/api/me"));
  } catch (error) {
    if (hasStatus(error, 401)) return null;
    throw error;
  }
}

/** Shows its children to someone who is logged in and has Sandbox, and the way in to anyone else. */
export function Gate({ children }: { children: ReactNode }) {
  return (
    <Switch>
      <Route path="/join">
        <Suspense>
          <JoinPage />
        </Suspense>
      </Route>
      <Route path="/reset">
        <Suspense>
          <ResetPage />
        </Suspense>
      </Route>
      <Route path="/sso/callback">
        <Suspense>
          <SignOnCallback />
        </Suspense>
      </Route>
      <Route>
        <Inside>{children}</Inside>
      </Route>
    </Switch>
  );
}

function Inside({ children }: { children: ReactNode }) {
  const [settingUp] = useRoute("/setup");
  const me = useQuery({
    queryKey: ["me"],
    queryFn: whoAmI,
    refetchInterval: ({ state }) => state.data?.sandbox_on === false && WAITING_MS,
  });
  const health = useQuery({
    queryKey: ["health"],
    queryFn: () => answer(api.GET("/api/health")),
    enabled: me.data === null,
    gcTime: 0,
  });
  if (me.data) {
    if (!me.data.sandbox_on)
      return (
        <UserContext value={me.data}>
          <SandboxOff />
        </UserContext>
      );
    const firstModel = me.data.role === "admin" ? <FirstModelPage /> : <Redirect to="/" replace />;
    return <UserContext value={me.data}>{settingUp ? firstModel : children}</UserContext>;
  }
  if (health.data) return health.data.needs_setup ? <SetupPage /> : <LoginPage />;
  const error = me.error ?? health.error;
  return (
    <main className="flex h-dvh">{error && <Failed error={error} retry={() => location.reload()} />}</main>
  );
}

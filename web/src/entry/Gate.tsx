import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Redirect, useRoute } from "wouter";
import { answer, api, hasStatus } from "@/api/client";
import { Failed } from "@/ui/States";
import { UserContext } from "./account";
import { FirstModelPage } from "./FirstModelPage";
import { LoginPage } from "./LoginPage";
import { SetupPage } from "./SetupPage";

async function whoAmI() {
  try {
    return await answer(api.GET("/api/me"));
  } catch (error) {
    if (hasStatus(error, 401)) return null;
    throw error;
  }
}

/** Shows its children to someone who is logged in, and the way in to anyone else. */
export function Gate({ children }: { children: ReactNode }) {
  const [settingUp] = useRoute("/setup");
  const me = useQuery({ queryKey: ["me"], queryFn: whoAmI });
  const health = useQuery({
    queryKey: ["health"],
    queryFn: () => answer(api.GET("/api/health")),
    enabled: me.data === null,
    gcTime: 0,
  });
  if (me.data) {
    const firstModel = me.data.role === "admin" ? <FirstModelPage /> : <Redirect to="/" replace />;
    return <UserContext value={me.data}>{settingUp ? firstModel : children}</UserContext>;
  }
  if (health.data) return health.data.needs_setup ? <SetupPage /> : <LoginPage />;
  const error = me.error ?? health.error;
  return (
    <main className="flex h-dvh">{error && <Failed error={error} retry={() => location.reload()} />}</main>
  );
}

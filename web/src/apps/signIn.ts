import { answer, api } from "@/api/client";
import { type App, inApp } from "./queries";

const KEY = "quor.sign-in";

/** The server tells where a sign-in began only once it has worked, so the tab remembers too. */
type Begun = { title: string; from: string };

export async function beginSignIn({ id, title }: App) {
  const from = location.pathname;
  const { url } = await answer(
    api.POST("/api/apps/{app_id}/sign-in", { ...inApp(id), body: { return_to: from } }),
  );
  sessionStorage.setItem(KEY, JSON.stringify({ title, from } satisfies Begun));
  location.assign(url);
}

export const begunSignIn = (): Begun | null => JSON.parse(sessionStorage.getItem(KEY) ?? "null");

/** With the query that the service sent the browser back with. Returns where to go on to. */
export async function finishSignIn(query: URLSearchParams) {
  const [state, code, error] = [query.get("state"), query.get("code"), query.get("error")];
  if (error === "access_denied") throw new Error("Access was not granted, so nothing has changed.");
  if (!state || !code) {
    // Anyone can write a link to this page, so its words are shown only to someone who was signing in.
    const said = begunSignIn() && (query.get("error_description") || error);
    throw new Error(said ? `It said: “${said.slice(0, 300)}”` : "The sign-in did not finish. Connect again.");
  }
  const { return_to = "/apps" } = await answer(api.POST("/api/apps/callback", { body: { state, code } }));
  sessionStorage.removeItem(KEY);
  return return_to;
}

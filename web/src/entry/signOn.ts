import { answer, api } from "@/api/client";

const KEY = "quor.sign-on";
export const TRIAL = ["sso-trial"];

export const waysInQuery = { queryKey: ["ways-in"], queryFn: () => answer(api.GET("/api/login")) };

/** Where this tab was when it left for the provider, if it did. */
export const departedFrom = () => sessionStorage.getItem(KEY);

export function depart({ url }: { url: string }) {
  sessionStorage.setItem(KEY, location.pathname);
  location.assign(url);
}

/** With the query that the provider sent the browser back with. */
export async function arrive(query: URLSearchParams) {
  const [state, code] = [query.get("state"), query.get("code")];
  if (!state || !code) {
    // Anyone can write a link to this page, so its words are shown only to someone who was signing in.
    const said = departedFrom() && (query.get("error_description") || query.get("error"));
    throw new Error(said ? `The provider said: “${said.slice(0, 300)}”` : "The sign-in did not finish.");
  }
  const arrival = await answer(api.POST("/api/sso/finish", { body: { state, code } }));
  sessionStorage.removeItem(KEY);
  return arrival;
}

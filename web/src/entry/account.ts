import { createContext, use } from "react";
import { navigate, useLocationProperty } from "wouter/use-browser-location";
import { cache } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";

type User = Schemas["Account"];

export const UserContext = createContext<User | null>(null);

/** For anything inside the Gate. */
export const useUser = () => use(UserContext) as User;

const LAST_USER = "quor.user";

/** What follows the # of a one-time link. */
export const useLinkSecret = () => useLocationProperty(() => location.hash.slice(1));

export function enter(user: User, place?: string) {
  if (place) navigate(place, { replace: true }); // which also takes a link's secret out of the history
  const last = localStorage.getItem(LAST_USER);
  localStorage.setItem(LAST_USER, user.id);
  if (last && last !== user.id) forgetAndGo(location.pathname);
  else cache.setQueryData(["me"], user);
}

export async function logOut() {
  await answer(api.POST("/api/logout"));
  forgetAndGo("/");
}

/** A new page load leaves nothing of one user in memory for the next. */
function forgetAndGo(path: string) {
  localStorage.removeItem("quor.drafts");
  location.assign(path);
}

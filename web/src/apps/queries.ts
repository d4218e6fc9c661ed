import { queryOptions, useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";

export type App = Schemas["AppInfo"];
export type Action = Schemas["ActionInfo"];
export type Ruling = Action["policy"];
export type TitleOf = (id: string) => string;

export const inApp = (id: string) => ({ params: { path: { app_id: id } } });
export const settingsOf = ({ id }: App) => `/settings/apps/${id}`;
export const isUsable = ({ status }: App) => status === "connected" || status === "shared";

export const appsQuery = queryOptions({
  queryKey: ["apps"],
  queryFn: () => answer(api.GET("/api/apps")),
});

export const appQuery = (id: string) =>
  queryOptions({
    queryKey: ["apps", "one", id],
    queryFn: () => answer(api.GET("/api/apps/{app_id}", inApp(id))),
  });

/** An App that is no longer enabled goes by its id. Rows ask each time that they scroll into sight. */
export function useAppTitles(): TitleOf {
  const { data } = useQuery({ ...appsQuery, staleTime: 60_000 });
  return (id) => data?.find((app) => app.id === id)?.title ?? id;
}

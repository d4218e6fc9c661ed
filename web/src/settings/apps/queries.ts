import { queryOptions, useMutation } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { inApp } from "@/apps/queries";

export type Managed = Schemas["ManagedApp"];
export type Settings = Schemas["AppSettings"];

export const ROUTE = "/api/admin/apps/{app_id}";

export const managedQuery = queryOptions({
  queryKey: ["apps", "managed"],
  queryFn: () => answer(api.GET("/api/admin/apps")),
});

export const settingsQuery = (id: string) =>
  queryOptions({ queryKey: ["apps", "managed", id], queryFn: () => answer(api.GET(ROUTE, inApp(id))) });

export const useChange = (id: string, { inline = false } = {}) =>
  useMutation({
    mutationFn: (body: Schemas["AppChange"]) => answer(api.PATCH(ROUTE, { ...inApp(id), body })),
    meta: { inline },
    gcTime: 0, // its variables may hold a secret
    onSuccess: () => refresh("apps"),
  });

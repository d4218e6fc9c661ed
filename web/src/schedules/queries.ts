import { queryOptions, useMutation } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";

export type Schedule = Schemas["ScheduleDetail"];
export type Listed = Schemas["ListedSchedule"];
export type Plan = Required<Schemas["Plan"]>;
export type Run = Schemas["Run"];

export const POLL_MS = 3000;
export const SCHEDULE_ROUTE = "/api/schedules/{schedule_id}";
export const inSchedule = (id: string) => ({ params: { path: { schedule_id: id } } });
export const scheduleFrom = (session: string) => `/schedules/new?${new URLSearchParams({ session })}`;

export const schedulesQuery = queryOptions({
  queryKey: ["schedules"],
  queryFn: () => answer(api.GET("/api/schedules")),
});

export const scheduleQuery = (id: string) =>
  queryOptions({
    queryKey: ["schedules", id],
    queryFn: () => answer(api.GET(SCHEDULE_ROUTE, inSchedule(id))),
  });

/** `runs` runs it now. */
export function useAct(id: string, act: "runs" | "pause" | "resume") {
  return useMutation({
    mutationFn: () => answer<unknown>(api.POST(`${SCHEDULE_ROUTE}/${act}`, inSchedule(id))),
    onSettled: () => refresh("schedules"),
  });
}

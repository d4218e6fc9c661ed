import { answer, api } from "@/api/client";

/** Directories and terminals can be used only while its `status` is "running". */
export const mySandboxQuery = {
  queryKey: ["my-sandbox", "status"],
  queryFn: () => answer(api.GET("/api/my-sandbox")),
};

export const resourcesQuery = {
  queryKey: ["my-sandbox", "resources"],
  queryFn: () => answer(api.GET("/api/my-sandbox/resources")),
  refetchInterval: 2000,
};

export const diskQuery = {
  queryKey: ["my-sandbox", "disk"],
  queryFn: () => answer(api.GET("/api/my-sandbox/disk")),
  refetchInterval: 10_000,
};

export const activityQuery = {
  queryKey: ["my-sandbox", "activity"],
  queryFn: () => answer(api.GET("/api/my-sandbox/activity")),
  refetchInterval: 3000,
};

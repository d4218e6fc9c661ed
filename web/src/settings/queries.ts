import { answer, api } from "@/api/client";

/** Those that the user is in; for an admin, all. */
export const groupsQuery = { queryKey: ["groups"], queryFn: () => answer(api.GET("/api/groups")) };

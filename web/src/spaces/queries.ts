import { queryOptions, useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { answer, api } from "@/api/client";
import type { Schemas, Session } from "@/api/types";

export type Space = Schemas["Space"];
export type Member = Schemas["SpaceMember"];
export type Role = Space["role"];

export const PERSONAL = "personal";
export const SPACE_ROUTE = "/api/spaces/{space_id}";
export const MEMBER_ROUTE = "/api/spaces/{space_id}/members/{member_id}";

export const inSpace = (id: string) => ({ params: { path: { space_id: id } } });
export const inSeat = (space: string, member: string) => ({
  params: { path: { space_id: space, member_id: member } },
});

export const spacesQuery = queryOptions({
  queryKey: ["spaces"],
  queryFn: () => answer(api.GET("/api/spaces")),
  staleTime: 10_000,
  refetchInterval: 15_000, // somebody else adds the user to one, or changes their role
});

export const membersQuery = (id: string) =>
  queryOptions({
    queryKey: ["spaces", id, "members"],
    queryFn: () => answer(api.GET(`${SPACE_ROUTE}/members`, inSpace(id))),
    staleTime: 60_000,
  });

const useChosen = create(persist(() => ({ id: PERSONAL }), { name: "quor.space" }));

export const chooseSpace = (id: string) => useChosen.setState({ id });

/** The one that the sidebar shows. One that the user has left gives way to their own. */
export function useCurrentSpace() {
  const chosen = useChosen(({ id }) => id);
  const { data: all } = useQuery(spacesQuery);
  const space = all?.find(({ id }) => id === chosen) ?? all?.[0];
  return { id: space?.id ?? chosen, space, all };
}

export const useSpaceOf = ({ space_id }: Session) =>
  useQuery(spacesQuery).data?.find(({ id }) => id === (space_id ?? PERSONAL));

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { operations } from "@/api/schema";
import type { Schemas } from "@/api/types";
import { useSettled } from "@/ui/browser";

export type Member = Schemas["Member"];
export type Wanted = NonNullable<operations["find_members"]["parameters"]["query"]>;

export const ofUser = ({ id }: { id: string }) => ({ params: { path: { user_id: id } } });

/** One change can show in all of these. */
export const refreshPeople = () =>
  Promise.all(["me", "users", "groups", "invitations"].map((key) => refresh(key)));

/** An offset that goes back to the first page when what is wanted changes. */
export function useOffset(wanted: unknown) {
  const key = JSON.stringify(wanted);
  const [place, setPlace] = useState({ key, offset: 0 });
  return [place.key === key ? place.offset : 0, (offset: number) => setPlace({ key, offset })] as const;
}

export function useMembers({ search = "", ...rest }: Wanted & { limit: number }) {
  const wanted = { ...rest, search: useSettled(search.trim(), 200) };
  const [offset, onOffset] = useOffset(wanted);
  const query = useQuery({
    queryKey: ["users", "page", wanted, offset],
    queryFn: () => answer(api.GET("/api/admin/members", { params: { query: { ...wanted, offset } } })),
    placeholderData: keepPreviousData,
  });
  const { members = [], total = 0 } = query.data ?? {};
  const shown = members.length;
  return {
    query,
    paging: { offset, onOffset, shown, total, size: rest.limit, more: offset + shown < total },
  };
}

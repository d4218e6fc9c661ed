import { useMutation, useQuery } from "@tanstack/react-query";
import { Building2, Lock } from "lucide-react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";

export type Share = Schemas["Share"];
export type Scope = Share["scope"];

export const SCOPES = {
  private: { name: "Private", icon: Lock, detail: "Only you can open the link." },
  organization: { name: "Organization", icon: Building2, detail: "Anyone who can log in here can open it." },
};

export const linkTo = (share: Share) => `${location.origin}/shared/${share.id}`;
export const inShare = (id: string) => ({ params: { path: { share_id: id } } });

export function useShares(session_id?: string) {
  return useQuery({
    queryKey: ["shares", session_id],
    queryFn: () => answer(api.GET("/api/shares", { params: { query: { session_id } } })),
  });
}

export function useChangeScope() {
  return useMutation({
    mutationFn: ({ id, scope }: Pick<Share, "id" | "scope">) =>
      answer(api.PATCH("/api/shares/{share_id}", { ...inShare(id), body: { scope } })),
    onSettled: () => refresh("shares"),
  });
}

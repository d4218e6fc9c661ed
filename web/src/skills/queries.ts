import { queryOptions } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";

export type Skill = Schemas["Skill"];

export const INSTRUCTIONS = "SKILL.md";
export const FILE_ROUTE = "/api/skills/{skill_id}/files/{path}";

export const inSkill = (id: string) => ({ params: { path: { skill_id: id } } });
export const inFile = (id: string, path: string) => ({ params: { path: { skill_id: id, path } } });
export const pageOf = ({ id }: Skill, file = INSTRUCTIONS) =>
  `/skills/${encodeURIComponent(id)}${file === INSTRUCTIONS ? "" : `?${new URLSearchParams({ file })}`}`;

export const skillsQuery = queryOptions({
  queryKey: ["skills"],
  queryFn: () => answer(api.GET("/api/skills")),
});

export const skillPolicyQuery = queryOptions({
  queryKey: ["skills", "policy"],
  queryFn: () => answer(api.GET("/api/skill-policy")),
});

export const skillQuery = (id: string) =>
  queryOptions({
    queryKey: ["skills", id],
    queryFn: () => answer(api.GET("/api/skills/{skill_id}", inSkill(id))),
  });

export const fileQuery = (id: string, path: string) =>
  queryOptions({
    queryKey: ["skills", id, path],
    queryFn: () => answer(api.GET(FILE_ROUTE, inFile(id, path))),
  });

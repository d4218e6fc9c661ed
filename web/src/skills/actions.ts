import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { navigate } from "wouter/use-browser-location";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { NEW_SESSION } from "@/composer/drafts";
import { pickSkills } from "@/composer/picked";
import { inSkill, pageOf, type Skill } from "./queries";

export function startWith(skill: Skill) {
  pickSkills(NEW_SESSION, [skill.name]);
  navigate("/");
}

export const useCopy = (skill: Skill) =>
  useMutation({
    mutationFn: () => answer(api.POST("/api/skills/{skill_id}/copy", inSkill(skill.id))),
    onSuccess(copy) {
      toast.success("This copy is yours to change. Your sessions have it in place of the original.");
      refresh("skills");
      navigate(pageOf(copy));
    },
  });

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { useUser } from "@/entry/account";
import { groupsQuery } from "@/settings/queries";
import { Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Choice, Form, SelectField } from "@/ui/Form";
import { Loaded, Problem } from "@/ui/States";
import { inSkill, type Skill, skillPolicyQuery } from "./queries";

export function ShareDialog({ skill, onClose }: { skill: Skill; onClose: () => void }) {
  const user = useUser();
  const own = skill.owner_id === user.id;
  const sharers = useQuery(skillPolicyQuery).data?.sharers;
  const barred = sharers === "admins" && user.role !== "admin" && skill.scope !== "organization";
  const groups = useQuery(groupsQuery);
  // One whose group was deleted is private in effect.
  const [scope, setScope] = useState(skill.scope === "group" && !skill.group_id ? "private" : skill.scope);
  const share = useMutation({
    mutationFn: (body: Schemas["SkillSharing"]) =>
      answer(api.PATCH("/api/skills/{skill_id}", { ...inSkill(skill.id), body })),
    meta: { inline: true },
    onSuccess: () => refresh("skills").then(onClose),
  });
  const choice = (value: Skill["scope"]) =>
    ({ type: "radio", name: "scope", checked: scope === value, onChange: () => setScope(value) }) as const;
  return (
    <Dialog title={`Share ${skill.name}`} onClose={onClose}>
      <Loaded query={groups}>
        {(all) => (
          <Form onSubmit={(field) => share.mutate({ scope, group_id: field("group") || null })}>
            <div role="radiogroup" aria-label="Who has it" className="divide-y rounded-lg border">
              <Choice
                title="Private"
                meaning={own ? "Only you." : "Only its author."}
                {...choice("private")}
              />
              <Choice
                title="A group"
                meaning={all.length ? "Its members." : "You are in none. An admin adds groups in Settings."}
                disabled={!all.length}
                {...choice("group")}
              />
              <Choice
                title="Organization"
                meaning={
                  barred
                    ? "Only an admin can. Share it with a group, and ask one."
                    : "Everyone who can log in."
                }
                disabled={barred}
                {...choice("organization")}
              />
            </div>
            {scope === "group" && (
              <SelectField label="Group" name="group" defaultValue={skill.group_id ?? undefined}>
                {all.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </SelectField>
            )}
            {scope !== "private" && (
              <p className="text-xs text-faint">
                They can read all its files, and their sessions can follow it. Only its author and admins can
                change it.
              </p>
            )}
            <Problem error={share.error} />
            <SubmitOrCancel action="Save" busy={share.isPending} onClose={onClose} />
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}

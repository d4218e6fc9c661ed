import { useMutation, useQuery } from "@tanstack/react-query";
import { BookOpen, Building2, Sparkles, Undo2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { inSkill, skillPolicyQuery } from "@/skills/queries";
import { formatMoment } from "@/text/quantities";
import { Confirm, Dialog } from "@/ui/Dialog";
import { Choice } from "@/ui/Form";
import { List, ListRow } from "@/ui/List";
import { MenuItem } from "@/ui/Menu";
import { Badge, Empty, Loaded } from "@/ui/States";
import { Toggle } from "@/ui/Toggle";
import { RowMenu } from "./RowMenu";
import { SearchedList } from "./SearchedList";
import { Section } from "./Section";

type Shared = Schemas["SharedSkill"];

const ROUTE = "/api/admin/skills/shared/{skill_id}";
const onSuccess = () => refresh("skills");

export function Skills() {
  const builtIn = useQuery({
    queryKey: ["skills", "admin", "built-in"],
    queryFn: () => answer(api.GET("/api/admin/skills/built-in")),
  });
  return (
    <>
      <Section title="Skills" lead="A shared Skill is offered to the model in other people’s sessions.">
        <Sharers />
      </Section>
      <Section title="Shared Skills" lead="With a group or with everyone. Private ones are not shown.">
        <SearchedList
          label="Search by name, owner or group"
          queryKey={["skills", "admin", "shared"]}
          load={(query) => answer(api.GET("/api/admin/skills/shared", { params: { query } }))}
          row={(skill) => <SharedRow key={skill.id} skill={skill} />}
          empty={<Empty icon={Sparkles} title="Nobody has shared a Skill" />}
        />
      </Section>
      <Section title="Built-in Skills" lead="One that is off leaves every session at its next turn.">
        <Loaded query={builtIn}>
          {(all) => (
            <List>
              {all.map((skill) => (
                <BuiltInRow key={skill.id} skill={skill} />
              ))}
            </List>
          )}
        </Loaded>
      </Section>
    </>
  );
}

function Sharers() {
  const policy = useQuery(skillPolicyQuery);
  const [chosen, setChosen] = useState<Schemas["SkillPolicy"]["sharers"]>();
  const save = useMutation({
    mutationFn: (body: Schemas["SkillPolicy"]) => answer(api.PUT("/api/admin/skills/policy", { body })),
    onSettled: () => onSuccess().then(() => setChosen(undefined)),
  });
  return (
    <Loaded query={policy}>
      {({ sharers }) => (
        <div className="rounded-lg border">
          <Choice
            type="checkbox"
            name="sharers"
            title="Members may share a Skill with the whole organization"
            meaning="Otherwise only admins may, and members share with their groups. What is shared already stays."
            checked={(chosen ?? sharers) === "everyone"}
            onChange={(on) => {
              const wanted = on ? "everyone" : "admins";
              setChosen(wanted);
              save.mutate({ sharers: wanted });
            }}
          />
        </div>
      )}
    </Loaded>
  );
}

function SharedRow({ skill }: { skill: Shared }) {
  const [open, setOpen] = useState<"read" | "private" | "organization">();
  const close = () => setOpen(undefined);
  const reshare = useMutation({
    mutationFn: (body: Schemas["Resharing"]) => answer(api.PATCH(ROUTE, { ...inSkill(skill.id), body })),
    onSuccess: () => onSuccess().then(close),
  });
  const { name, owner, group, updated_at } = skill;
  const asking = { busy: reshare.isPending, onClose: close };
  return (
    <ListRow
      icon={Sparkles}
      title={name}
      detail={`${owner ?? "The server’s terminal"} · changed ${formatMoment(updated_at)}`}
    >
      <span className="flex max-w-2/5">
        <Badge>{group ?? "Everyone"}</Badge>
      </span>
      <RowMenu of={name}>
        <MenuItem onSelect={() => setOpen("read")}>
          <BookOpen /> Read its instructions
        </MenuItem>
        {group && (
          <MenuItem onSelect={() => setOpen("organization")}>
            <Building2 /> Share with everyone
          </MenuItem>
        )}
        <MenuItem danger onSelect={() => setOpen("private")}>
          <Undo2 /> Withdraw
        </MenuItem>
      </RowMenu>
      {open === "read" && <Instructions skill={skill} onClose={close} />}
      {open === "private" && (
        <Confirm
          title={`Withdraw ${name}?`}
          action="Withdraw"
          onConfirm={() => reshare.mutate({ scope: open })}
          {...asking}
        >
          It leaves other people’s sessions at their next turn, and becomes private to {owner ?? "you"}.
        </Confirm>
      )}
      {open === "organization" && (
        <Confirm
          title={`Share ${name} with everyone?`}
          action="Share"
          onConfirm={() => reshare.mutate({ scope: open })}
          {...asking}
        >
          Every member’s sessions will be able to follow it. Its owner can still change it.
        </Confirm>
      )}
    </ListRow>
  );
}

function Instructions({ skill, onClose }: { skill: Shared; onClose: () => void }) {
  const query = useQuery({
    queryKey: ["skills", "admin", "text", skill.id],
    queryFn: () => answer(api.GET(ROUTE, inSkill(skill.id))),
  });
  return (
    <Dialog title={skill.name} onClose={onClose}>
      <Loaded query={query}>
        {({ text }) => <pre className="font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap">{text}</pre>}
      </Loaded>
    </Dialog>
  );
}

function BuiltInRow({ skill }: { skill: Schemas["BuiltInSkill"] }) {
  const change = useMutation({
    mutationFn: (enabled: boolean) =>
      answer(api.PATCH("/api/admin/skills/built-in/{skill_id}", { ...inSkill(skill.id), body: { enabled } })),
    onSuccess,
  });
  return (
    <ListRow icon={Sparkles} title={skill.name} detail={skill.description.replace(/(?<=\.) .*/s, "")}>
      <Toggle
        label={`Enable ${skill.name}`}
        on={change.isPending ? change.variables : skill.enabled}
        onChange={(on) => change.isPending || change.mutate(on)}
      />
    </ListRow>
  );
}

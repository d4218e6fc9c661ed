import { useMutation, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import TextArea from "react-textarea-autosize";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { appsQuery } from "@/apps/queries";
import { Ticks } from "@/directories/SettingsFields";
import { sourcesQuery } from "@/knowledge/queries";
import { modelName, providerName, useModels } from "@/models/queries";
import { Section } from "@/settings/Section";
import { skillsQuery } from "@/skills/queries";
import { Field, Form, SelectField } from "@/ui/Form";
import { SaveBar } from "@/ui/SaveBar";
import { inSpace, PERSONAL, SPACE_ROUTE, type Space } from "./queries";

const SOURCE_NOTES = { private: "Only you can read it", group: "Some groups can read it", organization: "" };
const NOT_YOURS = "Not available to you";

export function SpaceSettings({ space }: { space: Space }) {
  const [changes, setChanges] = useState<Partial<Space>>({});
  const draft = { ...space, ...changes };
  const change = (more: Partial<Space>) => setChanges({ ...changes, ...more });
  const save = useMutation({
    mutationFn: () => answer(api.PATCH(SPACE_ROUTE, { ...inSpace(space.id), body: changes })),
    meta: { inline: true },
    onSuccess: () => refresh("spaces").then(() => setChanges({})),
  });
  const models = useModels().data ?? [];
  const skills = useQuery({
    ...skillsQuery,
    select: (all) =>
      all
        .filter(({ active }) => active)
        .map(({ name, description }) => ({ id: name, name, note: description })),
  });
  const apps = useQuery({
    ...appsQuery,
    select: (all) => all.map(({ id, title, description }) => ({ id, name: title, note: description })),
  });
  const sources = useQuery({
    ...sourcesQuery,
    select: (all) => all.map(({ id, name, scope }) => ({ id, name, note: SOURCE_NOTES[scope] })),
  });
  const field = useId();
  const shared = space.id !== PERSONAL;
  const owner = space.role === "owner";
  return (
    <Section
      title="Settings"
      lead={`For every session in ${shared ? "this" : "your personal"} space.${owner ? "" : " Its owners can change them."}`}
    >
      <Form onSubmit={() => save.mutate()}>
        <fieldset
          disabled={!owner}
          aria-label="Settings"
          className="flex min-w-0 flex-col gap-4 disabled:text-muted disabled:[&_:is(input,select,textarea)]:bg-sunken"
        >
          <div className="grid gap-4 sm:grid-cols-2">
            {shared && (
              <Field
                label="Name"
                value={draft.name}
                maxLength={100}
                required
                onChange={({ target }) => change({ name: target.value })}
              />
            )}
            <SelectField
              label="Default model"
              value={draft.model ?? ""}
              onChange={({ target }) => change({ model: target.value || null })}
            >
              <option value="">The organization’s default</option>
              {draft.model && !models.some(({ id }) => id === draft.model) && (
                <option value={draft.model} disabled>
                  {draft.model} (unavailable)
                </option>
              )}
              {models.map((each) => (
                <option key={each.id} value={each.id}>
                  {modelName(each)} · {providerName(each.provider)}
                </option>
              ))}
            </SelectField>
          </div>
          <div className="flex flex-col gap-1.5">
            <label htmlFor={field} className="font-medium">
              Instructions
            </label>
            <TextArea
              id={field}
              placeholder={owner ? "Figures are in euros, and our year starts in April." : "There are none."}
              minRows={3}
              maxRows={16}
              maxLength={20_000}
              value={draft.instructions}
              onChange={({ target }) => change({ instructions: target.value })}
              className="resize-none rounded-md border border-edge bg-surface px-2.5 py-1.5 shadow-card"
            />
          </div>
          <Ticks
            title="Skills"
            none="You have no Skills."
            gone={NOT_YOURS}
            query={skills}
            ticked={draft.skills}
            onChange={(skills) => change({ skills })}
          />
          <Ticks
            title="Apps"
            none="None is enabled yet. An admin does that in Settings."
            query={apps}
            ticked={draft.apps}
            onChange={(apps) => change({ apps })}
          />
          <Ticks
            title="Knowledge"
            none="You have no knowledge sources."
            gone={NOT_YOURS}
            query={sources}
            ticked={draft.sources}
            onChange={(sources) => change({ sources })}
          />
          {shared && (
            <p className="text-xs text-faint">
              Ticking shares nothing: each member gets those of the ticked Skills, Apps and sources that they
              have anyway.
            </p>
          )}
        </fieldset>
        {Object.keys(changes).length > 0 && (
          <SaveBar
            problem={save.error?.message}
            busy={save.isPending}
            onDiscard={() => {
              setChanges({});
              save.reset();
            }}
          />
        )}
      </Form>
    </Section>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { appsQuery, isUsable } from "@/apps/queries";
import { useModels } from "@/models/queries";
import { Button } from "@/ui/Button";
import { Actions, Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { Notice, Problem } from "@/ui/States";
import { DIRECTORY_ROUTE, type Directory, directoriesQuery, inDirectory, type Settings } from "./queries";
import { SettingsFields } from "./SettingsFields";

/** So that the buttons, and what went wrong, stay in sight beneath a long form. */
const FOOT = "sticky bottom-0 -mx-5 -mb-5 flex flex-col gap-2 border-t bg-raised px-5 pt-2 pb-3";

type NewProps = { onConfigure: (directory: Directory) => void; onClose: () => void };

export function NewDirectory({ onConfigure, onClose }: NewProps) {
  const models = useModels().data;
  const servers = useQuery(appsQuery).data?.filter(({ kind }) => kind === "mcp") ?? [];
  const directories = useQuery({ ...directoriesQuery, enabled: false }).data;
  const [before] = useState(() => new Set(directories?.map(({ id }) => id)));
  const [changes, setChanges] = useState<Partial<Settings>>({});
  const settings: Settings = {
    model: models?.[0]?.id ?? null,
    skills: null,
    mcp_servers: servers.every(isUsable) ? null : servers.filter(isUsable).map(({ id }) => id),
    setup_script: "",
    ...changes,
  };
  const create = useMutation({
    mutationFn: (name: string) => answer(api.POST("/api/directories", { body: { name, ...settings } })),
    meta: { inline: true },
    // After a failure too: it may have been recorded before its folder failed, or the answer been lost.
    onSettled: () => refresh("directories"),
  });
  const made =
    create.error && directories?.find(({ id, name }) => name === create.variables && !before.has(id));
  return (
    <Dialog title="New working directory" onClose={onClose}>
      <Form onSubmit={(field) => made || create.mutate(field("name").trim(), { onSuccess: onClose })}>
        <Field
          label="Name"
          name="name"
          hint="Its folder is named after it."
          maxLength={100}
          pattern=".*\S.*"
          autoComplete="off"
          autoFocus
          required
        />
        <SettingsFields settings={settings} onChange={(change) => setChanges({ ...changes, ...change })} />
        <div className={FOOT}>
          <Problem error={create.error} />
          {made && <Notice>“{made.name}” was created all the same. Check its settings.</Notice>}
          <Actions>
            <Button onClick={onClose}>{made ? "Close" : "Cancel"}</Button>
            {made ? (
              <Button
                look="primary"
                onClick={() => {
                  onClose();
                  onConfigure(made);
                }}
              >
                Configure it
              </Button>
            ) : (
              <Button type="submit" look="primary" disabled={!models} busy={create.isPending}>
                Create
              </Button>
            )}
          </Actions>
        </div>
      </Form>
    </Dialog>
  );
}

export function Configure({ directory, onClose }: { directory: Directory; onClose: () => void }) {
  const [changes, setChanges] = useState<Partial<Settings>>({});
  const save = useMutation({
    mutationFn: () => answer(api.PATCH(DIRECTORY_ROUTE, { ...inDirectory(directory.id), body: changes })),
    meta: { inline: true },
    // The refusal may be of a model or a Skill that has gone since the lists were loaded.
    onError: () => void Promise.all([refresh("models"), refresh("skills"), refresh("apps")]),
    async onSuccess() {
      await refresh("directories");
      toast.success(`Saved the settings of ${directory.name}.`);
      onClose();
    },
  });
  return (
    <Dialog title={`Configure ${directory.name}`} onClose={onClose}>
      <Form onSubmit={() => save.mutate()}>
        <p className="-mt-1 text-muted">
          For this directory alone. Skills and MCP servers hold from the next turn, and the model for new
          sessions.
        </p>
        <SettingsFields
          settings={{ ...directory, ...changes }}
          mayInherit
          onChange={(change) => setChanges({ ...changes, ...change })}
        />
        <div className={FOOT}>
          <Problem error={save.error} />
          <SubmitOrCancel action="Save" busy={save.isPending} onClose={onClose} />
        </div>
      </Form>
    </Dialog>
  );
}

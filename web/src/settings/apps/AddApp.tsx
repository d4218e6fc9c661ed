import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { useLocation } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { settingsOf } from "@/apps/queries";
import { Button } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Field, Form, SelectField } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { type SignIn, SignInFields, SOURCES, type Source, SourceFields } from "./sources";

type Wanted = { source: Source; file?: File; field: (name: string) => string };

async function add({ source, file, field }: Wanted) {
  const given = (name: string) => field(name).trim() || undefined;
  const common = {
    title: field("title"),
    description: given("description"),
    sign_in: given("sign_in") as SignIn | undefined,
    header: given("header"),
    secret: given("secret"),
  };
  if (source === "remote" || source === "command") {
    const body = { ...common, url: given("url"), command: given("command") };
    return answer(api.POST("/api/admin/apps/mcp", { body }));
  }
  const document = { openapi_url: given("openapi_url"), openapi: await file?.text() };
  const body = { ...common, ...document, base_url: given("base_url"), guide: given("guide") };
  return answer(api.POST("/api/admin/apps/api", { body }));
}

/** It outlives the dialog, which can be closed during a long wait. */
export const useAdding = (inSight: boolean) =>
  useMutation({
    mutationFn: add,
    meta: { inline: inSight },
    gcTime: 0, // its variables hold the secret
    onSuccess(app) {
      toast.success(`${app.title} is added and enabled.`);
      refresh("apps");
    },
  });

type Props = { adding: ReturnType<typeof useAdding>; onClose: () => void };

export function AddApp({ adding, onClose }: Props) {
  const [, navigate] = useLocation();
  const [source, setSource] = useState<Source>("openapi");
  const [file, setFile] = useState<File>();
  const { purpose, progress } = SOURCES[source];
  return (
    <Dialog title="Add an App" onClose={onClose}>
      <Form
        autoComplete="off"
        onSubmit={(field) =>
          adding.mutate({ source, file, field }, { onSuccess: (app) => navigate(settingsOf(app)) })
        }
      >
        <fieldset disabled={adding.isPending} className="flex min-w-0 flex-col gap-4 **:scroll-mb-32">
          <div className="flex flex-col gap-1.5">
            <SelectField
              label="From"
              value={source}
              onChange={({ target }) => {
                setSource(target.value as Source);
                setFile(undefined);
                adding.reset();
              }}
            >
              {Object.entries(SOURCES).map(([value, { name }]) => (
                <option key={value} value={value}>
                  {name}
                </option>
              ))}
            </SelectField>
            <p className="text-xs text-faint">{purpose}</p>
          </div>
          <Field label="Name" name="title" maxLength={100} required />
          <Field
            label="Description"
            name="description"
            placeholder="What it holds and does"
            hint="Quor decides from this when to use it."
            maxLength={500}
          />
          <SourceFields key={source} source={source} file={file} onFile={setFile} />
          {source !== "command" && <SignInFields key={`sign in ${source}`} source={source} />}
        </fieldset>
        {/* In sight however long the form is, since Enter can send it from any field. */}
        <div className="sticky bottom-0 -mx-5 -mb-5 flex flex-col gap-2 border-t bg-raised px-5 pt-2 pb-3">
          <Problem error={adding.error} />
          <Actions>
            <p role="status" className="min-w-0 flex-1 self-center text-muted">
              {adding.isPending && progress}
            </p>
            <Button type="submit" look="primary" busy={adding.isPending}>
              Add
            </Button>
          </Actions>
        </div>
      </Form>
    </Dialog>
  );
}

import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { cache } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { depart, TRIAL } from "@/entry/signOn";
import { Button, CopyButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Choice, Field, Form } from "@/ui/Form";
import { SaveBar } from "@/ui/SaveBar";
import { Loaded, Problem } from "@/ui/States";
import { Section } from "../Section";
import { SignOnTrial } from "./SignOnTrial";

type Setup = Schemas["SignOnSetup"];
type Draft = Omit<Schemas["Provider"], "domains"> & { domains: string; secret: string };

const setupQuery = { queryKey: ["sso"], queryFn: () => answer(api.GET("/api/admin/sso")) };

const MODES = [
  ["off", "Off", "The login page does not offer it. You can still test it."],
  ["optional", "Beside passwords", "The login page offers both."],
  ["only", "The only way in", "If the provider fails, run “quor admin allow-passwords” on the server."],
] as const;

function draftOf({ provider }: Setup): Draft {
  const blank = { issuer: "", client_id: "", name: "", scopes: "", groups_claim: "", admin_group: "" };
  const domains = provider?.domains.join(", ") ?? "";
  return {
    ...blank,
    mode: "off",
    create_accounts: false,
    create_groups: true,
    ...provider,
    domains,
    secret: "",
  };
}

export function SignOn() {
  return <Loaded query={useQuery(setupQuery)}>{(setup) => <Editor setup={setup} />}</Loaded>;
}

function Editor({ setup }: { setup: Setup }) {
  const [edits, setEdits] = useState<Partial<Draft>>({});
  const [removing, setRemoving] = useState(false);
  const trial = useQuery<Schemas["Trial"] | null>({ queryKey: TRIAL, queryFn: skipToken }).data;
  const saved = draftOf(setup);
  const draft = { ...saved, ...edits };
  const changed = JSON.stringify(draft) !== JSON.stringify(saved);
  const edit = (change: Partial<Draft>) => setEdits({ ...edits, ...change });
  function show(now: Setup) {
    cache.setQueryData(setupQuery.queryKey, now);
    cache.setQueryData(TRIAL, null);
    setEdits({});
    setRemoving(false);
  }
  const save = useMutation({
    mutationFn: ({ secret, domains, ...rest }: Draft) => {
      const body = {
        ...rest,
        client_secret: secret || null,
        domains: domains.split(/[\s,]+/).filter(Boolean),
      };
      return answer(api.PUT("/api/admin/sso", { body }));
    },
    meta: { inline: true },
    onSuccess(now) {
      show(now);
      toast.success("Single sign-on has been saved.");
    },
  });
  const remove = useMutation({
    mutationFn: () => answer(api.DELETE("/api/admin/sso")),
    onSuccess: () => show({ ...setup, provider: null, has_secret: false }),
  });
  const test = useMutation({
    mutationFn: () => answer(api.POST("/api/admin/sso/test")).then(depart),
    meta: { inline: true },
  });
  const text = (name: { [K in keyof Draft]: string extends Draft[K] ? K : never }[keyof Draft]) => ({
    value: draft[name],
    autoComplete: "off",
    spellCheck: false,
    onChange: ({ target }: { target: HTMLInputElement }) => edit({ [name]: target.value }),
  });
  return (
    <Form className="gap-10!" onSubmit={() => save.mutate(draft)}>
      <Section
        title="Single sign-on"
        lead="People sign in through your OpenID Connect provider. Register Quor there as a web application."
        action={
          <Button disabled={!setup.provider || changed} busy={test.isPending} onClick={() => test.mutate()}>
            Test sign-in
          </Button>
        }
      >
        <Problem error={test.error} />
        {trial && <SignOnTrial trial={trial} />}
        <div>
          <p className="mb-1.5 font-medium">Redirect URI to register</p>
          <div className="flex items-center gap-2 rounded-md border bg-sunken py-0.5 pr-1 pl-2.5">
            <code className="min-w-0 flex-1 text-xs wrap-anywhere select-all">{setup.callback}</code>
            <CopyButton text={setup.callback} label="Copy the redirect URI" />
          </div>
        </div>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field
            label="Issuer"
            type="url"
            placeholder="https://login.example.com"
            required
            {...text("issuer")}
          />
          <Field label="Name on the button" placeholder="Such as Okta" maxLength={40} {...text("name")} />
          <Field label="Client ID" required {...text("client_id")} />
          <Field
            label="Client secret"
            type="password"
            placeholder={setup.has_secret ? "Saved. Type to replace it." : ""}
            {...text("secret")}
            autoComplete="new-password"
          />
        </div>
      </Section>
      <Section
        title="Who gets in"
        lead="Members and invited people do, by an email address that the provider has verified."
      >
        <div className="rounded-lg border">
          <Choice
            type="checkbox"
            name="create_accounts"
            title="Create an account for anybody else"
            meaning="With a public provider such as Google, name your domains too."
            checked={draft.create_accounts}
            onChange={(create_accounts) => edit({ create_accounts })}
          />
        </div>
        <Field label="Allowed domains" hint="With commas between. Empty allows any." {...text("domains")} />
      </Section>
      <Section
        title="Groups"
        lead="Matched by name at each sign-in. Memberships that you add by hand are left alone."
      >
        <div className="grid gap-4 sm:grid-cols-2">
          <Field
            label="Groups claim"
            hint="Often “groups”. Empty leaves groups alone."
            {...text("groups_claim")}
          />
          <Field
            label="More scopes"
            hint="If the provider needs one to send that claim."
            {...text("scopes")}
          />
        </div>
        <Field
          label="Admin group"
          hint="Whoever signs in is an admin if they are in it, and a member if not. Empty leaves roles alone."
          {...text("admin_group")}
        />
        <div className="rounded-lg border">
          <Choice
            type="checkbox"
            name="create_groups"
            title="Create groups that do not exist here"
            meaning="Otherwise only those that you have added are filled."
            checked={draft.create_groups}
            onChange={(create_groups) => edit({ create_groups })}
          />
        </div>
      </Section>
      <Section title="Use" lead="Save and test it before you turn it on.">
        <div role="radiogroup" aria-label="Use" className="divide-y rounded-lg border">
          {MODES.map(([mode, title, meaning]) => (
            <Choice
              key={mode}
              type="radio"
              name="mode"
              {...{ title, meaning }}
              checked={draft.mode === mode}
              onChange={() => edit({ mode })}
            />
          ))}
        </div>
        {setup.provider && (
          <Button className="self-start" onClick={() => setRemoving(true)}>
            Remove single sign-on
          </Button>
        )}
      </Section>
      {changed && (
        <SaveBar
          problem={save.error?.message}
          busy={save.isPending}
          onDiscard={() => {
            setEdits({});
            save.reset();
          }}
        />
      )}
      {removing && (
        <Confirm
          title="Remove single sign-on?"
          action="Remove"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={() => setRemoving(false)}
        >
          Accounts are kept. Whoever has no password will need a reset link from an admin, you included.
        </Confirm>
      )}
    </Form>
  );
}

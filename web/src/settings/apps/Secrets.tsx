import { useState } from "react";
import { toast } from "sonner";
import type { Schemas } from "@/api/types";
import { Instructions } from "@/apps/Instructions";
import { Button, CopyButton } from "@/ui/Button";
import { Actions, Confirm } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { Section } from "../Section";
import { type Settings, useChange } from "./queries";

export function SignInSetUp({ app, setUp }: { app: Settings; setUp: Schemas["OAuthSetUp"] }) {
  const orToken = app.token_help === null ? "" : " Without this, they can still connect with a token.";
  return (
    <Section
      title="Signing in"
      lead={`Register Quor with ${app.title}, so that members can sign in.${orToken}`}
    >
      <Instructions text={setUp.instructions} />
      <Copyable label="Callback address" values={[setUp.callback_url]} />
      {setUp.scopes.length > 0 && <Copyable label="Scopes" values={setUp.scopes} />}
      <SecretForm app={app} label="Client secret" clientId={setUp.client_id} />
    </Section>
  );
}

export function SharedSecret({ app }: { app: Settings }) {
  return (
    <Section
      title="Shared secret"
      lead="Quor adds it to every member’s requests, once they have left the sandbox."
    >
      <SecretForm app={app} label="Secret" />
    </Section>
  );
}

function Copyable({ label, values }: { label: string; values: string[] }) {
  return (
    <div className="flex flex-col gap-1.5">
      <p className="font-medium">{label}</p>
      <div className="flex items-start gap-2 rounded-md border bg-sunken py-1 pr-1 pl-2.5">
        <code className="flex min-w-0 flex-1 flex-wrap gap-x-4 self-center py-1 text-xs/5 wrap-anywhere select-all">
          {values.map((value) => (
            <span key={value}>{value}</span>
          ))}
        </code>
        <CopyButton text={values.join(" ")} label={`Copy the ${label.toLowerCase()}`} />
      </div>
    </div>
  );
}

function SecretForm({ app, label, clientId }: { app: Settings; label: string; clientId?: string }) {
  const change = useChange(app.id, { inline: true });
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const oauth = clientId !== undefined;
  function save(field: (name: string) => string, form: HTMLFormElement) {
    const onSuccess = () => {
      form.reset();
      toast.success("Saved.");
    };
    const id = field("client_id").trim();
    const client_id = oauth && id !== clientId ? id : undefined;
    change.mutate({ client_id, secret: field("secret").trim() || undefined }, { onSuccess });
  }
  return (
    <Form autoComplete="off" onSubmit={save}>
      <div className={oauth ? "grid gap-4 sm:grid-cols-2" : undefined}>
        {oauth && (
          <Field
            key={clientId}
            label="Client ID"
            name="client_id"
            defaultValue={clientId}
            hint={clientId && "If it changes, members must sign in again."}
            maxLength={1000}
            spellCheck={false}
          />
        )}
        <Field
          label={label}
          name="secret"
          type="password"
          autoComplete="new-password"
          placeholder={app.has_secret ? "Saved. Type to replace it" : undefined}
          hint="It is stored encrypted, and never shown again."
          required={!oauth}
        />
      </div>
      <Problem error={change.error} />
      <Actions>
        {app.has_secret && (
          <Button look="quiet" disabled={change.isPending} onClick={() => setAsking(true)}>
            Delete the secret
          </Button>
        )}
        <Button type="submit" busy={change.isPending}>
          {oauth ? "Save the client" : "Save the secret"}
        </Button>
      </Actions>
      {asking && (
        <Confirm
          title="Delete the secret?"
          action="Delete"
          busy={change.isPending}
          onConfirm={() => change.mutate({ secret: "" }, { onSettled: close })}
          onClose={close}
        >
          If {app.title} needs it, members lose the use of the App until you save another.
        </Confirm>
      )}
    </Form>
  );
}

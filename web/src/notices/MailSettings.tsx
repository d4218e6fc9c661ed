import { useMutation, useQuery } from "@tanstack/react-query";
import { Mail, Plus } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { useUser } from "@/entry/account";
import { Section } from "@/settings/Section";
import { Button } from "@/ui/Button";
import { Confirm, Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Field, Form, SelectField } from "@/ui/Form";
import { List, ListRow } from "@/ui/List";
import { Empty, Loaded, Problem } from "@/ui/States";

type Server = Schemas["MailServer"];

const SECURITY = {
  starttls: { name: "STARTTLS", port: 587 },
  tls: { name: "TLS", port: 465 },
  none: { name: "No encryption", port: 25 },
};

export function MailSettings() {
  const { email } = useUser();
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const close = () => setDialog(undefined);
  const server = useQuery({ queryKey: ["mail"], queryFn: () => answer(api.GET("/api/admin/mail")) });
  const test = useMutation({
    mutationFn: () => answer(api.POST("/api/admin/mail/test")),
    meta: { inline: true },
    onSuccess: () => toast.success(`The server accepted an email to ${email}.`),
  });
  const remove = useMutation({
    mutationFn: () => answer(api.DELETE("/api/admin/mail")),
    onSuccess: () => refresh("mail").then(close),
  });
  function open(which: typeof dialog) {
    test.reset();
    setDialog(which);
  }
  return (
    <Section
      title="Email"
      lead="The SMTP server through which notices, invitations and password resets are sent."
      action={
        <Button disabled={server.isPending} onClick={() => open("edit")}>
          {server.data ? null : <Plus />} {server.data ? "Edit" : "Add server"}
        </Button>
      }
    >
      <Loaded query={server}>
        {(saved) =>
          saved ? (
            <List>
              <ListRow
                icon={Mail}
                title={`${saved.host}:${saved.port}`}
                detail={`${SECURITY[saved.security].name} · from ${saved.sender}`}
              >
                <Button busy={test.isPending} onClick={() => test.mutate()}>
                  Send a test
                </Button>
                <Button look="quiet" onClick={() => open("remove")}>
                  Remove
                </Button>
              </ListRow>
            </List>
          ) : (
            <div className="rounded-lg border">
              <Empty icon={Mail} title="No mail server yet">
                Until there is one, Quor sends no email.
              </Empty>
            </div>
          )
        }
      </Loaded>
      <Problem error={test.error} />
      {dialog === "edit" && <Edit saved={server.data} onClose={close} />}
      {dialog === "remove" && (
        <Confirm
          title="Remove the mail server?"
          action="Remove"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={close}
        >
          Its password is forgotten, and nobody gets email from Quor any more.
        </Confirm>
      )}
    </Section>
  );
}

function Edit({ saved, onClose }: { saved?: Server | null; onClose: () => void }) {
  const [security, setSecurity] = useState(saved?.security ?? "starttls");
  const save = useMutation({
    mutationFn: (body: Schemas["NewMailServer"]) => answer(api.PUT("/api/admin/mail", { body })),
    meta: { inline: true },
    gcTime: 0,
    onSuccess: () => refresh("mail").then(onClose),
  });
  return (
    <Dialog title="Mail server" onClose={onClose}>
      <Form
        onSubmit={(field) =>
          save.mutate({
            host: field("host").trim(),
            port: Number(field("port")) || SECURITY[security].port,
            security,
            username: field("username").trim(),
            password: field("password") || null,
            sender: field("sender"),
          })
        }
      >
        <Field label="Host" name="host" placeholder="smtp.example.com" defaultValue={saved?.host} required />
        <div className="grid grid-cols-2 gap-3">
          <SelectField
            label="Security"
            value={security}
            onChange={({ target }) => setSecurity(target.value as Server["security"])}
          >
            {Object.entries(SECURITY).map(([id, { name }]) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </SelectField>
          <Field
            label="Port"
            name="port"
            type="number"
            min={1}
            max={65535}
            placeholder={String(SECURITY[security].port)}
            defaultValue={saved?.port}
          />
          {security !== "none" && (
            <>
              <Field label="Login" name="username" autoComplete="off" defaultValue={saved?.username} />
              <Field
                label="Password"
                name="password"
                type="password"
                autoComplete="new-password"
                placeholder={saved?.username ? "Unchanged" : undefined}
              />
            </>
          )}
        </div>
        <Field
          label="Sender’s address"
          name="sender"
          type="email"
          placeholder="quor@example.com"
          defaultValue={saved?.sender}
          required
        />
        <Problem error={save.error} />
        <SubmitOrCancel action="Save" busy={save.isPending} onClose={onClose} />
      </Form>
    </Dialog>
  );
}

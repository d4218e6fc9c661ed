import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Webhook } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { useUser } from "@/entry/account";
import { Section } from "@/settings/Section";
import { Button, CopyButton } from "@/ui/Button";
import { Actions, Confirm, Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Choice, Field, Form } from "@/ui/Form";
import { List, ListRow } from "@/ui/List";
import { Loaded, Problem } from "@/ui/States";

export function NoticeSettings() {
  const choices = useQuery({
    queryKey: ["notice choices"],
    queryFn: () => answer(api.GET("/api/notices/choices")),
  });
  return (
    <Loaded query={choices}>
      {(chosen) => (
        <>
          <Email chosen={chosen} />
          <Hook host={chosen.webhook_host} />
        </>
      )}
    </Loaded>
  );
}

function Email({ chosen }: { chosen: Schemas["NoticeChoices"] }) {
  const { email, role } = useUser();
  const choose = useMutation({
    mutationFn: (wanted: boolean) => answer(api.PUT("/api/notices/email", { body: { wanted } })),
    onSettled: () => refresh("notice choices"),
  });
  const missing = `There is no mail server yet. ${role === "admin" ? "Add one under Email." : "An admin can add one."}`;
  return (
    <Section
      title="Notices"
      lead="Results of schedules, work that waits for you, and news of your budget. They always come to your inbox."
    >
      <div className="rounded-lg border">
        <Choice
          type="checkbox"
          name="email"
          title="Send them by email too"
          meaning={chosen.mail_is_set_up ? `To ${email}.` : missing}
          checked={chosen.mail_is_set_up && (choose.isPending ? choose.variables : chosen.email)}
          disabled={!chosen.mail_is_set_up}
          onChange={choose.mutate}
        />
      </div>
    </Section>
  );
}

function Hook({ host }: { host: string | null }) {
  const [dialog, setDialog] = useState<"set" | "remove">();
  const close = () => setDialog(undefined);
  const test = useMutation({
    mutationFn: () => answer(api.POST("/api/notices/webhook/test")),
    meta: { inline: true },
    onSuccess: () => toast.success(`${host} accepted the test.`),
  });
  const remove = useMutation({
    mutationFn: () => answer(api.DELETE("/api/notices/webhook")),
    onSuccess: () => refresh("notice choices").then(close),
  });
  function open(which: typeof dialog) {
    test.reset();
    setDialog(which);
  }
  return (
    <Section
      title="Webhook"
      lead="Each notice is also posted there, as signed JSON. A Slack incoming webhook takes it as it is."
      action={
        <Button onClick={() => open("set")}>
          {host ? null : <Plus />} {host ? "Replace" : "Add webhook"}
        </Button>
      }
    >
      {host && (
        <List>
          <ListRow icon={Webhook} title={host} detail="The rest of its address is secret.">
            <Button busy={test.isPending} onClick={() => test.mutate()}>
              Send a test
            </Button>
            <Button look="quiet" onClick={() => open("remove")}>
              Remove
            </Button>
          </ListRow>
        </List>
      )}
      <Problem error={test.error} />
      {dialog === "set" && <SetHook onClose={close} />}
      {dialog === "remove" && (
        <Confirm
          title="Remove the webhook?"
          action="Remove"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={close}
        >
          Nothing more will be posted to {host}.
        </Confirm>
      )}
    </Section>
  );
}

function SetHook({ onClose }: { onClose: () => void }) {
  const save = useMutation({
    mutationFn: (url: string) => answer(api.PUT("/api/notices/webhook", { body: { url } })),
    meta: { inline: true },
    gcTime: 0,
    onSuccess: () => refresh("notice choices"),
  });
  return (
    <Dialog title={save.data ? "Signing secret" : "Webhook"} onClose={onClose}>
      {save.data ? (
        <div className="flex flex-col gap-3">
          <p className="text-muted">
            With this, your program can check that a post is from Quor. Slack does not need it. It will not be
            shown again.
          </p>
          <div className="flex items-center gap-2 rounded-md border bg-sunken py-1.5 pr-1.5 pl-3">
            <code className="flex-1 text-xs break-all select-all">{save.data.secret}</code>
            <CopyButton text={save.data.secret} />
          </div>
          <Actions>
            <Button look="primary" autoFocus onClick={onClose}>
              Done
            </Button>
          </Actions>
        </div>
      ) : (
        <Form onSubmit={(field) => save.mutate(field("url"))}>
          <Field
            label="Address"
            name="url"
            type="url"
            autoComplete="off"
            placeholder="https://hooks.slack.com/services/…"
            hint="It is stored encrypted, and only its host is shown from now on."
            maxLength={2000}
            required
          />
          <Problem error={save.error} />
          <SubmitOrCancel action="Save" busy={save.isPending} onClose={onClose} />
        </Form>
      )}
    </Dialog>
  );
}

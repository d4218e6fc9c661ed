import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { formatMoment } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Actions, Confirm, Dialog } from "@/ui/Dialog";
import { Field, Form, SelectField } from "@/ui/Form";
import { ListRow } from "@/ui/List";
import { Badge, Empty, Problem } from "@/ui/States";
import { ListSection } from "./ListSection";

type Kind = NonNullable<Schemas["NewCredential"]["kind"]>;

export function Credentials() {
  const credentials = useQuery({
    queryKey: ["credentials"],
    queryFn: () => answer(api.GET("/api/admin/credentials")),
  });
  return (
    <ListSection
      title="Credentials"
      lead="Quor adds a secret to the requests that its rule covers, after they have left the sandbox. Every member’s sessions can use it, and none can read it."
      query={credentials}
      row={(credential) => <CredentialRow credential={credential} />}
      empty={
        <Empty icon={KeyRound} title="No credentials yet">
          Add one to let sessions call an API or clone a private repository.
        </Empty>
      }
      addLabel="Add credential"
      AddDialog={NewCredential}
    />
  );
}

function CredentialRow({ credential }: { credential: Schemas["CredentialInfo"] }) {
  const { id, name, rule, kind, header, username, created_at } = credential;
  const [asking, setAsking] = useState(false);
  const remove = useMutation({
    mutationFn: () =>
      answer(
        api.DELETE("/api/admin/credentials/{credential_id}", { params: { path: { credential_id: id } } }),
      ),
    onSettled: () => refresh("credentials"),
  });
  const facts = [
    rule,
    kind === "header" && header,
    username && `as ${username}`,
    `Added: ${formatMoment(created_at)}`,
  ];
  return (
    <ListRow icon={KeyRound} title={name} detail={facts.filter(Boolean).join(" · ")}>
      <Badge>{kind === "header" ? "Header" : kind === "basic" ? "Basic" : "Bearer"}</Badge>
      <Button look="quiet" aria-label={`Delete ${name}`} onClick={() => setAsking(true)}>
        Delete
      </Button>
      {asking && (
        <Confirm
          title="Delete this credential?"
          action="Delete"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={() => setAsking(false)}
        >
          Sessions lose the use of “{name}” at once.
        </Confirm>
      )}
    </ListRow>
  );
}

function NewCredential({ onClose }: { onClose: () => void }) {
  const [kind, setKind] = useState<Kind>("bearer");
  const add = useMutation({
    mutationFn: (body: Schemas["NewCredential"]) => answer(api.POST("/api/admin/credentials", { body })),
    meta: { inline: true },
    gcTime: 0, // its variables hold the secret
    onSuccess: () => refresh("credentials").then(onClose),
  });
  return (
    <Dialog title="Add a credential" onClose={onClose}>
      <Form
        autoComplete="off"
        onSubmit={(field) =>
          add.mutate({
            kind,
            name: field("name"),
            rule: field("rule"),
            header: field("header") || undefined,
            username: field("username"),
            secret: field("secret"),
          })
        }
      >
        <Field label="Name" name="name" placeholder="What it is for" maxLength={100} required />
        <SelectField label="Kind" value={kind} onChange={({ target }) => setKind(target.value as Kind)}>
          <option value="bearer">Bearer token</option>
          <option value="basic">User name and password, as git takes</option>
          <option value="header">A header of its own</option>
        </SelectField>
        <Field
          label="Rule"
          name="rule"
          placeholder={kind === "basic" ? "git.example.com/team/repo.git" : "GET,POST api.example.com/v1"}
          hint="The requests that get it, over HTTPS only. Methods and a path are optional; keep it narrow."
          spellCheck={false}
          required
        />
        {kind === "basic" && <Field label="User name" name="username" maxLength={200} />}
        {kind === "header" && (
          <Field
            label="Header"
            name="header"
            placeholder="X-Api-Key"
            pattern="[A-Za-z0-9_\-]{1,64}"
            required
          />
        )}
        <Field
          label="Secret"
          name="secret"
          type="password"
          autoComplete="new-password"
          hint="It is stored encrypted, and never shown again."
          required
        />
        <Problem error={add.error} />
        <Actions>
          <Button type="submit" look="primary" busy={add.isPending}>
            Add
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

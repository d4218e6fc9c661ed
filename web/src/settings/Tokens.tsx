import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { formatMoment } from "@/text/quantities";
import { Button, CopyButton } from "@/ui/Button";
import { Actions, Confirm, Dialog } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { ListRow } from "@/ui/List";
import { Empty, Problem } from "@/ui/States";
import { ListSection } from "./ListSection";

export function Tokens() {
  const tokens = useQuery({ queryKey: ["tokens"], queryFn: () => answer(api.GET("/api/tokens")) });
  return (
    <ListSection
      title="API tokens"
      lead="A program that sends one as a bearer token can do all that you can."
      query={tokens}
      row={(token) => <TokenRow token={token} />}
      empty={
        <Empty icon={KeyRound} title="No tokens yet">
          Make one to start sessions from a script.
        </Empty>
      }
      addLabel="New token"
      AddDialog={NewToken}
    />
  );
}

function TokenRow({ token }: { token: Schemas["Token"] }) {
  const [asking, setAsking] = useState(false);
  const revoke = useMutation({
    mutationFn: () =>
      answer(api.DELETE("/api/tokens/{token_id}", { params: { path: { token_id: token.id } } })),
    onSuccess: () => refresh("tokens"),
  });
  const name = token.name || "Unnamed token";
  return (
    <ListRow icon={KeyRound} title={name} detail={`Created: ${formatMoment(token.created_at)}`}>
      <Button look="quiet" aria-label={`Revoke ${name}`} onClick={() => setAsking(true)}>
        Revoke
      </Button>
      {asking && (
        <Confirm
          title="Revoke this token?"
          action="Revoke"
          busy={revoke.isPending}
          onConfirm={revoke.mutate}
          onClose={() => setAsking(false)}
        >
          Programs that use “{name}” will be refused from now on.
        </Confirm>
      )}
    </ListRow>
  );
}

function NewToken({ onClose }: { onClose: () => void }) {
  const create = useMutation({
    mutationFn: (name: string) => answer(api.POST("/api/tokens", { body: { name } })),
    meta: { inline: true },
    gcTime: 0,
    onSuccess: () => refresh("tokens"),
  });
  return (
    <Dialog title="New API token" onClose={onClose}>
      {create.data ? (
        <div className="flex flex-col gap-3">
          <p className="text-muted">Copy it now. It will not be shown again.</p>
          <div className="flex items-center gap-2 rounded-md border bg-sunken py-1.5 pr-1.5 pl-3">
            <code className="flex-1 text-xs break-all select-all">{create.data.secret}</code>
            <CopyButton text={create.data.secret} />
          </div>
          <Actions>
            <Button look="primary" autoFocus onClick={onClose}>
              Done
            </Button>
          </Actions>
        </div>
      ) : (
        <Form onSubmit={(field) => create.mutate(field("name"))}>
          <Field label="Name" name="name" placeholder="What will use it" maxLength={100} required />
          <Problem error={create.error} />
          <Actions>
            <Button type="submit" look="primary" busy={create.isPending}>
              Create token
            </Button>
          </Actions>
        </Form>
      )}
    </Dialog>
  );
}

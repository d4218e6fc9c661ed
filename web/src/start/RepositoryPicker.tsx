import { useQuery } from "@tanstack/react-query";
import { GitBranch, X } from "lucide-react";
import { useState } from "react";
import { answer, api } from "@/api/client";
import { ConnectButton } from "@/apps/ConnectDialog";
import { appsQuery, isUsable } from "@/apps/queries";
import { Button, IconButton } from "@/ui/Button";
import { Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Choice, Field, Form } from "@/ui/Form";
import { Badge, Notice, Problem } from "@/ui/States";

export type Repository = { name: string; base: string; grant: boolean };

type Props = { chosen?: Repository; onChoose: (repository?: Repository) => void };

export function RepositoryPicker({ chosen, onChoose }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <div className="flex max-w-full items-center gap-1">
      <Button look="quiet" className="min-w-0 shrink!" onClick={() => setOpen(true)}>
        <GitBranch />
        <span className="truncate">
          {chosen ? [chosen.name, chosen.base].filter(Boolean).join(" · ") : "Repository"}
        </span>
      </Button>
      {chosen?.grant && <Badge>May push</Badge>}
      {chosen && (
        <IconButton label="Start without the repository" onClick={() => onChoose()}>
          <X />
        </IconButton>
      )}
      {open && <Choosing chosen={chosen} onChoose={onChoose} onClose={() => setOpen(false)} />}
    </div>
  );
}

function Choosing({ chosen, onChoose, onClose }: Props & { onClose: () => void }) {
  const [draft, setDraft] = useState(chosen ?? { name: "", base: "", grant: false });
  const apps = useQuery(appsQuery);
  const github = apps.data?.find(({ id }) => id === "github");
  const connected = !!github && isUsable(github);
  const repositories = useQuery({
    queryKey: ["repositories"],
    queryFn: () => answer(api.GET("/api/repositories")),
    enabled: connected,
  });
  const name = draft.name.trim();
  const known = repositories.data?.find(({ full_name }) => full_name === name);
  const branches = useQuery({
    queryKey: ["repositories", name],
    queryFn: () => answer(api.GET("/api/repositories/branches", { params: { query: { repository: name } } })),
    enabled: !!known,
  });
  function choose() {
    const base = draft.base.trim() || (known?.default_branch ?? "");
    onChoose({ name, base, grant: draft.grant && connected });
    onClose();
  }
  return (
    <Dialog title="Start from a GitHub repository" onClose={onClose}>
      <Form onSubmit={choose}>
        {apps.data && !connected && (
          <Notice action={github && <ConnectButton app={github} />}>
            {github ? "Connect GitHub" : "Ask an admin to enable GitHub"} to use private repositories and to
            push. Until then, cloning a public one may ask for your approval.
          </Notice>
        )}
        <Problem error={apps.error ?? repositories.error} />
        <Field
          label="Repository"
          placeholder="owner/name"
          list="repositories"
          autoComplete="off"
          required
          pattern=".*\S/\S.*"
          title="owner/name"
          maxLength={200}
          value={draft.name}
          onChange={({ target }) => setDraft({ ...draft, name: target.value })}
          hint={connected && "Pick one of yours, or type its name."}
        />
        <datalist id="repositories">
          {repositories.data?.map(({ full_name }) => (
            <option key={full_name} value={full_name} />
          ))}
        </datalist>
        <Field
          label="Branch"
          placeholder={known?.default_branch ?? "The default branch"}
          list="branches"
          autoComplete="off"
          maxLength={250}
          value={draft.base}
          onChange={({ target }) => setDraft({ ...draft, base: target.value })}
          hint="The work goes on a new branch, made from this one."
        />
        <datalist id="branches">
          {branches.data?.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <div className="rounded-lg border">
          <Choice
            type="checkbox"
            name="grant"
            title="Push and open a draft pull request without asking"
            meaning="For the new branch only. To leave it overnight, also choose Unattended: anything else that would ask is then refused."
            checked={draft.grant && connected}
            disabled={!connected}
            onChange={(grant) => setDraft({ ...draft, grant })}
          />
        </div>
        <SubmitOrCancel action="Use this repository" onClose={onClose} />
      </Form>
    </Dialog>
  );
}

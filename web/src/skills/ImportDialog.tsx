import { useMutation } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, FileArchive, Folder } from "lucide-react";
import { Link } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api, hasStatus } from "@/api/client";
import { counted } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { chooseFiles, describeFiles, type Picked, postFiles } from "@/ui/files";
import { List } from "@/ui/List";
import { Notice, Problem, Said, Spinner } from "@/ui/States";
import { pageOf, type Skill } from "./queries";

/** `source` is a git URL, or files. */
type Attempt = { source: string | Picked[]; replace?: boolean };

export const useImport = () =>
  useMutation({
    mutationFn({ source, replace = false }: Attempt) {
      if (typeof source === "string") {
        const body = { url: source };
        return answer(api.POST("/api/skills/from-git", { params: { query: { replace } }, body }));
      }
      if (!source.length) throw new Error("That folder is empty. A Skill is a folder with a SKILL.md.");
      return postFiles<Skill[]>(`/api/skills?replace=${replace}`, source);
    },
    meta: { inline: true },
    onSuccess: () => refresh("skills"),
  });

type Props = { importing: ReturnType<typeof useImport>; onClose: () => void };

export function ImportDialog({ importing, onClose }: Props) {
  const { data: added } = importing;
  return (
    <Dialog title={added ? `Imported ${counted(added.length, "Skill")}` : "Import Skills"} onClose={onClose}>
      {added ? <Result skills={added} onClose={onClose} /> : <Sources importing={importing} />}
    </Dialog>
  );
}

function Sources({ importing }: Pick<Props, "importing">) {
  const { mutate, isPending, error, variables } = importing;
  const from = (source: Attempt["source"]) => mutate({ source });
  return (
    <Form onSubmit={(field) => from(field("url"))}>
      <p className="text-muted">
        Skills in the open Agent Skills format import as they are. Quor follows a Skill’s instructions and
        runs its scripts, so take them only from authors that you trust.
      </p>
      <fieldset disabled={isPending} className="flex min-w-0 flex-col gap-4">
        <div className="grid gap-2 sm:grid-cols-2">
          <Button onClick={() => chooseFiles(from, { accept: ".zip,.skill,.md" })}>
            <FileArchive /> ZIP, .skill or SKILL.md
          </Button>
          <Button onClick={() => chooseFiles(from, { folder: true })}>
            <Folder /> Folder
          </Button>
        </div>
        <Field
          label="Or a git URL"
          name="url"
          type="url"
          placeholder="https://github.com/owner/repository"
          hint="A repository, or a folder in one. Every Skill in it is imported."
          required
        />
      </fieldset>
      {isPending && (
        <p role="status" className="flex items-center gap-2 wrap-anywhere text-muted">
          <Spinner /> Importing{" "}
          {typeof variables.source === "string" ? variables.source : describeFiles(variables.source)}
        </p>
      )}
      {variables && hasStatus(error, 409) ? (
        <Notice
          action={
            <Button autoFocus onClick={() => mutate({ ...variables, replace: true })}>
              Replace
            </Button>
          }
        >
          {error?.message} Replacing overwrites each of yours whose name is in this import.
        </Notice>
      ) : (
        <Problem error={error} />
      )}
      <Actions>
        <Button type="submit" look="primary" disabled={isPending}>
          Import from git
        </Button>
      </Actions>
    </Form>
  );
}

function Result({ skills, onClose }: { skills: Skill[]; onClose: () => void }) {
  return (
    <div className="flex flex-col gap-4">
      <div className="max-h-80 overflow-y-auto">
        <List>
          {skills.map((skill) => (
            <li key={skill.id} className="flex gap-3 px-3.5 py-2.5">
              {skill.problem ? (
                <CircleAlert className="mt-0.5 text-bad" />
              ) : (
                <CircleCheck className="mt-0.5 text-good" />
              )}
              <div className="min-w-0 wrap-anywhere">
                <Link href={pageOf(skill)} className="font-medium hover:underline">
                  {skill.name}
                </Link>
                <p className={skill.problem ? "text-xs text-bad" : "line-clamp-2 text-xs text-faint"}>
                  {skill.problem ? <Said text={skill.problem} /> : skill.description}
                </p>
              </div>
            </li>
          ))}
        </List>
      </div>
      <Actions>
        <Button look="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      </Actions>
    </div>
  );
}

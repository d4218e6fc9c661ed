import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FileX, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate, useSearch } from "wouter/use-browser-location";
import { refresh } from "@/api/cache";
import { answer, api, hasStatus } from "@/api/client";
import type { Schemas } from "@/api/types";
import { setDraft } from "@/composer/drafts";
import { FileIcon } from "@/output/FileIcon";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { NameDialog } from "@/ui/NameDialog";
import { Empty, Failed, Loading } from "@/ui/States";
import { Editor, FileBar } from "./Editor";
import { FILE_ROUTE, fileQuery, INSTRUCTIONS, inFile, pageOf } from "./queries";
import { draftKey, useUnsaved } from "./unsaved";

type Props = { skill: Schemas["SkillDetail"] };

async function write({ id, version }: Props["skill"], path: string, text: string) {
  await answer(api.PUT(FILE_ROUTE, { ...inFile(id, path), body: { text, version } }));
  await refresh("skills");
}

export function Files({ skill }: Props) {
  const current = new URLSearchParams(useSearch()).get("file") ?? INSTRUCTIONS;
  const paths = [...new Set([INSTRUCTIONS, ...skill.files.map(({ path }) => path)])];
  const unsaved = useUnsaved(skill.id);
  const [adding, setAdding] = useState(false);
  async function add(name: string) {
    const path = name.normalize().replace(/^\/+|\/+$/g, "");
    if (!path) throw new Error("Give the file a name.");
    if (paths.includes(path)) throw new Error(`${path} is there already. Choose another name.`);
    await write(skill, path, "");
    navigate(pageOf(skill, path));
  }
  return (
    <div className="flex gap-4 max-lg:flex-col lg:items-start">
      <nav aria-label="Files" className="flex shrink-0 flex-col gap-0.5 lg:sticky lg:top-4 lg:w-56">
        <div className="flex gap-0.5 overflow-auto lg:max-h-[70vh] lg:flex-col">
          {paths.map((path) => (
            <Link
              key={path}
              href={pageOf(skill, path)}
              title={path}
              aria-current={path === current ? "page" : undefined}
              className={clsx(
                "relative flex h-8 shrink-0 items-center gap-2 rounded-md px-2 hover:bg-hover",
                path === current ? "bg-hover font-medium" : "text-muted",
              )}
            >
              <FileIcon path={path} />
              <span className="flex-1 truncate">{path}</span>
              {unsaved.includes(path) && (
                <span role="img" aria-label="Unsaved" className="size-1.5 shrink-0 rounded-full bg-fill" />
              )}
            </Link>
          ))}
        </div>
        {skill.editable && (
          <Button look="quiet" className="gap-2! self-start" onClick={() => setAdding(true)}>
            <Plus /> Add a file
          </Button>
        )}
      </nav>
      <OpenFile key={current} skill={skill} path={current} />
      {adding && (
        <NameDialog
          title="Add a text file"
          action="Add"
          hint="Such as references/tone.md or scripts/check.py. Say in SKILL.md when to use it."
          onName={add}
          onClose={() => setAdding(false)}
        />
      )}
    </div>
  );
}

function OpenFile({ skill, path }: Props & { path: string }) {
  const { data, error, refetch } = useQuery(fileQuery(skill.id, path));
  const actions = skill.editable && path !== INSTRUCTIONS && <DeleteFile skill={skill} path={path} />;
  if (data) {
    return (
      <Editor
        id={skill.id}
        path={path}
        saved={data.text}
        onSave={skill.editable ? (text) => write(skill, path, text) : undefined}
        onOpen={(other) => navigate(pageOf(skill, other))}
        actions={actions}
      />
    );
  }
  return (
    <div className="min-w-0 flex-1">
      <FileBar path={path}>{actions}</FileBar>
      <div className="flex min-h-64 rounded-b-lg border border-t-0">
        {!error ? (
          <Loading />
        ) : hasStatus(error, 400) || hasStatus(error, 404) ? (
          <Empty icon={FileX} title="This file cannot be shown">
            {error.message}
          </Empty>
        ) : (
          <Failed error={error} retry={refetch} />
        )}
      </div>
    </div>
  );
}

function DeleteFile({ skill, path }: Props & { path: string }) {
  const [asking, setAsking] = useState(false);
  const remove = useMutation({
    mutationFn: () => answer(api.DELETE(FILE_ROUTE, inFile(skill.id, path))),
    onSuccess() {
      setDraft(draftKey(skill.id, path), undefined);
      navigate(pageOf(skill), { replace: true });
      refresh("skills");
    },
  });
  return (
    <>
      <IconButton label={`Delete ${path}`} onClick={() => setAsking(true)}>
        <Trash2 className="size-3.5" />
      </IconButton>
      {asking && (
        <Confirm
          title="Delete this file?"
          action="Delete"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={() => setAsking(false)}
        >
          “{path}” will be gone for good.
        </Confirm>
      )}
    </>
  );
}

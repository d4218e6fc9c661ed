import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronRight, Files, FolderUp, X } from "lucide-react";
import { Link } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { appsQuery } from "@/apps/queries";
import { formatSize } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { chooseFiles, describeFiles, type Picked } from "@/ui/files";
import { List } from "@/ui/List";
import { Loaded, Problem } from "@/ui/States";
import { Audience, audienceIn } from "./Audience";
import { FORMATS, KINDS } from "./kinds";
import { labelled, Options, optionsIn } from "./Options";
import { kindsQuery, type Source } from "./queries";
import { upload } from "./uploads";

/** The page holds it, since files may be dropped before the dialog is open, or while it is. */
export type Draft = { kind?: Source["kind"]; files: Picked[] };

type Kind = Schemas["SourceKind"];
type Props = { draft: Draft; onDraft: (draft?: Draft) => void; onAdded: () => void };

export function AddSource(props: Props) {
  const { draft, onDraft } = props;
  return (
    <Dialog
      title={draft.kind ? `Add a source: ${KINDS[draft.kind].title}` : "Add a source"}
      onClose={() => onDraft()}
    >
      <Loaded query={useQuery(kindsQuery)}>
        {(kinds) => {
          const chosen = kinds.find(({ kind }) => kind === draft.kind);
          if (chosen) return <Details key={chosen.kind} kind={chosen} {...props} />;
          return (
            <List>
              {kinds.map((each) => (
                <KindRow
                  key={each.kind}
                  kind={each}
                  onChoose={() => onDraft({ kind: each.kind, files: [] })}
                />
              ))}
            </List>
          );
        }}
      </Loaded>
    </Dialog>
  );
}

function KindRow({ kind: { kind, app_id }, onChoose }: { kind: Kind; onChoose: () => void }) {
  const { title, icon: Icon, about } = KINDS[kind];
  const apps = useQuery(appsQuery).data;
  const status = apps?.find(({ id }) => id === app_id)?.status;
  const lack = app_id && apps && LACKS[status ?? "disabled"];
  const look = "flex w-full items-center gap-3 rounded-[inherit] px-3.5 py-2.5 text-left hover:bg-hover";
  const content = (
    <>
      <Icon className="text-faint" />
      <span className="min-w-0 flex-1">
        <span className="block font-medium">{title}</span>
        <span className="block text-xs text-faint">{lack || about}</span>
      </span>
    </>
  );
  return (
    <li className="first:rounded-t-lg last:rounded-b-lg">
      {lack ? (
        <Link href="/apps" className={look}>
          {content} <span className="text-xs font-medium whitespace-nowrap text-accent">Go to Apps</span>
        </Link>
      ) : (
        <button type="button" autoFocus={kind === "uploads"} onClick={onChoose} className={look}>
          {content} <ChevronRight className="text-faint" />
        </button>
      )}
    </li>
  );
}

const LACKS: Partial<Record<Schemas["AppInfo"]["status"] | "disabled", string>> = {
  disabled: "An admin must enable its App first",
  disconnected: "Connect its App first",
  expired: "Connect its App again first",
};

function Details({ kind, draft, onDraft, onAdded }: Props & { kind: Kind }) {
  const ofFiles = kind.kind === "uploads";
  const add = useMutation({
    mutationFn(data: FormData) {
      const name = String(data.get("name")).trim() || null;
      const body = { kind: kind.kind, name, options: optionsIn(data, kind), ...audienceIn(data) };
      return answer(api.POST("/api/knowledge/sources", { body }));
    },
    meta: { inline: true },
    async onSuccess({ id }) {
      if (draft.files.length) upload(id, draft.files);
      await refresh("knowledge", "sources");
      onDraft();
      onAdded();
    },
  });
  return (
    <Form onSubmit={(_, form) => add.mutate(new FormData(form))}>
      {ofFiles ? (
        <Chosen files={draft.files} onFiles={(files) => onDraft({ ...draft, files })} />
      ) : (
        <Options kind={kind} />
      )}
      <Field
        label="Name"
        name="name"
        maxLength={100}
        autoComplete="off"
        placeholder={ofFiles ? "Handbook, Sales decks" : "Optional"}
        required={ofFiles}
      />
      <Audience kind={kind.kind} />
      <Problem error={add.error && labelled(add.error, kind)} />
      <Actions>
        <Button onClick={() => onDraft({ files: [] })}>Back</Button>
        <Button type="submit" look="primary" busy={add.isPending}>
          Add
        </Button>
      </Actions>
    </Form>
  );
}

function Chosen({ files, onFiles }: { files: Picked[]; onFiles: (files: Picked[]) => void }) {
  const more = (chosen: Picked[]) => onFiles([...files, ...chosen]);
  const size = files.reduce((sum, { file }) => sum + file.size, 0);
  return (
    <div className="flex flex-col items-center gap-2.5 rounded-lg border border-dashed border-edge p-4 text-center">
      {files.length ? (
        <p className="flex items-center gap-1 font-medium wrap-anywhere">
          {describeFiles(files)} · {formatSize(size)}
          <IconButton label="Clear the files" onClick={() => onFiles([])}>
            <X />
          </IconButton>
        </p>
      ) : (
        <p className="text-xs text-balance text-faint">Drop or choose {FORMATS}.</p>
      )}
      <div className="flex flex-wrap justify-center gap-2">
        <Button autoFocus onClick={() => chooseFiles(more)}>
          <Files /> Choose files
        </Button>
        <Button onClick={() => chooseFiles(more, { folder: true })}>
          <FolderUp /> Choose a folder
        </Button>
      </div>
    </div>
  );
}

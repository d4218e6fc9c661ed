import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import TextArea from "react-textarea-autosize";
import { setDraft, useDrafts } from "@/composer/drafts";
import { Code } from "@/markdown/Code";
import { kindOf } from "@/output/kinds";
import { extensionOf } from "@/output/paths";
import { Button } from "@/ui/Button";
import { useShortcut } from "@/ui/browser";
import { Form } from "@/ui/Form";
import { SaveBar } from "@/ui/SaveBar";
import { Reading } from "./Reading";
import { draftKey } from "./unsaved";

type Props = {
  id: string;
  path: string;
  saved: string;
  /** Without it, the file is only shown. */
  onSave?: (text: string) => Promise<unknown>;
  onOpen?: (path: string) => void;
  actions?: ReactNode;
};

export function Editor({ id, path, saved, onSave, onOpen, actions }: Props) {
  const key = draftKey(id, path);
  const draft = useDrafts((drafts) => (onSave ? drafts[key] : undefined));
  const text = draft ?? saved;
  const isMarkdown = kindOf(path).preview === "markdown";
  const [previewing, setPreviewing] = useState(isMarkdown && !onSave);
  const form = useRef<HTMLFormElement>(null);
  const save = useMutation({
    mutationFn: async (sent: string) => onSave?.(sent),
    meta: { inline: true },
    // What was typed while it saved is still unsaved.
    onSuccess: (_, sent) => useDrafts.getState()[key] === sent && setDraft(key, undefined),
  });
  useShortcut("mod+s", () => draft !== undefined && !save.isPending && form.current?.requestSubmit());
  return (
    <Form ref={form} className="min-w-0 flex-1" onSubmit={() => save.mutate(text)}>
      <FileBar path={path}>
        {isMarkdown &&
          [false, true].map((preview) => (
            <Button
              key={String(preview)}
              look="quiet"
              className="h-7!"
              aria-pressed={preview === previewing}
              onClick={() => setPreviewing(preview)}
            >
              {preview ? "Preview" : onSave ? "Edit" : "Source"}
            </Button>
          ))}
        {actions}
      </FileBar>
      <div className="-mt-4 rounded-b-lg border border-t-0">
        {previewing ? (
          <Reading path={path} text={text} onOpen={onOpen} />
        ) : onSave ? (
          <TextArea
            aria-label={path}
            minRows={18}
            spellCheck={false}
            autoCapitalize="off"
            value={text}
            onChange={({ target: { value } }) => {
              setDraft(key, value === saved && !save.isPending ? undefined : value);
            }}
            className="block w-full resize-none rounded-b-lg p-4 font-mono text-xs/5"
          />
        ) : (
          <pre className="p-4 font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap">
            <Code text={text} language={extensionOf(path)} />
          </pre>
        )}
      </div>
      {draft !== undefined && (
        <SaveBar
          problem={save.error?.message}
          busy={save.isPending}
          onDiscard={() => {
            setDraft(key, undefined);
            save.reset();
          }}
        />
      )}
    </Form>
  );
}

export function FileBar({ path, children }: { path: string; children: ReactNode }) {
  return (
    <div className="flex min-h-10 items-center gap-0.5 rounded-t-lg border bg-sunken pr-1.5 pl-4">
      <h2 className="flex-1 truncate font-medium">{path}</h2>
      {children}
    </div>
  );
}

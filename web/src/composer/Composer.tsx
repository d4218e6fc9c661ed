import { useQuery } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import type { ClipboardEvent, KeyboardEvent, ReactNode } from "react";
import TextArea from "react-textarea-autosize";
import { IconButton } from "@/ui/Button";
import { isTouch } from "@/ui/browser";
import { DropZone } from "@/ui/DropZone";
import { Spinner } from "@/ui/States";
import { AddMenu } from "./AddMenu";
import { Chip } from "./Chip";
import { setDraft, useDraft } from "./drafts";
import { describeLimits } from "./limits";
import { PickChips } from "./PickChips";
import { unpick, usePicks } from "./picked";
import { attach, attachDropped, discard, limitsQuery, usePending } from "./uploads";

type Props = {
  /** Whose draft and files these are. */
  target: string;
  placeholder: string;
  minRows?: number;
  busy?: boolean;
  disabled?: boolean;
  sendLabel?: string;
  onSend: (text: string) => void;
  chips?: ReactNode;
  model: ReactNode;
  modes: ReactNode;
  actions?: ReactNode;
};

/** Enter sends, except on a touch screen, which has no Shift for a new line, and while an IME composes. */
export const meansSend = (event: KeyboardEvent) =>
  event.key === "Enter" &&
  !event.shiftKey &&
  !event.nativeEvent.isComposing &&
  event.keyCode !== 229 &&
  !isTouch();

export function Composer({
  target,
  placeholder,
  minRows,
  busy,
  disabled,
  sendLabel = "Send",
  ...props
}: Props) {
  const text = useDraft(target);
  const picks = usePicks(target);
  const pending = usePending().filter((each) => each.key === target);
  const { data } = useQuery(limitsQuery);
  const limits = data && describeLimits(data);
  const uploading = pending.some((each) => each.progress !== undefined);
  const ready = !!text.trim() && !uploading && !busy && !disabled;
  const submit = () => ready && props.onSend(text.trim());

  function onPaste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData;
    // Cells copied from a spreadsheet come with a picture of themselves, and it is the text that is meant.
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    attach(target, [...files]);
  }

  return (
    <div className="rounded-xl border border-edge bg-raised shadow-lift has-[textarea:focus]:border-accent/60">
      <ul
        aria-label="Attachments"
        className="flex max-h-32 flex-wrap gap-1.5 overflow-y-auto px-2.5 pt-2.5 empty:hidden"
      >
        <PickChips {...picks} onRemove={(gone) => unpick(target, gone)} />
        {props.chips}
        {pending.map((each) => (
          <Chip
            key={each.id}
            name={each.file.name}
            size={each.file.size}
            progress={each.progress}
            onRemove={() => discard(each)}
          />
        ))}
      </ul>
      <TextArea
        id="composer"
        aria-label="Message"
        placeholder={placeholder}
        autoFocus={!isTouch()}
        readOnly={busy}
        minRows={minRows}
        maxRows={12}
        value={text}
        onChange={(event) => setDraft(target, event.target.value)}
        onPaste={onPaste}
        onKeyDown={(event) => {
          if (!meansSend(event)) return;
          event.preventDefault();
          submit();
        }}
        className="block w-full resize-none px-3.5 pt-3 pb-1 text-base outline-none"
      />
      <div className="@container flex items-center gap-1 px-2 pt-0.5 pb-2">
        <AddMenu target={target} limits={limits} disabled={busy} />
        {props.model}
        {props.modes}
        <div className="ml-auto flex shrink-0 items-center gap-1.5">
          {props.actions}
          <IconButton
            label={sendLabel}
            keys="Enter"
            look="primary"
            className="size-8!"
            disabled={!ready}
            onClick={submit}
          >
            {busy ? <Spinner /> : <ArrowUp className="stroke-2" />}
          </IconButton>
        </div>
      </div>
      <DropZone title="Drop to attach" note={limits} onDrop={(items) => attachDropped(target, items)} />
    </div>
  );
}

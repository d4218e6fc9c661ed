import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "./Button";

const PLACES = {
  middle:
    "top-[12vh] left-1/2 max-h-[80dvh] w-[min(28rem,94vw)] -translate-x-1/2 overflow-y-auto rounded-xl border bg-raised",
  right: "inset-y-0 right-0 w-[min(46rem,100vw)] border-l bg-surface",
  left: "inset-y-0 left-0 w-72 border-r bg-canvas",
};

type Props = {
  title: string;
  /** The id of what takes the focus afterwards, if not what opened it. */
  thenFocus?: string;
  onClose: () => void;
  children: ReactNode;
};

/** Open for as long as it is rendered. */
export function Overlay({
  title,
  place,
  thenFocus,
  onClose,
  children,
}: Props & { place: keyof typeof PLACES }) {
  // Radix returns focus to a trigger, and these have none. A menu's item is gone by then, so its button stands in.
  const [opener] = useState(() => {
    if (thenFocus) return document.getElementById(thenFocus);
    const menu = document.activeElement?.closest("[role=menu]");
    return menu
      ? document.getElementById(menu.getAttribute("aria-labelledby") ?? "")
      : document.activeElement;
  });
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 animate-appear bg-scrim" />
        <Radix.Content
          aria-describedby={undefined}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          className={clsx("fixed z-40 flex animate-appear flex-col shadow-float outline-none", PLACES[place])}
        >
          <Radix.Title
            className={
              place === "middle" ? "px-5 pt-5 pr-12 text-base font-semibold wrap-anywhere" : "sr-only"
            }
          >
            {title}
          </Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function Dialog({ children, ...rest }: Props) {
  return (
    <Overlay place="middle" {...rest}>
      <div className="p-5 pt-3">{children}</div>
      <IconButton label="Close" className="absolute top-4 right-4" onClick={rest.onClose}>
        <X />
      </IconButton>
    </Overlay>
  );
}

export function Actions({ children }: { children: ReactNode }) {
  return <div className="flex flex-wrap justify-end gap-2 pt-1">{children}</div>;
}

type Submitting = { action: string; busy?: boolean; onClose: () => void };

/** The foot of a dialog's form. */
export function SubmitOrCancel({ action, busy, onClose }: Submitting) {
  return (
    <Actions>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" look="primary" busy={busy}>
        {action}
      </Button>
    </Actions>
  );
}

export function Confirm({
  action,
  busy,
  onConfirm,
  children,
  ...rest
}: Props & { action: string; busy: boolean; onConfirm: () => void }) {
  return (
    <Dialog {...rest}>
      <p className="mb-4 wrap-break-word text-muted">{children}</p>
      <Actions>
        <Button onClick={rest.onClose}>Cancel</Button>
        <Button look="danger" busy={busy} onClick={onConfirm}>
          {action}
        </Button>
      </Actions>
    </Dialog>
  );
}

import clsx from "clsx";
import { Check, Copy, LoaderCircle } from "lucide-react";
import { Slot, Tooltip } from "radix-ui";
import { type ComponentProps, useState } from "react";
import { toast } from "sonner";

const LOOKS = {
  primary: "bg-fill text-on-fill shadow-card hover:brightness-95",
  plain: "border border-edge bg-raised shadow-card hover:bg-hover",
  quiet: "text-muted hover:bg-hover hover:text-ink aria-expanded:bg-hover aria-pressed:bg-hover",
  danger: "bg-bad-fill text-on-fill hover:brightness-95",
};
const BASE =
  "inline-flex shrink-0 items-center justify-center rounded-md font-medium whitespace-nowrap " +
  "outline-offset-1 disabled:pointer-events-none disabled:opacity-45";

type Props = ComponentProps<"button"> & { look?: keyof typeof LOOKS; asChild?: boolean };

export function Button({
  look = "plain",
  busy,
  asChild,
  className,
  children,
  ...rest
}: Props & { busy?: boolean }) {
  const Tag = asChild ? Slot.Root : "button";
  return (
    <Tag
      type={asChild ? undefined : "button"}
      {...rest}
      disabled={busy || rest.disabled}
      className={clsx(BASE, LOOKS[look], "h-8 gap-1.5", look === "quiet" ? "px-2" : "px-3", className)}
    >
      {busy && <LoaderCircle className="animate-spin" />}
      <Slot.Slottable>{children}</Slot.Slottable>
    </Tag>
  );
}

export function IconButton({
  label,
  keys,
  look = "quiet",
  asChild,
  className,
  ...rest
}: Props & { label: string; keys?: string }) {
  const Tag = asChild ? Slot.Root : "button";
  return (
    <Tooltip.Root>
      {/* Not on focus: an open tooltip would take the Esc that is meant for a dialog or a turn. */}
      <Tooltip.Trigger asChild onFocus={(event) => event.preventDefault()}>
        <Tag
          type={asChild ? undefined : "button"}
          aria-label={label}
          {...rest}
          className={clsx(BASE, LOOKS[look], "size-7 pointer-coarse:size-9", className)}
        />
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content
          sideOffset={6}
          collisionPadding={8}
          className="z-50 max-w-72 animate-appear rounded-md border bg-raised px-2 py-1 text-xs shadow-lift"
        >
          {label} {keys && <kbd className="ml-1 font-sans text-faint">{keys}</kbd>}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      toast.error("The browser allows copying only over HTTPS. Select the text instead.");
    }
  }
  return (
    <IconButton label={copied ? "Copied" : label} onClick={copy}>
      {copied ? <Check className="size-3.5 text-good" /> : <Copy className="size-3.5" />}
    </IconButton>
  );
}

import { Lock } from "lucide-react";
import { Popover } from "radix-ui";
import { Button } from "@/ui/Button";

export function PrivateSign() {
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button look="quiet" className="gap-1! text-xs font-normal! text-faint!">
          <Lock className="size-3" />
          <span className="max-sm:sr-only">Private</span>
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Private"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 w-72 animate-appear rounded-lg border bg-raised px-3 py-2.5 text-muted shadow-float outline-none"
        >
          This session has had private data: an attachment, a shared folder, a credential or a private
          service. With a guarded network, it asks before it reaches a new host.
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

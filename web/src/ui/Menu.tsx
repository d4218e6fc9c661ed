import clsx from "clsx";
import { Check } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

const ITEM =
  "flex min-h-8 cursor-pointer items-center gap-2 rounded-md px-2 outline-none select-none " +
  "data-highlighted:bg-hover pointer-coarse:min-h-10";

export function Menu({ trigger, ...rest }: DropdownMenu.DropdownMenuContentProps & { trigger: ReactNode }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="start"
          sideOffset={4}
          collisionPadding={8}
          {...rest}
          className="z-50 max-h-(--radix-dropdown-menu-content-available-height) max-w-[min(24rem,92vw)] min-w-48 animate-appear overflow-y-auto rounded-lg border bg-raised p-1 shadow-float outline-none"
        />
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItem({ danger, ...rest }: DropdownMenu.DropdownMenuItemProps & { danger?: boolean }) {
  return <DropdownMenu.Item {...rest} className={clsx(ITEM, danger && "text-bad")} />;
}

export const MenuChoices = DropdownMenu.RadioGroup;

export function MenuChoice({ children, ...rest }: DropdownMenu.DropdownMenuRadioItemProps) {
  return (
    <DropdownMenu.RadioItem
      {...rest}
      className={clsx(ITEM, "relative pr-8 data-disabled:cursor-default data-disabled:opacity-55")}
    >
      {children}
      <DropdownMenu.ItemIndicator className="absolute right-2">
        <Check />
      </DropdownMenu.ItemIndicator>
    </DropdownMenu.RadioItem>
  );
}

export function MenuLabel({ children }: { children: ReactNode }) {
  return (
    <DropdownMenu.Label className="truncate px-2 py-1.5 text-xs text-faint">{children}</DropdownMenu.Label>
  );
}

export function MenuSeparator() {
  return <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;
}
